"""Moved to `core.text.english`."""

from core.text.english import is_noun

__all__ = ["is_noun"]
