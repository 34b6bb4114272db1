"""Moved to `core.text`."""

from core.text import title_words, word_classes

__all__ = ["title_words", "word_classes"]
