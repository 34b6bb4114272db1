"""Languages: which one a text is in, and what is known of each. A folder holds one's word lists."""

from core.text.lang.detection import language_of, languages_of
from core.text.lang.language import ENGLISH, LANGUAGES, Language

__all__ = ["ENGLISH", "LANGUAGES", "Language", "language_of", "languages_of"]
