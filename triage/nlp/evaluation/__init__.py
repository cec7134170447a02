"""Scoring models and annotators: metrics, tiers, agreement and cross-validation."""
