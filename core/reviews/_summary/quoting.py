"""How well a clause reads as the proof of a property."""

import string
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from core.reviews._data.arrays import Floats, Integers
from core.text.lang.en import word_classes as english
from core.text.lang.en.opinion_words import BLAME, NEGATIONS, PRAISE, aspect_words
from core.text.tokens import words

_SHORTEST, _LONGEST = 18, 70  # characters, of a clause that reads well
_ROOT_LETTERS = 5
_PRAISING = (PRAISE | english.GOOD) - {"like", "well", "better"}
_BLAMING = BLAME | english.BAD | english.FAILING
_MARKS = string.punctuation.replace("'", "").encode()
_PUNCTUATION = bytes.maketrans(_MARKS, b" " * len(_MARKS))  # bytes translate much faster


def quotability(lowered: Sequence[str], columns: Integers, properties: pd.DataFrame) -> Floats:
    """Up to a point each for naming its property, plainly taking its side, and being short."""
    roots = list(map(_roots, properties["label"]))
    names_it = [
        sum(map(clause.__contains__, roots[column])) / len(roots[column])
        for clause, column in zip(lowered, columns.tolist(), strict=True)
    ]
    tones = {clause: _tone(clause) for clause in set(lowered)}
    sides = properties["polarity"].map({"+": 1, "-": -1}).to_numpy(float)[columns]
    lengths = np.array(list(map(len, lowered)))
    fits = np.minimum(lengths / _SHORTEST, _LONGEST / np.maximum(lengths, _LONGEST))
    return np.asarray(fits + names_it + (sides == list(map(tones.__getitem__, lowered))))


@lru_cache(maxsize=1024)
def _roots(label: str) -> list[str]:
    said = words(label)
    return [word[:_ROOT_LETTERS] for word in aspect_words(said) or said] or [label]


def _tone(clause: str) -> int:
    said = clause.encode(errors="replace").translate(_PUNCTUATION).decode().split()
    tone = _BLAMING.isdisjoint(said) - _PRAISING.isdisjoint(said)
    if NEGATIONS.isdisjoint(said):
        return tone
    return -1 if tone > 0 else 0  # "not bad" and "no better" make poor proof
