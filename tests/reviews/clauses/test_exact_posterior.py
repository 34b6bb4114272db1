"""On six clauses, the sampler's frequencies are those of the exact posterior.

The enumeration shares no formula with the sampler. It seats the clauses one at a time, with each
Dirichlet as a Pólya urn, and it integrates Amos's bound numerically.
"""

import itertools
import math
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import softmax

from core.reviews._methods.clauses import chain, kernels
from core.reviews._methods.clauses.chain import ChainState, Problem
from core.reviews._methods.clauses.matcher import DIMENSIONS
from core.reviews._methods.clauses.mixture import RATING_PRIOR, TONE_BY_MOOD, Findings, Mixture
from core.reviews._methods.clauses.watching import clause_factors

# A state is the reviews' moods and the clauses' seats. A seat is a kind, which is a column of the
# cues, and the first clause of its finding, or None.
PRAISE, BLAME = 3, 4
TONE_OF_KIND = [0, 1, 2, 1, 2]

DIRECTIONS = np.array(
    [[5, 1, 1, 1], [5, 2, 0, 3], [1, 5, 1, 1], [2, 5, 3, 0], [1, 1, 5, 2], [1, 2, 1, 5]], "f4"
)
CUES = np.array(
    [
        [0.0, 0.0, 0.0, 0.0, 1.0],
        [0.0, 0.0, 0.2, 0.0, 0.8],
        [0.0, 0.0, 0.0, 0.5, 0.5],
        [0.0, 0.2, 0.0, 0.8, 0.0],
        [0.1, 0.0, 0.0, 0.3, 0.6],
        [0.0, 0.0, 0.0, 0.0, 1.0],
    ]
)
IDLE = Problem(
    vectors=DIRECTIONS / np.linalg.norm(DIRECTIONS, axis=1, keepdims=True),
    cues=CUES,
    review_of=np.array([0, 0, 0, 1, 1, -1]),  # the last is a listed con
    levels=np.array([0, -1]),  # one star, and no rating
    mixture=Mixture(
        concentration=9.0, dimension=5.0, novelty=1.5, separation=1.0, unexplained=(0.15, 0.35)
    ),
)
BITING = replace(IDLE, mixture=IDLE.mixture._replace(separation=0.68))
PROBLEMS = {"idle": IDLE, "biting": BITING}
MOODS = (2, 1)  # where they are held fixed
ALL_MOODS = tuple(itertools.product(range(3), repeat=2))
BATCHES, MOST_STANDARD_ERRORS = 40, 4.5

both_constraints = pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)


def lift(mood, kind):
    return TONE_BY_MOOD[mood, TONE_OF_KIND[kind]] / TONE_BY_MOOD[:, TONE_OF_KIND[kind]].mean()


@cache
def mean_over_centres(length, mixture):
    """The log of this has the slope I(d/2, t) / I(d/2 - 1, t), for which the bound stands."""
    half, end = mixture.dimension / 2, mixture.concentration * length
    return math.exp(quad(lambda t: t / (half + math.hypot(t, half)), 0, end)[0])


def seatings(cues, seats=()):
    if len(seats) == len(cues):
        yield seats
        return
    for kind in np.flatnonzero(cues[len(seats)]).tolist():
        firsts = {None, len(seats), *(first for other, first in seats if other == kind)}
        for first in firsts if kind >= PRAISE else [None]:
            yield from seatings(cues, (*seats, (kind, first)))


@cache
def chance_of_seats(seats, problem):
    mixture, chance, at_table, on_side, sums = problem.mixture, 1.0, Counter(), Counter(), {}
    for clause, seat in enumerate(seats):
        kind, first = seat
        chance *= problem.cues[clause, kind]
        if first is None:
            chance *= mixture.unexplained[kind - PRAISE] if kind >= PRAISE else 1
            continue
        chance *= 1 - mixture.unexplained[kind - PRAISE]
        chance *= (at_table[seat] or mixture.novelty) / (on_side[kind] + mixture.novelty)
        chance /= mean_over_centres(1.0, mixture)  # a density, against the uniform one
        at_table[seat] += 1
        on_side[kind] += 1
        sums[seat] = sums.get(seat, 0) + problem.vectors[clause].astype(float)
    lengths = {seat: math.hypot(*total) for seat, total in sums.items()}
    for one, other in itertools.combinations(sums, 2):
        cosine = sums[one] @ sums[other] / (lengths[one] * lengths[other])
        if one[0] == other[0] and cosine > mixture.separation:
            return 0.0
    return chance * math.prod(mean_over_centres(length, mixture) for length in lengths.values())


@cache
def chance_of_moods(moods, kinds):
    chance, levels = 1.0, IDLE.levels.tolist()
    for review, (mood, level) in enumerate(zip(moods, levels, strict=True)):
        chance *= (1 + moods[:review].count(mood)) / (3 + review)
        if level >= 0:  # only one review has a rating, so its urn is as it began
            chance *= RATING_PRIOR[mood, level] / RATING_PRIOR[mood].sum()
    owned = zip(IDLE.review_of, kinds, strict=True)
    return chance * math.prod(lift(moods[review], kind) for review, kind in owned if review >= 0)


