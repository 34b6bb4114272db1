"""Moved: import these names from the modules below."""

from core.reviews._methods.base import Pinned, PinnedRows, Pins, by_phrase_id

__all__ = ["Pinned", "PinnedRows", "Pins", "by_phrase_id"]
