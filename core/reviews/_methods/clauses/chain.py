"""A collapsed Gibbs sampler for the mixture, and the estimate that its draws give."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import gammaln

from core._archive import require, saved
from core.reviews._data.arrays import (
    NOWHERE,
    Flags,
    Floats,
    Integers,
    Sparse,
    count_pairs,
    membership,
)
from core.reviews._methods.clauses.mixture import (
    FIRST_FINDING,
    LIFTS,
    MOODS,
    RATING_LEVELS,
    RATING_PRIOR,
    TONES,
    UNEXPLAINED,
    Mixture,
)
from core.reviews._methods.diagnosis import FEWEST_DRAWS

if TYPE_CHECKING:
    from core.reviews._methods.clauses.kernels import State

_PLACES = 600
_FIRST_FINDINGS = 400
_CACHE_LINE = 64  # bytes
_PROPOSALS, _PARTNERS = 30, 40  # of splits and merges in a sweep, and clauses to pair one with


@dataclass(frozen=True, eq=False)
class Problem:
    """What is observed. A listed phrase is one more clause, whose `cues` allow only its side."""

    vectors: Floats  # of length 1, or 0 for a clause that is to join no finding
    cues: Floats  # (clauses, FIRST_FINDING)
    review_of: Integers  # NOWHERE for a listed phrase, which says nothing of the mood
    levels: Integers  # each review's rating, from 0 up, or NOWHERE
    mixture: Mixture

    @cached_property
    def by_review(self) -> Sparse:
        """(reviews, clauses)"""
        return membership(self.review_of, len(self.levels)).T.tocsr()

    def without_vectors(self, is_hidden: Flags) -> "Problem":
        """These clauses join no finding. Their cues make up for that, so neither side gains."""
        cues = self.cues.copy()
        cues[is_hidden & self.vectors.any(axis=1), UNEXPLAINED:] /= self.mixture.unexplained
        return replace(self, vectors=self.vectors * ~is_hidden[:, None], cues=cues)


@dataclass(frozen=True, eq=False)
class ChainState:
    """A chain after one sweep."""

    places: Integers  # of the clauses
    sides: Integers  # of the places
    moods: Integers  # of the reviews

    def check(self, problem: Problem) -> None:
        require(self.places.shape == problem.review_of.shape, "sizes differ")
        require(self.moods.shape == problem.levels.shape and len(self.sides) == _PLACES, "sizes")
        require(0 <= self.places.min() <= self.places.max() < _PLACES, "no such place")
        require(set(self.sides.tolist()) <= {0, 1}, "no such side")

    @property
    def findings(self) -> Integers:
        """Each clause's, or NOWHERE."""
        return np.where(self.places >= FIRST_FINDING, self.places, NOWHERE)

    @property
    def coarse_places(self) -> Integers:
        """With a finding as the unexplained of its side, which is the column of its cue."""
        return np.where(
            self.places < UNEXPLAINED, self.places, UNEXPLAINED + self.sides[self.places]
        )

    def counted(self, problem: Problem) -> "State":
        from core.reviews._methods.clauses import kernels  # numba is slow to import

        places, sides = self.places.astype(np.int64), self.sides.astype(np.int64)
        sums = _aligned_zeros(_PLACES, problem.vectors.shape[1])
        state = kernels.State(places, np.zeros_like(sides), sides, sums, np.zeros(_PLACES))
        kernels.count_clauses(state, problem.vectors)
        return state


def _aligned_zeros(rows: int, columns: int) -> Floats:
    """Products take a third longer if their loads straddle two lines of the cache."""
    room = np.zeros(rows * columns + _CACHE_LINE, np.float32)
    first = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[first : first + rows * columns].reshape(rows, columns)


