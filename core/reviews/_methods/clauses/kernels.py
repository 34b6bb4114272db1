"""The sampler's compiled loops. Each is given its random numbers, and allocates nothing."""

import math
from typing import NamedTuple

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


@summing_helper
def _dot(first: Floats, row: int, second: Floats, other: int) -> float:
    total = first[row, 0] - first[row, 0]  # a zero of the same precision
    for column in range(first.shape[1]):
        total += first[row, column] * second[other, column]
    return float(total)


@helper
def _mean_over_centres(square: float, mixture: Mixture) -> float:
    """As `Mixture.evidence`, of the squared length."""
    half = mixture.dimension / 2
    whole = math.sqrt(mixture.concentration**2 * max(square, 0.0) + half**2)
    return whole - half - half * math.log((half + whole) / (2 * half))


@helper
def _evidence(square: float, size: int, mixture: Mixture) -> float:
    """The log likelihood of some clauses as one finding, over that as unexplained."""
    return _mean_over_centres(square, mixture) - size * _mean_over_centres(1.0, mixture)


@helper
def _shift(state: State, vectors: Floats, clause: int, place: int, step: int) -> None:
    """Adds the clause to the place, or with a step of -1 takes it out."""
    state.sizes[place] += step
    if place >= FIRST_FINDING:
        for column in range(vectors.shape[1]):
            total = state.sums[place, column] + step * vectors[clause, column]
            state.sums[place, column] = total if state.sizes[place] else 0
        state.squares[place] = _dot(state.sums, place, state.sums, place)


@helper
def _move(state: State, vectors: Floats, clause: int, place: int) -> None:
    _shift(state, vectors, clause, state.places[clause], -1)
    _shift(state, vectors, clause, place, 1)
    state.places[clause] = place


@helper
def _has_twin(state: State, place: int, mixture: Mixture) -> bool:
    if place < FIRST_FINDING or not state.sizes[place]:
        return False
    for other in range(FIRST_FINDING, len(state.sizes)):
        if state.sizes[other] and other != place and state.sides[other] == state.sides[place]:
            limit = mixture.separation * math.sqrt(state.squares[place] * state.squares[other])
            if _dot(state.sums, place, state.sums, other) > limit:
                return True
    return False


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


@helper
def _list_options(state: State, options: Integers) -> int:
    """Fills `options` with the places that are in use, and gives their number."""
    count = 0
    for place in range(len(state.sizes)):
        if place < FIRST_FINDING or state.sizes[place]:
            options[count] = place
            count += 1
    return count


@kernel
def draw_clauses(
    state: State,
    vectors: Floats,
    cues: Floats,
    mixture: Mixture,
    uniforms: Floats,
    weights: Floats,
    options: Integers,
) -> None:
    """Each clause's place, given the rest. A draw that would make twins is refused.

    `cues` are (clauses, FIRST_FINDING). `weights` and `options` are scratch space, with room for
    the places and for a new finding of each side.
    """
    praising, blaming, count = 0, 0, _list_options(state, options)
    alone = _mean_over_centres(1.0, mixture)
    for place in range(FIRST_FINDING, len(state.sizes)):
        praising += state.sizes[place] * (1 - state.sides[place])
        blaming += state.sizes[place] * state.sides[place]
    for clause in range(len(vectors)):
        old = state.places[clause]
        old_side, square = state.sides[old], _dot(vectors, clause, vectors, clause)
        _shift(state, vectors, clause, old, -1)
        praising -= (old >= FIRST_FINDING) * (1 - old_side)
        blaming -= (old >= FIRST_FINDING) * old_side
        is_emptied = old >= FIRST_FINDING and not state.sizes[old]
        has_room = is_emptied or count < len(state.sizes)
        for place in range(UNEXPLAINED):
            weights[place] = cues[clause, place]
        for option in range(FIRST_FINDING, count):
            weights[option] = 0.0
        for side in range(2):
            cue, found = cues[clause, UNEXPLAINED + side], blaming if side else praising
            unit = cue * (1 - mixture.unexplained[side]) / (found + mixture.novelty)
            weights[UNEXPLAINED + side] = cue * mixture.unexplained[side]
            weights[count + side] = unit * mixture.novelty * has_room * square
            for option in range(FIRST_FINDING, count if unit and square else 0):
                place = options[option]
                if state.sides[place] != side or not state.sizes[place]:
                    continue
                product, before = _dot(state.sums, place, vectors, clause), state.squares[place]
                if product < UNRELATED * math.sqrt(before):
                    continue
                gain = _mean_over_centres(before + 2 * product + square, mixture)
                gain -= _mean_over_centres(before, mixture) + alone
                weights[option] = unit * state.sizes[place] * math.exp(gain)
        option = _choose(weights, count + 2, uniforms[clause])
        new = options[option] if option < count else _free_place(state)
        if option >= count:
            state.sides[new] = option - count
        _shift(state, vectors, clause, new, 1)
        state.places[clause] = new
        has_moved = new != old or state.sides[new] != old_side
        if has_moved and (_has_twin(state, new, mixture) or _has_twin(state, old, mixture)):
            _move(state, vectors, clause, old)
            state.sides[old], new = old_side, old
        if is_emptied or option >= count:
            count = _list_options(state, options)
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
            are_twins = _has_twin(state, first, mixture) or _has_twin(state, second, mixture)
            if chance < for_split and not are_twins:
                continue
        elif chance >= -for_split:
            continue
        _move(state, vectors, other, first)
        for member in range(count):
            if state.places[members[member]] == second:
                _move(state, vectors, members[member], first)
        if not is_split and _has_twin(state, first, mixture):
            _move(state, vectors, other, second)
            for member in range(count):
                if was_second[member]:
                    _move(state, vectors, members[member], second)


@kernel
def change_sides(
    state: State, cues: Floats, mixture: Mixture, uniforms: Floats, gains: Floats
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
        if uniforms[place] * (1 + math.exp(-gain)) < 1 and not _has_twin(state, place, mixture):
            blaming = after
        else:
            state.sides[place] = side


@helper
def _joining(state: State, vectors: Floats, clause: int, place: int, mixture: Mixture) -> float:
    before = state.squares[place]
    after = before + 2 * _dot(state.sums, place, vectors, clause)
    after += _dot(vectors, clause, vectors, clause)
    gain = _evidence(after, 1, mixture) - _evidence(before, 0, mixture)
    return math.log(state.sizes[place]) + gain
