"""Moved to `core.text.english`."""

from core.text.english import (
    BLAME,
    FILLERS,
    NEGATIONS,
    PRAISE,
    VAGUE,
    aspect_words,
    without_emphatic_denial,
)

__all__ = [
    "BLAME",
    "FILLERS",
    "NEGATIONS",
    "PRAISE",
    "VAGUE",
    "aspect_words",
    "without_emphatic_denial",
]
