"""What a method hands to the sampler. Each fills it in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from core._archive import require, saved
from core.reviews._data.arrays import (
    NOWHERE,
    Flags,
    Floats,
    Integers,
    Sparse,
    blocks,
    dense,
    from_bytes,
    unit_rows,
)
from core.reviews._data.corpus import Review
from core.reviews._data.phrases import Phrases
from core.reviews._methods.pins import PinnedRows
from core.reviews._methods.word_topics.vocabulary import Vocabulary
from core.reviews._sampler import Topics
from core.text.lang import Language

MOST_SAMPLED = 1200  # the sampler's work grows with the square of this


@dataclass(frozen=True, eq=False)
class Counts:
    """What every method groups the phrases from."""

    name: str  # of the corpus
    language: Language
    reviews: Sequence[Review]  # whose text is sampled
    phrases: Phrases
    vocabulary: Vocabulary
    subjects: Sequence[str]  # words that tell no phrase from another, such as "phone"
    pins: PinnedRows
    words: Sparse  # (reviews, topical terms), the most frequent terms first
    listings: Sparse  # (reviews, phrases)


@saved("Space")
@dataclass(frozen=True, eq=False)
class Space:
    """Phrases as vectors. Phrases with one form, which the method cannot tell apart, share one."""

    forms: Integers  # for each phrase
    vectors: Any  # for each form: directions in bytes, or sparse rows
    tones: Integers  # for each form: 1 if it approves, -1 if it disapproves, else 0

    def __post_init__(self) -> None:
        require(0 <= self.forms.min() <= self.forms.max() < len(self.tones), "no such form")
        require(self.vectors.shape[0] == len(self.tones), "sizes differ")

    def of_forms(self, forms: Integers | slice) -> Floats | Sparse:
        """Rows whose dot products are similarities."""
        rows = self.vectors[forms]
        return from_bytes(rows) if isinstance(rows, np.ndarray) else rows

    def with_phrases(self, tones: Integers) -> "Space":
        """Each added phrase is a form of its own, which is like no other."""
        vectors, shape = self.vectors, (len(tones), self.vectors.shape[1])
        if isinstance(vectors, np.ndarray):
            vectors = np.vstack([vectors, np.zeros(shape, vectors.dtype)])
        else:
            vectors = sparse.vstack([vectors, sparse.csr_array(shape, dtype=vectors.dtype)], "csr")
        forms = np.r_[self.forms, len(self.tones) + np.arange(len(tones))]
        return Space(forms, vectors, np.r_[self.tones, tones])

    def centres(self, weights: Sparse) -> Floats:
        """The direction of each column's weighted sum of the forms."""
        weights = weights.tocsr().astype(np.float32)
        rows = blocks(np.flatnonzero(np.diff(weights.indptr)))
        return dense(unit_rows(sum(weights[block].T @ self.of_forms(block) for block in rows)))

    def between(self, first: Integers, second: Integers) -> Floats:
        return dense(self.of_forms(first) @ self.of_forms(second).T)


@saved("Plan")
@dataclass(frozen=True, eq=False)
class Plan:
    """Cluster n is pinned group n, for as many groups as there are."""

    space: Space
    groups: Integers  # for each form, its pinned cluster or NOWHERE
    sampled: Integers  # the forms that the chains move
    similarity: Floats  # between those
    allowed: Flags  # (sampled, clusters)
    initial: Integers | None = None  # (chains, sampled)

    def place(
        self, clustering: Integers, membership: Floats, topics: Topics | None
    ) -> tuple[Integers, Floats]:
        """Each form's cluster and confidence, from the chains' answer for the sampled ones."""
        clusters = np.full(len(self.space.tones), NOWHERE)
        confidence = np.zeros(len(clusters))
        clusters[self.sampled] = clustering
        confidence[self.sampled] = membership[np.arange(len(clustering)), clustering]
        pinned = self.groups != NOWHERE
        clusters[pinned], confidence[pinned] = self.groups[pinned], 1
        return clusters, confidence

    def start(self) -> tuple[Integers, Floats | None]:
        """Each form's cluster before any sweep, and the words that each topic starts from."""
        return self.groups.copy(), None


def pin_rows(allowed: Flags, groups: Integers) -> Flags:
    """`allowed`, with each pinned row held to its group's cluster."""
    own = groups[:, None] == np.arange(allowed.shape[1])
    return np.where((groups != NOWHERE)[:, None], own, allowed)
