"""Moved to `core.text.language_model`."""

from core.text.language_model import Author, recalled, remember

__all__ = ["Author", "recalled", "remember"]