def chance_of(state, problem):
    moods, seats = state
    return chance_of_seats(seats, problem) * chance_of_moods(moods, tuple(k for k, _ in seats))


def posterior(problem, moods):
    states = itertools.product(moods, seatings(problem.cues))
    return {state: chance for state in states if (chance := chance_of(state, problem))}


def state_of(places, sides, moods):
    places = places.tolist()
    seats = (
        (place, None) if place <= BLAME else (PRAISE + int(sides[place]), places.index(place))
        for place in places
    )
    return tuple(map(int, moods)), tuple(seats)


def as_draw(state):
    moods, seats = state
    places, sides = [], np.zeros(chain._PLACES, dtype=np.int8)
    sides[BLAME] = 1
    for kind, first in seats:
        places.append(kind if first is None else BLAME + 1 + first)
        sides[places[-1]] = kind == BLAME
    return ChainState(np.array(places, dtype=np.int16), sides, np.array(moods, dtype=np.int8))


@cache
def features(state):
    """The moods, each clause's kind, the pairs that share a finding, and how many there are."""
    moods, seats = state
    findings = len({first for _, first in seats} - {None})
    return np.array(
        [
            *(mood == each for mood in moods for each in range(3)),
            *(kind == each for kind, _ in seats for each in range(5)),
            *(first is None for _, first in seats),
            *(a == b and a[1] is not None for a, b in itertools.combinations(seats, 2)),
            *(findings == count for count in range(7)),
        ]
    )


def worst_error(exact, states):
    """In standard errors, which are those of the means of long batches."""
    means = np.average(list(map(features, exact)), axis=0, weights=list(exact.values()))
    batches = np.reshape(list(map(features, states)), (BATCHES, -1, len(means))).mean(axis=1)
    error = batches.std(axis=0, ddof=1) / math.sqrt(BATCHES) + 1 / len(states)
    return np.max(np.abs(batches.mean(axis=0) - means) / error)


def assert_follows(exact, states):
    assert set(states) <= exact.keys()
    assert worst_error(exact, states) < MOST_STANDARD_ERRORS


def visit(problem, draws=False, splits=False, always_accept=False):
    """The kernels alone, with the moods fixed, and with room for no more findings than clauses."""
    random, vectors, room = np.random.default_rng(0), problem.vectors, BLAME + 1 + 6
    start = as_draw((MOODS, [(BLAME, 0) if cues[BLAME] else (PRAISE, 3) for cues in problem.cues]))
    places, *of_places = start.counted(problem)
    state = kernels.State(places, *(part[:room] for part in of_places))
    cues, scratch = chain.cues_given(problem, start.moods), kernels.Buffers.of(room)
    states, members = [], np.empty((2, 6), dtype=np.int64)
    for _ in range(12_000):
        if draws:
            kernels.draw_clauses(state, vectors, cues, problem.mixture, random.random(6), scratch)
        if splits:
            pairs, uniforms = random.integers(6, size=(6, 2)), 1 - random.random((6, 7))
            uniforms[:, 0] *= 1e-30 if always_accept else 1
            order = random.permutation(6)
            kernels.split_or_merge(
                state, vectors, problem.mixture, pairs, order, uniforms, *members, scratch
            )
        states.append(state_of(state.places, state.sides, MOODS))
    return states


def partitions(problem):
    """Splits and merges change no clause's kind, so alone they are tried on six complaints."""
    problem = replace(problem, cues=np.eye(5)[[BLAME] * 6])
    exact = posterior(problem, [MOODS])
    return problem, {s: p for s, p in exact.items() if (BLAME, None) not in s[1]}


def sweeps(problem, count):
    random = np.random.default_rng(0)
    draw, states = chain.start(problem, random), []
    for _ in range(count):
        draw = chain.sweep(problem, draw, random)
        states.append(state_of(draw.places, draw.sides, draw.moods))
    return states


def test_the_constraint_rules_out_nothing_in_one_problem_and_much_in_the_other():
    (_, idle), (_, biting) = partitions(IDLE), partitions(BITING)
    assert len(idle) == 203  # Bell's number
    assert 0.1 < sum(biting.values()) / sum(idle.values()) < 0.8


@both_constraints
@pytest.mark.parametrize("splits", [False, True], ids=["alone", "with splits and merges"])
def test_the_clauses_draws_follow_the_posterior(problem, splits):
    assert_follows(posterior(problem, [MOODS]), visit(problem, draws=True, splits=splits))


@both_constraints
def test_splits_and_merges_alone_follow_the_posterior(problem):
    problem, exact = partitions(problem)
    assert_follows(exact, visit(problem, splits=True))


