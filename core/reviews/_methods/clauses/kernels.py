"""The sampler's compiled loops. Each is given its random numbers, and allocates nothing."""

import math
from typing import NamedTuple

import numpy as np

from core.reviews._data.arrays import Floats, Integers
from core.reviews._methods.clauses.mixture import FIRST_FINDING, UNEXPLAINED, UNRELATED, Mixture
from core.reviews._methods.compiling import helper, kernel, summing_helper


class State(NamedTuple):
    """A clause's place is a row of the other arrays. Those from `FIRST_FINDING` on are findings."""

    places: Integers  # (clauses,)
    sizes: Integers
    sides: Integers  # 0 for praise and 1 for blame
    sums: Floats  # (places, dimensions), of its clauses' vectors
    squares: Floats  # the squared length of each sum


class Buffers(NamedTuple):
    """The kernels' scratch space."""

    # (4, places): the findings of no side, of praise, of blame and of both. So a row is a bit mask.
    findings: Integers
    counts: Integers  # how many each row has
    products: Floats  # of a vector with the sums of one row
    options: Integers  # the places that a clause may take
    weights: Floats  # theirs, and then those of a new finding of each side

    @classmethod
    def of(cls, places: int) -> "Buffers":
        findings, counts = np.zeros((4, places), np.uint32), np.zeros(4, np.int64)
        return cls(findings, counts, np.empty(places), np.arange(places), np.empty(places + 2))


@summing_helper
def _dot(first: Floats, row: int, second: Floats, other: int) -> float:
    total = first[row, 0] - first[row, 0]  # a zero of the same precision
    for column in range(first.shape[1]):
        total += first[row, column] * second[other, column]
    return float(total)


@summing_helper
def _multiply(vectors: Floats, row: int, sums: Floats, scratch: Buffers, sides: int) -> None:
    """Fills `products`. Four at a time take little longer than one, and any beyond are ignored."""
    places, products = scratch.findings[sides], scratch.products
    for at in range(0, scratch.counts[sides], 4):
        a, b, c, d = places[at], places[at + 1], places[at + 2], places[at + 3]
        with_a = with_b = with_c = with_d = np.float32(0)
        for column in range(vectors.shape[1]):
            value = vectors[row, column]
            with_a += value * sums[a, column]
            with_b += value * sums[b, column]
            with_c += value * sums[c, column]
            with_d += value * sums[d, column]
        products[at], products[at + 1] = with_a, with_b
        products[at + 2], products[at + 3] = with_c, with_d


@helper
def _gain(before: float, after: float, mixture: Mixture) -> float:
    """How much `Mixture.evidence` grows from one squared length to another."""
    half = mixture.dimension / 2
    first = math.sqrt(mixture.concentration**2 * before + half**2)
    second = math.sqrt(mixture.concentration**2 * max(after, 0.0) + half**2)
    return second - first - half * math.log((half + second) / (half + first))


@helper
def _evidence(square: float, size: int, mixture: Mixture) -> float:
    """The log likelihood of some clauses as one finding, over that as unexplained."""
    return _gain(0.0, square, mixture) - size * _gain(0.0, 1.0, mixture)


@helper
def _shift(state: State, vectors: Floats, clause: int, place: int, step: int) -> None:
    """Adds the clause to the place, or with a step of -1 takes it out."""
    state.sizes[place] += step
    if place >= FIRST_FINDING:
        sums, sign, is_empty = state.sums, np.float32(step), not state.sizes[place]
        for column in range(vectors.shape[1]):
            total = sums[place, column] + sign * vectors[clause, column]
            sums[place, column] = np.float32(0) if is_empty else total
        state.squares[place] = _dot(state.sums, place, state.sums, place)


@helper
def _move(state: State, vectors: Floats, clause: int, place: int) -> None:
    _shift(state, vectors, clause, state.places[clause], -1)
    _shift(state, vectors, clause, place, 1)
    state.places[clause] = place


@helper
def _list_findings(state: State, scratch: Buffers) -> None:
    counts = scratch.counts
    counts[1] = counts[2] = counts[3] = 0
    for place in range(FIRST_FINDING, len(state.sizes)):
        if state.sizes[place]:
            for sides in (1 + state.sides[place], 3):
                scratch.findings[sides, counts[sides]] = place
                counts[sides] += 1


@helper
def _has_twin(state: State, place: int, mixture: Mixture, scratch: Buffers) -> bool:
    """Among the findings as last listed."""
    if place < FIRST_FINDING or not state.sizes[place]:
        return False
    sides, limit = 1 + state.sides[place], mixture.separation**2 * state.squares[place]
    _multiply(state.sums, place, state.sums, scratch, sides)
    for at in range(scratch.counts[sides]):
        other, product = scratch.findings[sides, at], scratch.products[at]
        if product * abs(product) > limit * state.squares[other] and other != place:
            return True
    return False


