"""Moved to `core.text.title_words`."""

from core.text.title_words import (
    ADVERTISING,
    DISCOURSE_OPENERS,
    EMPTY_MODIFIERS,
    EMPTY_NOUNS,
    INTERJECTIONS,
    NEGATIONS,
    NUMBERS,
    PLAIN_NOUNS,
    QUANTITIES,
    SOUND,
)

__all__ = [
    "ADVERTISING",
    "DISCOURSE_OPENERS",
    "EMPTY_MODIFIERS",
    "EMPTY_NOUNS",
    "INTERJECTIONS",
    "NEGATIONS",
    "NUMBERS",
    "PLAIN_NOUNS",
    "QUANTITIES",
    "SOUND",
]
