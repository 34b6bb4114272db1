"""How well a clause reads as the proof of a property."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from core.reviews._data.arrays import Floats, Integers
from core.text.lang.en import word_classes as english
from core.text.lang.en.opinion_words import BLAME, NEGATIONS, PRAISE, aspect_words
from core.text.runs import runs_of
from core.text.tokens import words

_SHORTEST, _LONGEST = 18, 70  # characters, of a clause that reads well
_ROOT_LETTERS = 5
_PRAISING = (PRAISE | english.GOOD) - {"like", "well", "better"}
_BLAMING = BLAME | english.BAD | english.FAILING
_PRAISES, _BLAMES, _NEGATES = 1, 2, 4


def quotability(lowered: Sequence[str], columns: Integers, properties: pd.DataFrame) -> Floats:
    """Up to a point each for naming its property, plainly taking its side, and being short."""
    roots = list(map(_roots, properties["label"]))
    names_it = [
        sum(map(clause.__contains__, roots[column])) / len(roots[column])
        for clause, column in zip(lowered, columns.tolist(), strict=True)
    ]
    sides = properties["polarity"].map({"+": 1, "-": -1}).to_numpy(float)[columns]
    lengths = np.array(list(map(len, lowered)))
    fits = np.minimum(lengths / _SHORTEST, _LONGEST / np.maximum(lengths, _LONGEST))
    return np.asarray(fits + names_it + (sides == _tones(lowered)))


@lru_cache(maxsize=1024)
def _roots(label: str) -> list[str]:
    said = words(label)
    return [word[:_ROOT_LETTERS] for word in aspect_words(said) or said] or [label]


def _tones(clauses: Sequence[str]) -> Integers:
    runs = runs_of(clauses)
    kinds = np.fromiter(map(_kinds_of_word, runs.distinct), np.int8)[runs.numbers]
    praises, blames, negates = (
        np.bincount(runs.texts[kinds & kind > 0], minlength=len(clauses)).clip(max=1)
        for kind in (_PRAISES, _BLAMES, _NEGATES)
    )
    tones = praises - blames
    # "Not bad" and "no better" make poor proof.
    return np.asarray(np.where(negates, -tones.clip(min=0), tones))


@lru_cache(maxsize=2**16)
def _kinds_of_word(run: str) -> int:
    said, kinds = words(run), {_PRAISES: _PRAISING, _BLAMES: _BLAMING, _NEGATES: NEGATIONS}
    return sum(kind for kind, members in kinds.items() if not members.isdisjoint(said))
