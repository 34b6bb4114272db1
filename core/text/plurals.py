"""Moved to `core.text.formatting`."""

from core.text.formatting import counted

__all__ = ["counted"]
