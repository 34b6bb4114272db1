"""What is known of stances before any corpus is read: the shipped linear models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from core._archive import Format, saved
from core.reviews._data.arrays import Floats, unit_rows

FORMAT = Format("stance model")
FILE = Path(__file__).with_name("stances.model")


@saved("LinearHead")
@dataclass(frozen=True, eq=False)
class Head:
    """Logistic regression on an encoder's vectors, taken about their centre."""

    centre: Floats
    weights: Floats  # (dimensions, outputs)
    bias: Floats

    def logits(self, vectors: Floats) -> Floats:
        return np.asarray(unit_rows(vectors - self.centre) @ self.weights + self.bias)


@saved("StanceHeads")
@dataclass(frozen=True, eq=False)
class Heads:
    stances: Mapping[str, Head]  # by encoder
    general: Mapping[str, Head]  # by encoder: does the clause judge the whole thing?
    subjects: Head  # does a word of the multilingual encoder name something?
    words: Sequence[str]  # English
    word_weights: Floats  # (2, words, stances): plain, and negated
    word_bias: Floats


@cache
def shipped_heads() -> Heads:
    with FORMAT.open(FILE) as archive:
        return archive.record(Heads)