def test_changes_of_side_alone_follow_the_posterior():
    random, tables = np.random.default_rng(0), (0, 1, 2, 2, 4, 1)
    problem = replace(IDLE, cues=np.c_[np.zeros((6, 3)), random.uniform(0.2, 1, (6, 2))])
    states = (
        (MOODS, tuple((kinds[first], first) for first in tables))
        for kinds in itertools.product((PRAISE, BLAME), repeat=5)
    )
    exact = {state: chance for state in states if (chance := chance_of(state, problem))}
    start = as_draw(next(iter(exact)))
    state, cues, visited = start.counted(problem), chain.cues_given(problem, start.moods), []
    scratch = kernels.Buffers.of(len(state.sizes))
    for _ in range(6000):
        kernels.change_sides(state, cues, problem.mixture, random.random(11), np.zeros(11), scratch)
        visited.append(state_of(state.places, state.sides, MOODS))
    assert_follows(exact, visited)


def test_whole_sweeps_follow_the_posterior_of_findings_and_moods():
    assert_follows(posterior(BITING, ALL_MOODS), sweeps(BITING, 2000))


@pytest.mark.parametrize(
    "slip", [{"novelty": 2.0}, {"concentration": 7.0}, {"separation": 0.75}], ids=str
)
def test_the_proof_fails_for_kernels_that_sample_a_nearby_model(slip):
    wrong = replace(BITING, mixture=BITING.mixture._replace(**slip))
    assert worst_error(posterior(BITING, [MOODS]), visit(wrong, draws=True)) > MOST_STANDARD_ERRORS
    splits = visit(partitions(wrong)[0], splits=True)
    assert worst_error(partitions(BITING)[1], splits) > MOST_STANDARD_ERRORS


def test_the_proof_fails_if_every_split_and_merge_is_accepted():
    states = visit(IDLE, draws=True, splits=True, always_accept=True)
    assert worst_error(posterior(IDLE, [MOODS]), states) > MOST_STANDARD_ERRORS


def test_the_proof_fails_if_the_clauses_ignore_their_reviews_mood(monkeypatch):
    monkeypatch.setattr(chain, "cues_given", lambda problem, moods: problem.cues)
    assert worst_error(posterior(BITING, ALL_MOODS), sweeps(BITING, 800)) > MOST_STANDARD_ERRORS


def some_states():
    states = sorted(posterior(IDLE, [MOODS]), key=str)
    return states[:: len(states) // 60]


def test_the_log_joint_is_the_posteriors_but_for_a_constant():
    gaps = [chain.log_joint(IDLE, as_draw(s)) - math.log(chance_of(s, IDLE)) for s in some_states()]
    assert np.ptp(gaps) < 1e-4


def test_the_factors_shown_for_a_clause_give_its_exact_conditional():
    for state, clause in zip(some_states(), itertools.cycle(range(6))):
        draw = as_draw(state)
        places, sides, factors = clause_factors(IDLE, draw, clause)
        options = []
        for place, side in zip(places, sides, strict=True):
            draw.places[clause], draw.sides[place] = place, side
            options.append(state_of(draw.places, draw.sides, draw.moods))
        exact = np.array([chance_of(option, IDLE) for option in options])
        np.testing.assert_allclose(softmax(sum(factors.values())), exact / exact.sum(), atol=1e-5)


def test_reading_a_review_sums_out_its_mood_as_enumeration_does():
    random, mixture = np.random.default_rng(0), IDLE.mixture
    vectors = np.pad(IDLE.vectors, ((0, 0), (0, DIMENSIONS - 4)))
    centres, sides, odds = 0.7 * vectors[3:], np.array([1, 0, 1]), np.array([0.5, 2, 1])
    cues, moods = random.dirichlet(np.ones(5), 3), np.array([0.5, 0.2, 0.3])
    found = Findings(centres, sides, odds, moods, mixture).posterior(vectors[:3], cues, [3])

    kinds = np.r_[range(5), PRAISE + sides]  # of the options: five places, and then the findings
    weights = np.r_[np.ones(5), odds]
    priors = weights / np.bincount(kinds, weights)[kinds]
    beside = mixture.context * np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    read = (np.eye(3) + beside) @ vectors[:3]
    read /= np.linalg.norm(read, axis=1, keepdims=True)
    densities = np.exp(mixture.concentration * read @ centres.T)
    densities = np.c_[np.ones((3, 5)), densities / mean_over_centres(1.0, mixture)]
    exact = np.zeros((3, 8))
    for mood, *options in itertools.product(range(3), *[range(8)] * 3):
        exact[range(3), options] += moods[mood] * math.prod(
            cues[clause, kinds[n]] * lift(mood, kinds[n]) * priors[n] * densities[clause, n]
            for clause, n in enumerate(options)
        )
    exact /= exact.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(found.findings, exact[:, 5:], atol=1e-5)
    np.testing.assert_allclose(found.places, exact @ np.eye(5)[kinds], atol=1e-5)
