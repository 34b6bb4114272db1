"""The model: a review has a mood, and each of its clauses a kind and at most one finding.

docs/property-default.md states it. Fitting and reading both use what is here.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from core._archive import require, saved
from core.reviews._data.arrays import Floats, Integers, dense, membership, owners, unit_rows
from core.reviews._methods.clauses.matcher import (
    COMPLAINT,
    DIMENSIONS,
    GENERAL_BLAME,
    GENERAL_PRAISE,
    NARRATIVE,
    PRAISE,
    REQUEST,
)

# A clause's place: one of the first three kinds, unexplained praise or blame, or a finding.
UNEXPLAINED, FIRST_FINDING = 3, 5
UNRELATED = 0.2  # a cosine below which a finding's chance is too small to be worth working out
RATING_LEVELS = 5
MOODS = ("pleased", "mixed", "displeased")
TONES = np.array([0, 1, 2, 1, 2])  # of the places: neutral, positive or negative
# Held fixed, these rates give the moods their meaning.
TONE_BY_MOOD = np.array([[0.25, 0.65, 0.10], [0.25, 0.35, 0.40], [0.25, 0.05, 0.70]])
# The Dirichlet prior of each mood's ratings, from the lowest level to the highest.
RATING_PRIOR = np.array([[1.0, 1, 2, 6, 10], [2, 4, 8, 4, 2], [10, 6, 2, 1, 1]])
# The matcher's chances already hold the average mood, so a mood only scales them.
LIFTS = (TONE_BY_MOOD / TONE_BY_MOOD.mean(axis=0))[:, TONES].astype(np.float32)
# Asked what is wrong, people name a subject and pass no verdict, which reads like narrative.
_NARRATIVE_IN_AN_ANSWER = 0.3
# A vector's likelihood ratio can be so large that it would overrule what the wording plainly says.
_WEIGHT_OF_CUES, _FAINTEST_CUE = 2, 0.12


class Mixture(NamedTuple):
    """A Dirichlet process mixture of von Mises-Fisher distributions, with their centres summed out.

    concentration: κ, how fast a clause's likelihood falls with its cosine to the centre.
    dimension: of the sphere. A vector's coordinates are far from independent, so it is an
        effective one.
    novelty: α, the prior weight of a new finding.
    separation: the largest cosine between two findings of one side. Closer ones would be twins.
    unexplained: the prior chances that praise, and that blame, states no finding. Praise is less
        varied.
    context: the weight of each neighbouring clause in a clause's vector.
    """

    concentration: float = 38.0
    dimension: float = 35.0
    novelty: float = 40.0
    separation: float = 0.56
    unexplained: tuple[float, float] = (0.08, 0.35)
    context: float = 0.48

    @property
    def explained(self) -> Floats:
        return np.array([1 - chance for chance in self.unexplained])

    def in_context(self, vectors: Floats, sizes: Integers) -> Floats:
        """A thing may take two clauses to say. `sizes` are the reviews' numbers of clauses."""
        pairs = np.float32(self.context) * (np.diff(owners(sizes)) == 0)[:, None]
        joined = vectors.copy()
        joined[1:] += pairs * vectors[:-1]
        joined[:-1] += pairs * vectors[1:]
        return np.asarray(unit_rows(joined))

    def evidence(self, length: float) -> float:
        """The log of the mean of exp(κ μ·s) over all centres μ, by Amos's bound, for |s| given."""
        half = self.dimension / 2
        whole = math.hypot(self.concentration * length, half)
        return whole - half - half * math.log((half + whole) / (2 * half))


def cues_of(kinds: Floats, signs: Integers, side: int) -> Floats:
    """(clauses, FIRST_FINDING), from the matcher's chances of the kinds.

    A listed phrase's sign, or else the `side` of every text, overrules the matcher.
    """
    blame = kinds[:, COMPLAINT] + kinds[:, REQUEST]
    cues = np.column_stack([kinds[:, [NARRATIVE, GENERAL_PRAISE, GENERAL_BLAME, PRAISE]], blame])
    for sign, general in ((1, GENERAL_PRAISE), (-1, GENERAL_BLAME)):
        rows = np.flatnonzero(np.where(signs, signs, side) == sign)
        verdicts = cues[rows, GENERAL_PRAISE] + cues[rows, GENERAL_BLAME]
        narrative = cues[rows, NARRATIVE] * (signs[rows] == 0) * _NARRATIVE_IN_AN_ANSWER
        cues[rows] = 0
        cues[rows, NARRATIVE], cues[rows, general] = narrative, verdicts
        cues[rows, UNEXPLAINED + (sign < 0)] = (1 - verdicts - narrative).clip(min=0)
    cues **= _WEIGHT_OF_CUES
    cues /= cues.sum(axis=1, keepdims=True)
    cues[:, UNEXPLAINED:] *= cues[:, UNEXPLAINED:] >= _FAINTEST_CUE
    return cues


