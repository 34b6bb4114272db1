"""Moved to `core.text.english`."""

from core.text.english import tag

__all__ = ["tag"]
