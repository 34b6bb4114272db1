"""Moved to `core.text.language_model`."""

from core.text.language_model import (
    SHORT_REPLY,
    Answers,
    Client,
    Read,
    Usage,
    ask,
    items_of,
    tokens_in,
)

__all__ = ["SHORT_REPLY", "Answers", "Client", "Read", "Usage", "ask", "items_of", "tokens_in"]