def start(problem: Problem, random: np.random.Generator) -> ChainState:
    """Random clauses, no two of them twins, are each a finding. The first sweep fills them."""
    # Moods that began at random would learn that ratings say nothing, and be slow to unlearn it.
    moods = np.r_[RATING_PRIOR.argmax(axis=0), MOODS.index("mixed")][problem.levels]
    places, sides = cues_given(problem, moods).argmax(axis=1), np.zeros(_PLACES, dtype=np.int8)
    sides[UNEXPLAINED + 1] = 1
    seeds: list[int] = []
    claims = np.flatnonzero((places >= UNEXPLAINED) & problem.vectors.any(axis=1))
    for clause in random.permutation(claims)[: 4 * _FIRST_FINDINGS]:
        likeness = problem.vectors[seeds] @ problem.vectors[clause]
        if len(seeds) < _FIRST_FINDINGS and likeness.max(initial=0) < problem.mixture.separation**2:
            sides[FIRST_FINDING + len(seeds)] = places[clause] - UNEXPLAINED
            places[clause] = FIRST_FINDING + len(seeds)
            seeds.append(clause)
    return ChainState(places.astype(np.int16), sides, moods.astype(np.int8))


def sweep(problem: Problem, last: ChainState, random: np.random.Generator) -> ChainState:
    """The moods, then each clause's place, then some splits and merges, then the sides."""
    from core.reviews._methods.clauses import kernels

    logs = sum(mood_factors(problem, last, random).values())
    moods = np.argmax(logs + random.gumbel(size=(len(problem.levels), len(MOODS))), axis=1)
    state, vectors, clauses = last.counted(problem), problem.vectors, len(problem.vectors)
    cues, mixture = cues_given(problem, moods), problem.mixture
    scratch = kernels.Buffers.of(_PLACES)
    kernels.draw_clauses(state, vectors, cues, mixture, random.random(clauses), scratch)

    # Pairs are chosen by their vectors alone, so a move and its reverse are as likely.
    drawn = random.integers(clauses, size=(_PROPOSALS, _PARTNERS))
    likeness = np.einsum("pd,pcd->pc", vectors[drawn[:, 0]], vectors[drawn[:, 1:]])
    pairs = np.column_stack([drawn[:, 0], drawn[range(_PROPOSALS), 1 + likeness.argmax(axis=1)]])
    uniforms = 1 - random.random((_PROPOSALS, state.sizes[FIRST_FINDING:].sum() + 1))
    order, (members, flags) = random.permutation(clauses), np.empty((2, clauses), dtype=np.int64)
    kernels.split_or_merge(state, vectors, mixture, pairs, order, uniforms, members, flags, scratch)
    kernels.change_sides(state, cues, mixture, random.random(_PLACES), np.zeros(_PLACES), scratch)
    return ChainState(
        state.places.astype(np.int16), state.sides.astype(np.int8), moods.astype("i1")
    )


def mood_factors(
    problem: Problem, last: ChainState, random: np.random.Generator
) -> dict[str, Floats]:
    """Each is (reviews, moods), in logs. The moods' shares and ratings are drawn on the way."""
    counts = np.zeros((len(MOODS), RATING_LEVELS + 1))
    np.add.at(counts, (last.moods, problem.levels), 1)
    shares = random.dirichlet(1 + counts.sum(axis=1))
    by_level = np.array([[*random.dirichlet(row), 1] for row in RATING_PRIOR + counts[:, :-1]])
    of_clauses = np.log(LIFTS).T.take(last.coarse_places, axis=0)
    return {
        "rating": np.log(by_level.T * shares)[problem.levels],
        "clauses": problem.by_review @ of_clauses,
    }


def cues_given(problem: Problem, moods: Integers) -> Floats:
    lifts = np.vstack([LIFTS[moods], np.ones(len(TONES))]).take(problem.review_of, axis=0)
    return np.asarray(problem.cues * lifts)


def log_joint(problem: Problem, draw: ChainState) -> float:
    """Of the clauses and their places, given the moods, and up to a constant."""
    mixture, state = problem.mixture, draw.counted(problem)
    cues = cues_given(problem, draw.moods)[np.arange(len(draw.places)), draw.coarse_places]
    found = FIRST_FINDING + np.flatnonzero(state.sizes[FIRST_FINDING:])
    sizes, totals = state.sizes[found], np.bincount(state.sides[found], state.sizes[found], 2)
    return float(
        np.log(cues).sum()
        + sum(map(mixture.evidence, np.sqrt(state.squares[found])))
        + (np.log(mixture.novelty) + gammaln(sizes) - sizes * mixture.evidence(1)).sum()
        + state.sizes[UNEXPLAINED:FIRST_FINDING] @ np.log(mixture.unexplained)
        + (totals * np.log(mixture.explained) - gammaln(totals + mixture.novelty)).sum()
    )


