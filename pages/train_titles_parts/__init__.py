"""The views of the Train and explain page."""
