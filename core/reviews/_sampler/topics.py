"""The learned topics, and what they say of text that the sampler never saw."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core._archive import saved
from core.reviews._sampler.kernels.arrays import Floats
from core.reviews._sampler.kernels.inference import fit_mixtures
from core.reviews._sampler.problem import Sparse, rows_of

_ROUNDS = 20


@saved("Topics")
@dataclass(frozen=True, eq=False)
class Topics:
    """Unseen text has no keyphrases, so all its topics come from φ."""

    words: Floats  # θ, (topics, words)
    prior: Floats  # (topics,): φ's Dirichlet parameters
    shared: bool  # all texts have the same φ, the mean of `prior`

    def __post_init__(self) -> None:
        if self.words.ndim != 2 or self.words.shape[:1] != self.prior.shape:
            raise ValueError("the topics' arrays do not fit together")
        if not all(((part > 0) & (part < np.inf)).all() for part in (self.words, self.prior)):
            raise ValueError("the topics' arrays are not probabilities")

    def infer(self, counts: Sparse) -> Floats:
        """The expected share of each text's tokens in each topic."""
        if counts.shape[1] != self.words.shape[1]:
            raise ValueError("the texts were counted over another vocabulary")
        mixtures, expected = np.zeros((2, counts.shape[0], len(self.prior)), np.float32)
        rounds = 1 if self.shared else _ROUNDS
        fit_mixtures(rows_of(counts), self.by_word, self.prior, rounds, mixtures, expected)
        lengths = np.asarray(counts.sum(axis=1), dtype=float).reshape(-1, 1)
        return np.asarray(np.minimum(expected / np.maximum(lengths, 1), 1.0))

    @cached_property
    def by_word(self) -> Floats:
        return np.ascontiguousarray(self.words.T, dtype=np.float32)