@dataclass(frozen=True, eq=False)
class Posterior:
    odds: Floats  # (clauses, findings), against the unexplained of each one's side
    sides: Integers  # of the findings
    places: Floats  # (clauses, FIRST_FINDING), where praise and blame include their findings
    vectors: Floats  # the clauses', in context

    @cached_property
    def findings(self) -> Floats:
        """(clauses, findings): the chance that it is the clause's one finding, as in a fit."""
        of_side = dense(membership(self.sides, 2))
        unexplained = self.places[:, UNEXPLAINED:] / (1 + self.odds @ of_side)
        return np.asarray(self.odds * (unexplained @ of_side.T))

    def each_alone(self) -> Floats:
        """As `stated`, where each finding is a group."""
        return np.asarray(self.odds / (1 + self.odds) * self.places[:, UNEXPLAINED + self.sides])

    def stated(self, members: Floats) -> Floats:
        """(clauses, groups), where `members` are (findings, groups).

        Each group is weighed against the unexplained alone, so that "cheap and quick" counts twice.
        """
        odds, sides = self.odds @ members, members.T @ dense(membership(self.sides, 2))
        return np.asarray(odds / (1 + odds) * (self.places[:, UNEXPLAINED:] @ unit_rows(sides).T))


@saved("Findings")
@dataclass(frozen=True, eq=False)
class Findings:
    """The fitted mixture, by which any clause is read."""

    centres: Floats
    sides: Integers
    odds: Floats  # the prior odds of each, against the unexplained of its side
    moods: Floats
    mixture: Sequence[Any]  # the fields of a `Mixture`

    def __post_init__(self) -> None:
        require(self.centres.shape == (len(self.sides), DIMENSIONS), "sizes differ")
        require(self.odds.shape == self.sides.shape and len(self.moods) == len(MOODS), "sizes")
        require(set(self.sides.tolist()) <= {0, 1}, "no such side")

    @classmethod
    def of(
        cls, mixture: Mixture, sums: Floats, odds: Floats, sides: Integers, moods: Floats
    ) -> "Findings":
        """Each centre is its posterior mean, given the sum of its clauses' vectors."""
        half, lengths = mixture.dimension / 2, np.linalg.norm(sums, axis=1, keepdims=True)
        shrunk = mixture.concentration / (half + np.hypot(mixture.concentration * lengths, half))
        return cls((sums * shrunk).astype("f4"), sides, odds.astype("f4"), moods, tuple(mixture))

    def posterior(self, vectors: Floats, cues: Floats, sizes: Integers) -> Posterior:
        """`sizes` are the reviews' numbers of clauses. Moods are summed out, with no rating."""
        mixture = Mixture(*self.mixture)
        vectors = mixture.in_context(vectors, sizes)
        odds = vectors @ (mixture.concentration * self.centres.T)
        odds += np.log(self.odds) - mixture.evidence(1)
        np.exp(odds, out=odds)
        of_side = dense(membership(self.sides, 2))
        totals = 1 + odds @ of_side
        prior = 1 + self.odds @ of_side
        likelihoods = np.column_stack(
            [cues[:, :UNEXPLAINED], cues[:, UNEXPLAINED:] * totals / prior]
        )

        review_of, by_mood = owners(sizes), likelihoods @ LIFTS.T
        evidence = membership(review_of, len(sizes)).T @ np.log(by_mood)
        mood = softmax(evidence + np.log(self.moods), axis=1)[review_of]
        places = (likelihoods * ((mood / by_mood) @ LIFTS)).astype(np.float32)
        return Posterior(odds, self.sides, places, vectors)
