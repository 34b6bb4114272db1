"""Moved to `core.text.english`."""

from core.text.english import STOP_WORDS

__all__ = ["STOP_WORDS"]
