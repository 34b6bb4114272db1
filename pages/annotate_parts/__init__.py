"""The tabs of the Annotate page."""
