"""Reading what other annotation tools export: Label Studio and doccano."""
