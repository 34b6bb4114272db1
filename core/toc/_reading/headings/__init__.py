"""Moved to `core.toc._reading`."""
