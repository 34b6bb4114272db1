"""What a method hands to the sampler. The thesis's methods and the default fill it differently."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core._archive import require, saved
from core._errors import InputError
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
from core.reviews._data.corpus import Keyphrase, Review
from core.reviews._data.phrases import Phrases, phrase_id
from core.reviews._methods.word_topics.vocabulary import Vocabulary
from core.reviews._sampler import Topics

MOST_SAMPLED = 1200  # the sampler's work grows with the square of this

Pinned = Mapping[str, str | None] | Mapping[Keyphrase, str | None]


@dataclass(frozen=True, eq=False)
class Pins:
    """The phrases whose cluster the user has decided."""

    groups: Integers  # for each phrase, or NOWHERE
    excluded: Flags  # the phrases that are to stay unplaced
    names: Sequence[str]
    only: bool  # the groups are the whole clustering
    unknown: int  # how many of the given phrases the corpus lacks

    @classmethod
    def of(cls, phrases: Phrases, pinned: Mapping[str, str | None], only: bool) -> "Pins":
        """A name that is given to both pros and cons makes a group of each."""
        groups, excluded = np.full(len(phrases), NOWHERE), np.full(len(phrases), only)
        numbers: dict[tuple[str, int], int] = {}
        for row, identity in enumerate(phrases.ids):
            if identity in pinned:
                name = pinned[identity]
                excluded[row] = name is None
                if name is not None:
                    groups[row] = numbers.setdefault((name, phrases.signs[row]), len(numbers))
        if only and not numbers:
            raise InputError(
                "The given clustering has none of the reviews' phrases. "
                "Check that its phrases and their polarities are the corpus's."
            )
        unknown = len(pinned.keys() - phrases.rows.keys())
        return cls(groups, excluded, [name for name, _ in numbers], only, unknown)


def by_phrase_id(pinned: Pinned) -> dict[str, str | None]:
    return {key if isinstance(key, str) else phrase_id(key): name for key, name in pinned.items()}


@dataclass(frozen=True, eq=False)
class Material:
    """What every method groups the phrases from."""

    name: str  # of the corpus
    reviews: Sequence[Review]  # whose text is sampled
    phrases: Phrases
    vocabulary: Vocabulary
    subjects: Sequence[str]  # words that tell no phrase from another, such as "phone"
    pins: Pins
    counts: Sparse  # (reviews, topical terms), the most frequent terms first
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


def pin_rows(allowed: Flags, groups: Integers) -> Flags:
    """`allowed`, with each pinned row held to its group's cluster."""
    own = groups[:, None] == np.arange(allowed.shape[1])
    return np.where((groups != NOWHERE)[:, None], own, allowed)