class Chain:
    """Each sweep has its own random stream, so the last draw is all of the chain's state."""

    def __init__(self, problem: Problem, seed: tuple[int, int], record: "Record | None") -> None:
        self._problem, self._seed = problem, seed
        if record is None:
            self.draws, self.trace = {0: start(problem, self._random(0))}, []
        else:
            states = map(ChainState, record.places, record.sides, record.moods)
            self.draws = dict(zip(record.sweeps.tolist(), states, strict=True))
            self.trace = list(map(tuple, record.trace))
            require(max(self.draws) == len(self.trace), "sizes differ")
            for draw in self.draws.values():
                draw.check(problem)

    def sweep(self) -> None:
        done, last = len(self.trace) + 1, self.draws[len(self.trace)]
        draw = sweep(self._problem, last, self._random(done))
        sizes = np.bincount(draw.places, minlength=_PLACES)[FIRST_FINDING:]
        moved, explained = (draw.places != last.places).sum(), sizes.sum() / len(draw.places)
        figures = (log_joint(self._problem, draw), (sizes > 2).sum(), moved, explained)
        # A new dict, as other threads may be reading the old one. They go by the trace's length.
        kept = {n: each for n, each in self.draws.items() if n == done - 1 or _is_kept(n, done)}
        self.draws = kept | {done: draw}
        self.trace.append(figures)

    def at(self, sweep: int) -> ChainState:
        """The last kept draw up to `sweep`."""
        draws = self.draws
        return draws[max(n for n in draws if n <= sweep)]

    def later_half(self, sweep: int) -> list[ChainState]:
        draws = self.draws.items()
        found = [draw for n, draw in draws if sweep / 2 < n <= sweep and _is_kept(n, sweep)]
        return found or [self.at(sweep)]

    def record(self, sweep: int) -> "Record":
        kept = {n: draw for n, draw in self.draws.items() if n <= sweep}
        parts = {
            f.name: np.stack([getattr(d, f.name) for d in kept.values()])
            for f in fields(ChainState)
        }
        return Record(np.array(list(kept)), trace=np.array(self.trace[: max(kept)], float), **parts)

    def _random(self, sweep: int) -> np.random.Generator:
        return np.random.default_rng([*self._seed, sweep])


def _is_kept(sweep: int, done: int) -> bool:
    """Fifty to a hundred of the later half, to estimate from, and fewer of the rest, to replay."""
    stride = 1 << (done // (4 * FEWEST_DRAWS)).bit_length()
    return sweep % (stride if 2 * sweep > done else 1 << (sweep // 8).bit_length()) == 0


@saved("FindingsChain")
@dataclass(frozen=True, eq=False)
class Record:
    """A chain's kept draws, stacked, and its figures for every sweep."""

    sweeps: Integers
    places: Integers
    sides: Integers
    moods: Integers
    trace: Floats


class Estimate(NamedTuple):
    chances: Sparse  # (clauses, findings)
    sides: Integers  # of the findings
    moods: Floats  # their shares


def estimate(reference: ChainState, draws: Sequence[ChainState]) -> Estimate:
    """The findings of one draw, with their clauses averaged over all the draws."""
    draws = [*(draw for draw in draws if draw is not reference), reference]
    kept = np.unique(reference.findings[reference.findings != NOWHERE])
    chances: Sparse = sum(membership(aligned(draw, reference), _PLACES) for draw in draws) / len(
        draws
    )
    chances, sides = chances[:, kept], reference.sides[kept]
    moods = 1 + np.bincount(np.concatenate([draw.moods for draw in draws]), minlength=len(MOODS))
    return Estimate(chances, sides, moods / moods.sum())


def overlaps(first: ChainState, second: ChainState) -> Floats:
    """(places, places): how many clauses are in the one place and then in the other."""
    return np.asarray(count_pairs(first.places, second.places, (_PLACES, _PLACES)).toarray())


def aligned(draw: ChainState, reference: ChainState) -> Integers:
    """Each clause's finding in `draw`, as the finding of `reference` that has most of it."""
    shared = overlaps(draw, reference)
    best = shared.argmax(axis=1)
    is_same = (best >= FIRST_FINDING) & (draw.sides == reference.sides[best])
    is_same[:FIRST_FINDING] = False
    return np.asarray(np.where(is_same, best, NOWHERE)[draw.places])
