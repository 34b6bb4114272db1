"""What the sampler is given: arrays, and nothing about reviews."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from core._archive import saved
from core.reviews._sampler.kernels.arrays import Floats, Integers, Rows

Sparse = Any  # a scipy sparse matrix, or anything that converts to one


@saved("Problem")
@dataclass(frozen=True, eq=False)
class Problem:
    """D documents, V words, L phrases and K clusters."""

    words: Sparse  # (D, V) counts
    phrases: Sparse  # (D, L), nonzero where a document lists a phrase: h
    similarity: Floats  # (L, L), from 0 to 1: s
    clusters: int  # K
    allowed: NDArray[np.bool_] | None = None  # (L, K): where each phrase may go
    placed: Sparse | None = None  # (D, K): clusters listed through phrases that are not sampled

    def __post_init__(self) -> None:
        # The kernels do not check their indices.
        documents, phrases = self.words.shape[0], len(self.similarity)
        shapes = {
            "phrases": (documents, phrases),
            "similarity": (phrases, phrases),
            "allowed": (phrases, self.clusters),
            "placed": (documents, self.clusters),
        }
        for name, shape in shapes.items():
            if (array := getattr(self, name)) is not None and array.shape != shape:
                raise ValueError(f"{name} has shape {array.shape}, and should have {shape}")
        if self.clusters < 1 or not self.permitted.any(axis=1).all():
            raise ValueError("every phrase needs a cluster that it may go to")
        if not np.isfinite(self.similarity).all():
            raise ValueError("similarity must be finite")

    def check_clustering(self, clustering: Integers) -> None:
        if clustering.shape != (len(self.similarity),):
            raise ValueError("the clustering is of other phrases")
        in_range = ((clustering >= 0) & (clustering < self.clusters)).all()
        if not (in_range and self.permitted[np.arange(len(clustering)), clustering].all()):
            raise ValueError("the clustering puts a phrase where it may not go")

    @cached_property
    def permitted(self) -> NDArray[np.bool_]:
        everywhere = np.ones((len(self.similarity), self.clusters), dtype=bool)
        return everywhere if self.allowed is None else self.allowed.astype(bool)

    @cached_property
    def documents(self) -> Rows:
        """The words of each document."""
        return rows_of(self.words)

    @cached_property
    def mentions(self) -> Rows:
        """The documents that list each phrase."""
        return rows_of((sparse.csr_array(self.phrases) != 0).T)

    @cached_property
    def always_listed(self) -> NDArray[np.bool_]:
        """`placed`, in full."""
        if self.placed is None:
            return np.zeros((self.words.shape[0], self.clusters), dtype=bool)
        return np.asarray((sparse.csr_array(self.placed) != 0).toarray())

    @cached_property
    def lists_phrases(self) -> NDArray[np.bool_]:
        """The documents that have an η."""
        mentions = np.bincount(self.mentions.columns, minlength=self.words.shape[0])
        return np.asarray((mentions > 0) | self.always_listed.any(axis=1))

    @cached_property
    def lengths(self) -> Integers:
        starts, _, counts = self.documents
        before: Integers = np.r_[0, counts.cumsum(dtype=np.int64)]
        return np.asarray(np.diff(before[starts]))

    @cached_property
    def tokens(self) -> int:
        return int(self.lengths.sum())


def rows_of(matrix: Sparse) -> Rows:
    tidy = sparse.csr_array(matrix, dtype=np.int64, copy=True)
    tidy.check_format()
    tidy.sum_duplicates()
    tidy.eliminate_zeros()
    if (tidy.data < 0).any():
        raise ValueError("counts must not be negative")
    return Rows.of(tidy)
