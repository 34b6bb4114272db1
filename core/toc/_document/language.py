"""Noticing text that the English tagger and the trained models will not understand."""

from core.text.lang import ENGLISH, language_of
from core.toc._document.analysis import Analysis


def language_warnings(analysis: Analysis) -> list[str]:
    if language_of(analysis.text) == ENGLISH:
        return []
    return [
        "The text does not look like English. The title methods are made for English, "
        "so expect rough titles."
    ]