@helper
def _are_distinct(state: State, one: int, other: int, mixture: Mixture, scratch: Buffers) -> bool:
    """Whether neither has a twin."""
    _list_findings(state, scratch)
    if _has_twin(state, one, mixture, scratch):
        return False
    return not _has_twin(state, other, mixture, scratch)


@helper
def _free_place(state: State) -> int:
    for place in range(FIRST_FINDING, len(state.sizes)):
        if not state.sizes[place]:
            return place
    return -1


@helper
def _choose(weights: Floats, count: int, uniform: float) -> int:
    total = 0.0
    for option in range(count):
        total += weights[option]
    remaining, last = uniform * total, 0
    for option in range(count):
        if weights[option] > 0:
            remaining, last = remaining - weights[option], option
            if remaining < 0:
                break
    return last


@kernel
def count_clauses(state: State, vectors: Floats) -> None:
    """Fills in the sizes, sums and squares, which must be zeros."""
    for clause, place in enumerate(state.places):
        state.sizes[place] += 1
        if place >= FIRST_FINDING:
            for column in range(vectors.shape[1]):
                state.sums[place, column] += vectors[clause, column]
    for place in range(FIRST_FINDING, len(state.sizes)):
        state.squares[place] = _dot(state.sums, place, state.sums, place)


@kernel
def draw_clauses(
    state: State,
    vectors: Floats,
    cues: Floats,
    mixture: Mixture,
    uniforms: Floats,
    scratch: Buffers,
) -> None:
    """Each clause's place, given the rest. A draw that would make twins is refused.

    `cues` are (clauses, FIRST_FINDING).
    """
    options, weights, alone = scratch.options, scratch.weights, _gain(0.0, 1.0, mixture)
    praising, blaming = 0, 0
    for place in range(FIRST_FINDING, len(state.sizes)):
        praising += state.sizes[place] * (1 - state.sides[place])
        blaming += state.sizes[place] * state.sides[place]
    _list_findings(state, scratch)
    for clause in range(len(vectors)):
        old = state.places[clause]
        old_side, square = state.sides[old], _dot(vectors, clause, vectors, clause)
        _shift(state, vectors, clause, old, -1)
        praising -= (old >= FIRST_FINDING) * (1 - old_side)
        blaming -= (old >= FIRST_FINDING) * old_side
        is_emptied = old >= FIRST_FINDING and not state.sizes[old]
        has_room = is_emptied or FIRST_FINDING + scratch.counts[3] < len(state.sizes)
        praise, blame = cues[clause, UNEXPLAINED], cues[clause, UNEXPLAINED + 1]
        units = (
            praise * (1 - mixture.unexplained[0]) / (praising + mixture.novelty),
            blame * (1 - mixture.unexplained[1]) / (blaming + mixture.novelty),
        )
        sides, count = ((praise > 0) + 2 * (blame > 0)) * (square > 0), FIRST_FINDING
        _multiply(vectors, clause, state.sums, scratch, sides)
        for at in range(scratch.counts[sides]):  # with no branch, as none could be foreseen
            place, product = scratch.findings[sides, at], scratch.products[at]
            options[count], weights[count] = place, product
            count += product * abs(product) > UNRELATED**2 * state.squares[place]
        for option in range(FIRST_FINDING, count):
            place = options[option]
            before = state.squares[place]
            gain = _gain(before, before + 2 * weights[option] + square, mixture) - alone
            weights[option] = units[state.sides[place]] * state.sizes[place] * math.exp(gain)
        for place in range(FIRST_FINDING):
            weights[place] = cues[clause, place]
        for side in range(2):
            weights[UNEXPLAINED + side] *= mixture.unexplained[side]
            weights[count + side] = units[side] * mixture.novelty * has_room * square
        option = _choose(weights, count + 2, uniforms[clause])
        new = options[option] if option < count else _free_place(state)
        if option >= count:
            state.sides[new] = option - count
        _shift(state, vectors, clause, new, 1)
        state.places[clause] = new
        if new != old or state.sides[new] != old_side:
            if is_emptied or option >= count:
                _list_findings(state, scratch)
            if _has_twin(state, new, mixture, scratch) or _has_twin(state, old, mixture, scratch):
                _move(state, vectors, clause, old)
                state.sides[old], new = old_side, old
                if is_emptied or option >= count:
                    _list_findings(state, scratch)
        praising += (new >= FIRST_FINDING) * (1 - state.sides[new])
        blaming += (new >= FIRST_FINDING) * state.sides[new]


