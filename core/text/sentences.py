"""Moved to `core.text.tokens`."""

from core.text.tokens import sentence_spans

__all__ = ["sentence_spans"]
