"""All that the sampler is given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from scipy.special import gammaln

from core._archive import require, saved
from core.reviews._data.arrays import Floats, Integers, Sparse, count_rows
from core.reviews._methods.clauses.stances import RATING_LEVELS, STANCES

CONCENTRATION = 12.0  # α of the Chinese restaurant process over the topics
RATE_PRIOR = 1000.0  # how many clauses' weight draws each stance's topics to the common shares


@saved("ClauseProblem")
@dataclass(frozen=True, eq=False)
class Problem:
    """Clauses lie in the order of their reviews. Any after those are listed phrases."""

    sizes: Integers  # how many clauses each review has
    levels: Integers  # each review's rating, or -1
    cues: Floats  # (clauses, stances): likelihoods
    candidates: Integers  # (clauses, a few): the topics that each fits best
    fits: Floats  # its odds of each against none, were that topic's share 1
    shares: Floats  # the prior mean of each stance's distribution over the topics
    links: Floats  # (topics, topics): the log likelihood ratio that two have one subject

    def __post_init__(self) -> None:
        # The kernels do not check their indices.
        clauses, topics = len(self.cues), len(self.shares)
        require(self.cues.shape == (clauses, len(STANCES)), "sizes differ")
        require(self.candidates.shape == self.fits.shape and len(self.fits) == clauses, "sizes")
        require(((self.candidates >= 0) & (self.candidates < topics)).all(), "no such topic")
        require((self.sizes >= 0).all() and self.sizes.sum() <= clauses, "too many clauses")
        require(self.levels.shape == self.sizes.shape, "sizes differ")
        require((self.levels < RATING_LEVELS).all(), "no such rating")
        require(self.links.shape == (topics, topics), "the links are of other topics")

    @property
    def topics(self) -> int:
        return len(self.shares)

    def expected_counts(self, first: int = 0) -> Floats:
        """(stances, topics), from each clause's own evidence, for the clauses from `first` on."""
        cues, candidates = self.cues[first:], self.candidates[first:]
        odds = self.fits[first:] * self.shares[candidates]
        topical = odds / (1 + odds.sum(axis=1, keepdims=True))
        stances = cues / cues.sum(axis=1, keepdims=True)
        weights = (topical * stance[:, None] for stance in stances.T)
        return np.array([np.bincount(candidates.flat, w.flat, self.topics) for w in weights])

    @cached_property
    def greedy_subjects(self) -> Integers:
        """The draft: groups of topics merge for as long as that makes the links likelier."""
        return average_link(self.links, 0)

    @cached_property
    def blocks(self) -> Sparse:
        """The sets of topics that may move as one: each alone, linked pairs, and tight groups."""
        sets: list[tuple[int, ...]] = [(topic,) for topic in range(self.topics)]
        if self.topics > 1:
            for first, second, *_ in _tree(self.links):
                sets.append(tuple(sorted(sets[int(first)] + sets[int(second)])))
        sets += map(tuple, np.argwhere(np.triu(self.links, 1) > 0).tolist())
        return count_rows(list(dict.fromkeys(sets)), self.topics)

    @cached_property
    def log_factorials(self) -> Floats:
        """log (n - 1)! for a subject of n topics. For none it is -log α, as it is subtracted."""
        return np.append(-np.log(CONCENTRATION), gammaln(np.arange(1, self.topics + 1)))


def average_link(likeness: Floats, least: float) -> Integers:
    """Groups, numbered from 0, that merged while their mean likeness was at least `least`."""
    if len(likeness) < 2:
        return np.zeros(len(likeness), dtype=np.int32)
    groups = hierarchy.fcluster(_tree(likeness), likeness.max() - least, "distance")
    return np.asarray(groups - 1, dtype=np.int32)


def _tree(likeness: Floats) -> Floats:
    distances = squareform(likeness.max() - likeness, checks=False)
    return np.asarray(hierarchy.linkage(distances, "average"))
