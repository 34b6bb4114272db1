"""Noticing text that the English tagger and the trained models will not understand."""

from core.text.lang import ENGLISH
from core.toc._document.analysis import Analysis


def language_warnings(analysis: Analysis) -> list[str]:
    if analysis.language == ENGLISH:
        return []
    return [
        "The text does not look like English. The title methods are made for English, "
        "so expect rough titles."
    ]
