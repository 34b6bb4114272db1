"""The user's own language model at work on the findings."""
