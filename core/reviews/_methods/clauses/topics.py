"""Topics: the small, tight groups of clauses from which properties are put together."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from core._archive import require, saved
from core.reviews._data.arrays import (
    NOWHERE,
    Flags,
    Floats,
    Integers,
    Sparse,
    membership,
    unit_rows,
)

VARIANCE = 0.035  # of a clause's vector about its topic's centre, along each axis
TOPICAL_SHARE = 0.5  # the prior chance that a clause is about anything in particular

_MOST_TOPICS = 180
_ROUNDS = 3  # more would let a topic drift from the word that seeded it
_TWINS = 0.8  # the cosine above which two topics are one
_PRIOR_CLAUSES = 2
_FEWEST_CLAUSES = 3


@saved("ClauseTopics")
@dataclass(frozen=True, eq=False)
class Topics:
    """Gaussians of one variance. A clause about nothing in particular is drawn about the origin."""

    centres: Floats
    shares: Floats  # of the clauses that have a topic

    def __post_init__(self) -> None:
        require(self.shares.shape == self.centres.shape[:1], "sizes differ")

    def __len__(self) -> int:
        return len(self.centres)

    def likelihoods(self, vectors: Floats) -> Floats:
        """(clauses, topics), as ratios to the likelihood under no topic."""
        ratios = vectors @ (self.centres.T / np.float32(VARIANCE))
        ratios -= (self.centres**2).sum(axis=1) / np.float32(2 * VARIANCE)
        return np.asarray(np.exp(ratios, out=ratios))

    def posterior(self, vectors: Floats) -> Floats:
        """(clauses, topics). What a row lacks of 1 is the chance of no topic."""
        odds = self.likelihoods(vectors)
        odds *= (self.shares * TOPICAL_SHARE / (1 - TOPICAL_SHARE)).astype(np.float32)
        odds /= odds.sum(axis=1, keepdims=True) + 1
        return odds


def find_topics(vectors: Floats, subject_words: Sparse, worth: Floats, given: Integers) -> Topics:
    """Each starts from the clauses of one telling word, and EM refines it.

    `worth` is how much each clause counts. The topics that are `given` for some come first.
    """
    fixed = given.max() + 1
    starts = sparse.hstack([membership(given, fixed), subject_words], format="csr")
    uses = worth @ starts
    centres = (starts.T @ (vectors * worth[:, None])) / (uses[:, None] + _PRIOR_CLAUSES)
    merits = uses * (centres**2).sum(axis=1) ** 2
    merits[:fixed] = np.inf
    seeds = np.argsort(-merits, kind="stable")[: min(_MOST_TOPICS, np.count_nonzero(merits))]
    topics = Topics(centres[seeds].astype(np.float32), np.full(len(seeds), 1 / max(1, len(seeds))))
    for _ in range(_ROUNDS if len(seeds) else 0):
        members = with_given(topics.posterior(vectors), given) * worth[:, None]
        totals, sizes = members.T @ vectors, members.sum(axis=0) + 1e-6
        kept = _join_twins(totals, sizes, fixed) & (sizes >= min(_FEWEST_CLAUSES, sizes.max() / 4))
        kept[:fixed] = True
        centres = (totals[kept] / sizes[kept, None]).astype(np.float32)
        topics = Topics(centres, sizes[kept] / sizes[kept].sum())
    return topics


def with_given(posterior: Floats, given: Integers) -> Floats:
    rows = np.flatnonzero(given != NOWHERE)
    posterior[rows] = 0
    posterior[rows, given[rows]] = 1
    return posterior


def _join_twins(totals: Floats, sizes: Floats, fixed: int) -> Flags:
    """Adds each twin to the earlier one, in place, and tells which topics are left."""
    directions, kept = unit_rows(totals), np.ones(len(sizes), dtype=bool)
    for first, second in np.argwhere(np.triu(directions @ directions.T, 1) > _TWINS):
        if kept[first] and kept[second] and second >= fixed:
            totals[first] += totals[second]
            sizes[first] += sizes[second]
            kept[second] = False
    return kept
