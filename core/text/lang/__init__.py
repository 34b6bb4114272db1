"""Moved to `core.text.languages`."""

from core.text.languages import ENGLISH, LANGUAGES, Language, language_of, languages_of

__all__ = ["ENGLISH", "LANGUAGES", "Language", "language_of", "languages_of"]
