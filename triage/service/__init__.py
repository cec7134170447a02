"""What must know every app: serving, the pipeline's wiring, privacy, backup and the demo."""
