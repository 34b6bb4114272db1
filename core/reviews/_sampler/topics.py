"""The learned topics, and what they say of text that the sampler never saw."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core._archive import saved
from core.reviews._sampler.kernels.arrays import Floats, Integers, Rows
from core.reviews._sampler.kernels.inference import fit_mixtures
from core.reviews._sampler.problem import Sparse, rows_of

_ROUNDS = 20


@saved("Topics")
@dataclass(frozen=True, eq=False)
class Topics:
    """Unseen text has no keyphrases, so all its topics come from φ."""

    words: Floats  # θ, (topics, words)
    background: Floats  # (words,), summing to the background's share of the tokens
    prior: Floats  # (topics,): φ's Dirichlet parameters
    shared: bool  # all texts have the same φ, the mean of `prior`

    def __post_init__(self) -> None:
        if self.words.shape != (*self.prior.shape, *self.background.shape) or self.words.ndim != 2:
            raise ValueError("the topics' arrays do not fit together")
        positive = all(((part > 0) & (part < np.inf)).all() for part in (self.words, self.prior))
        if not (positive and (self.background >= 0).all() and self.background.sum() < 1):
            raise ValueError("the topics' arrays are not probabilities")

    def infer(self, counts: Sparse) -> Floats:
        """The expected share of each text's tokens in each topic. The rest are background."""
        if counts.shape[1] != len(self.background):
            raise ValueError("the texts were counted over another vocabulary")
        _, expected = self._fit(rows_of(counts))
        lengths = np.asarray(counts.sum(axis=1), dtype=float).reshape(-1, 1)
        return np.asarray(np.minimum(expected / np.maximum(lengths, 1), 1.0))

    def explain(self, word_ids: Integers) -> Floats:
        """For each token of one text, the probability of each topic."""
        word_ids = np.asarray(word_ids, dtype=np.intp)
        mixtures, _ = self._fit(rows_of(np.bincount(word_ids, minlength=1)[None]))
        joint = mixtures * self._by_word[word_ids]
        return np.asarray(joint / (joint.sum(axis=1) + self.background[word_ids])[:, None])

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        names = ("words", "background", "prior", "shared")
        return {f"topics/{name}": np.asarray(getattr(self, name)) for name in names}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Topics":
        words, background, prior = (
            arrays[f"topics/{name}"].astype(np.float32) for name in ("words", "background", "prior")
        )
        return cls(words, background, prior, bool(arrays["topics/shared"]))

    @cached_property
    def _by_word(self) -> Floats:
        return np.ascontiguousarray(self.words.T * (1 - self.background.sum()), dtype=np.float32)

    def _fit(self, texts: Rows) -> tuple[Floats, Floats]:
        if (texts.columns >= len(self.background)).any():
            raise ValueError("a word is not in the vocabulary")
        mixtures, expected = np.zeros((2, len(texts.starts) - 1, len(self.prior)), np.float32)
        rounds = 1 if self.shared else _ROUNDS
        fit_mixtures(texts, self._by_word, self.background, self.prior, rounds, mixtures, expected)
        return mixtures, expected
