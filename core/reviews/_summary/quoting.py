"""How well a clause reads as the proof of a property."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from core.reviews._arrays import Floats, Integers
from core.reviews._mining import english
from core.reviews._opinion_words import BLAME, NEGATIONS, PRAISE, aspect_words
from core.text.tokens import words

_SHORTEST, _LONGEST = 18, 70  # characters, of a clause that reads well
_ROOT_LETTERS = 5


def quotability(clauses: pd.Series, columns: Integers, clusters: pd.DataFrame) -> Floats:
    """From 0 to 1: the clause names the property, plainly takes its side, and is short."""
    lowered = clauses.str.lower()
    names_it = np.zeros(len(clauses))
    for column, label in enumerate(clusters["label"]):
        rows = np.flatnonzero(columns == column)
        roots = [word[:_ROOT_LETTERS] for word in aspect_words(words(label)) or words(label)]
        for root in roots if len(rows) else ():
            names_it[rows] += lowered.iloc[rows].str.contains(root, regex=False) / len(roots)
    praises, blames, denies = (lowered.str.contains(p).to_numpy(bool) for p in _TONES)
    sides = clusters["polarity"].fillna("").to_numpy(str)[columns]
    agrees = np.where(
        sides == "+", praises & ~blames & ~denies, (blames & ~denies) | (denies & praises)
    )
    lengths = lowered.str.len().to_numpy()
    fits = np.minimum(lengths / _SHORTEST, _LONGEST / np.maximum(lengths, _LONGEST))
    return np.asarray((names_it + (agrees & (sides != "")) + fits) / 3)


def _any_of(listed: Iterable[str]) -> str:
    return rf"\b(?:{'|'.join(map(re.escape, sorted(listed)))})\b"


_TONES = (
    _any_of((PRAISE | english.GOOD) - {"like", "well", "better"}),
    _any_of(BLAME | english.BAD | english.FAILING),
    _any_of(NEGATIONS),
)
