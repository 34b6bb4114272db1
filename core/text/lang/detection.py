"""Moved to `core.text.languages`."""

from core.text.languages import foreign, language_of, languages_of

__all__ = ["foreign", "language_of", "languages_of"]
