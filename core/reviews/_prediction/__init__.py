"""A fitted model, applied to reviews and shown as tables."""
