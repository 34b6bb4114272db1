"""Noticing text that the English tagger and the trained models will not understand."""

import numpy as np

from core.toc._document.analysis import Analysis

# Common in any English prose or speech, and not words of its neighbours, as "in" and "was" are.
_TELLTALES = frozenset(["the", "and", "that", "with", "this", "you", "it", "are", "from", "which"])
_LEAST_SHARE = 0.02  # English has about 0.12
_FEWEST_WORDS = 30


def language_warnings(analysis: Analysis) -> list[str]:
    counts = np.bincount(analysis.word_ids[analysis.is_word], minlength=len(analysis.words))
    total = counts.sum()
    telltales = counts[[word in _TELLTALES for word in analysis.words]].sum() if total else 0
    unaccented = counts[[word.isascii() for word in analysis.words]].sum() if total else 0
    if unaccented >= total / 2 and (total < _FEWEST_WORDS or telltales >= _LEAST_SHARE * total):
        return []
    return [
        "The text does not look like English. The title methods are made for English, "
        "so expect rough titles."
    ]