@kernel
def split_or_merge(
    state: State,
    vectors: Floats,
    mixture: Mixture,
    pairs: Integers,
    order: Integers,
    uniforms: Floats,
    members: Integers,
    was_second: Integers,
    scratch: Buffers,
) -> None:
    """For each pair of clauses, proposes to split their finding between them, or to merge theirs.

    The split allocates the other clauses one by one, in `order` (Dahl's sequential allocation).
    `uniforms` has a row for each pair. `members` and `was_second` are scratch space.
    """
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        first, second = state.places[one], state.places[other]
        if min(first, second) < FIRST_FINDING or state.sides[first] != state.sides[second]:
            continue
        is_split = first == second
        if is_split:
            second = _free_place(state)
        if one == other or second < 0:
            continue
        state.sides[second], count = state.sides[first], 0
        for clause in order:
            place = state.places[clause]
            if (place == first) | (place == second) and (clause != one) & (clause != other):
                members[count], was_second[count] = clause, place == second
                _shift(state, vectors, clause, place, -1)
                count += 1
        _move(state, vectors, other, second)

        proposal = 0.0
        for member in range(count):
            clause = members[member]
            odds = _joining(state, vectors, clause, second, mixture)
            odds -= _joining(state, vectors, clause, first, mixture)
            is_second = was_second[member] == 1
            if is_split:
                is_second = uniforms[pair, member + 1] * (1 + math.exp(-odds)) < 1
            proposal -= math.log1p(math.exp(-odds if is_second else odds))
            state.places[clause] = second if is_second else first
            _shift(state, vectors, clause, state.places[clause], 1)

        sizes = state.sizes[first], state.sizes[second]
        square = state.squares[first] + state.squares[second]
        square += 2 * _dot(state.sums, first, state.sums, second)
        apart = math.log(mixture.novelty) + math.lgamma(sizes[0]) + math.lgamma(sizes[1])
        apart += _evidence(state.squares[first], sizes[0], mixture)
        apart += _evidence(state.squares[second], sizes[1], mixture)
        together = math.lgamma(count + 2) + _evidence(square, count + 2, mixture)
        for_split, chance = apart - together - proposal, math.log(uniforms[pair, 0])
        if is_split:
            if chance < for_split and _are_distinct(state, first, second, mixture, scratch):
                continue
        elif chance >= -for_split:
            continue
        _move(state, vectors, other, first)
        for member in range(count):
            if state.places[members[member]] == second:
                _move(state, vectors, members[member], first)
        if not is_split and not _are_distinct(state, first, second, mixture, scratch):
            _move(state, vectors, other, second)
            for member in range(count):
                if was_second[member]:
                    _move(state, vectors, members[member], second)


@kernel
def change_sides(
    state: State, cues: Floats, mixture: Mixture, uniforms: Floats, gains: Floats, scratch: Buffers
) -> None:
    """Proposes to move each finding to the other side, where no clause of it could go alone.

    They are taken in the order of their first clauses. `gains` are zeros, one for each place.
    """
    found = blaming = 0
    for clause, place in enumerate(state.places):
        if place >= FIRST_FINDING:
            side = state.sides[place]
            ratio = cues[clause, UNEXPLAINED + 1 - side] / cues[clause, UNEXPLAINED + side]
            ratio *= (1 - mixture.unexplained[1 - side]) / (1 - mixture.unexplained[side])
            gains[place] += math.log(ratio) if ratio else -math.inf
            found, blaming = found + 1, blaming + side
    for place in state.places:
        if place < FIRST_FINDING or gains[place] == -math.inf:
            continue
        side, size, gain = state.sides[place], state.sizes[place], gains[place]
        gains[place], after = -math.inf, blaming + (1 - 2 * side) * size
        for count, sign in ((blaming, 1), (found - blaming, 1), (after, -1), (found - after, -1)):
            gain += sign * math.lgamma(count + mixture.novelty)
        state.sides[place] = 1 - side
        # Barker's rule, as a move that is always accepted would only swing to and fro.
        is_drawn = uniforms[place] * (1 + math.exp(-gain)) < 1
        if is_drawn and _are_distinct(state, place, place, mixture, scratch):
            blaming = after
        else:
            state.sides[place] = side


@helper
def _joining(state: State, vectors: Floats, clause: int, place: int, mixture: Mixture) -> float:
    """The log weight of the place, up to a constant."""
    before = state.squares[place]
    after = before + 2 * _dot(state.sums, place, vectors, clause)
    after += _dot(vectors, clause, vectors, clause)
    return math.log(state.sizes[place]) + _gain(before, after, mixture)
