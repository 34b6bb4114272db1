"""One chain: its sweep, and the record of its draws."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from core._archive import saved
from core.reviews._data.arrays import Floats, Integers, dense
from core.reviews._methods.clauses.sampler.problem import RATE_PRIOR, Problem
from core.reviews._methods.clauses.stances import (
    RATING_LEVELS,
    RATING_PRIOR,
    STANCE_BY_MOOD,
)

WARM_UP_SWEEPS = 20  # in which the links grow to their full weight

_MOODS = len(STANCE_BY_MOOD)
_PASSES_OVER_SUBJECTS = 4


@saved("ClauseDraw")
@dataclass(frozen=True, eq=False)
class Draw:
    """A chain after one sweep. Stacked, each field has a first axis more."""

    subjects: Integers  # of the topics
    counts: Integers  # (stances, topics)
    ratings: Integers  # (moods, levels + 1), the last for reviews with none
    log_likelihood: Floats

    @classmethod
    def stacked(cls, draws: Sequence["Draw"]) -> "Draw":
        return cls(*(np.stack([getattr(d, f.name) for d in draws]) for f in fields(cls)))

    def unstacked(self) -> list["Draw"]:
        return list(map(Draw, *(getattr(self, field.name) for field in fields(self))))


class Chain:
    """Each sweep has its own random stream, so the last draw is all of the chain's state."""

    def __init__(self, problem: Problem, seed: int, number: int, draws: list[Draw] | None) -> None:
        self._problem, self._seed, self._number = problem, seed, number
        self.draws = draws or [self._start()]

    def _start(self) -> Draw:
        """The first chain starts from the draft, and the others from a random state."""
        problem, random = self._problem, self._random(0)
        subjects, counts = problem.greedy_subjects, problem.expected_counts().round()
        if self._number > 1:
            subjects = random.integers(problem.topics // 4 + 1, size=problem.topics)
            counts = random.exponential(RATE_PRIOR * problem.shares, counts.shape)
        ratings = np.zeros((_MOODS, RATING_LEVELS + 1), dtype=np.int32)
        return Draw(subjects.astype(np.int16), counts.astype(np.int32), ratings, np.zeros(()))

    def sweep(self) -> None:
        last, random = self.draws[-1], self._random(len(self.draws))
        counts, ratings, of_clauses = self._draw_clauses(last, random)
        subjects = self._draw_subjects(last.subjects, random)
        of_links = self._problem.links[subjects[:, None] == subjects].sum() / 2
        self.draws.append(Draw(subjects, counts, ratings, np.asarray(of_clauses + of_links)))

    def _draw_clauses(
        self, last: Draw, random: np.random.Generator
    ) -> tuple[Integers, Integers, float]:
        from core.reviews._methods.clauses.sampler import kernels  # numba is slow to import

        problem = self._problem
        rates, priors = draw_parameters(problem, last, random)

        weights = np.empty(problem.cues.shape)
        kernels.weigh_stances(problem.cues, problem.candidates, problem.fits, rates, weights)
        moods = np.empty(len(problem.sizes), dtype=np.intp)
        log_likelihood = kernels.draw_moods(
            problem.sizes, weights, STANCE_BY_MOOD, priors, random.random(len(moods)), moods
        )
        of_clauses = np.repeat(STANCE_BY_MOOD[moods], problem.sizes, axis=0)
        weights[: len(of_clauses)] *= of_clauses
        counts, uniforms = np.zeros_like(last.counts), random.random((len(weights), 2))
        scratch = np.empty(problem.fits.shape[1] + 1)
        kernels.draw_clauses(
            weights, problem.candidates, problem.fits, rates, uniforms, scratch, counts
        )
        ratings, has_text = np.zeros_like(last.ratings), problem.sizes > 0
        np.add.at(ratings, (moods[has_text], problem.levels[has_text]), 1)
        return counts, ratings, log_likelihood

    def _draw_subjects(self, before: Integers, random: np.random.Generator) -> Integers:
        from core.reviews._methods.clauses.sampler import kernels

        problem, subjects = self._problem, before.copy()
        blocks, sizes = problem.blocks, np.bincount(before, minlength=problem.topics)
        warmth = len(self.draws) / WARM_UP_SWEEPS
        links = self._block_links if warmth >= 1 else self._block_links * warmth
        for uniforms in random.random((_PASSES_OVER_SUBJECTS, blocks.shape[0])):
            kernels.draw_subjects(
                blocks.indptr,
                blocks.indices,
                links,
                problem.log_factorials,
                uniforms,
                subjects,
                sizes,
                np.empty(problem.topics),
            )
        return subjects

    @cached_property
    def _block_links(self) -> Floats:
        """(blocks, topics): each block's links to the topics outside it."""
        blocks = self._problem.blocks
        return np.asarray((blocks @ self._problem.links) * (1 - dense(blocks)), dtype=np.float64)

    def _random(self, sweep: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, self._number, sweep])


def draw_parameters(
    problem: Problem, last: Draw, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each stance's rates of the topics, and each review's weights on the moods from its rating."""
    rates = _dirichlet(RATE_PRIOR * problem.shares + last.counts, random)
    mood_shares = _dirichlet(1.0 + last.ratings.sum(axis=1), random)
    by_level = _dirichlet(RATING_PRIOR + last.ratings[:, :-1], random)
    return rates, (np.c_[by_level, np.ones(_MOODS)].T * mood_shares)[problem.levels]


def _dirichlet(concentrations: Floats, random: np.random.Generator) -> Floats:
    gammas = random.standard_gamma(concentrations)
    return np.asarray(gammas / gammas.sum(axis=-1, keepdims=True))
