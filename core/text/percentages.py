"""Moved to `core.text.formatting`."""

from core.text.formatting import percent

__all__ = ["percent"]
