"""Compiled beam search over a tree's titles in pre-order, for decoding and for training (4.3)."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Ids = NDArray[np.int32]
Numbers = NDArray[np.float64]
Choices = NDArray[np.int16]  # a candidate for each section; a beam has one such row a hypothesis

BEAM_WIDTH = 10


class Tables(NamedTuple):
    """Every feature of every choice. One more weight, the last, is for repeating a sibling."""

    parents: Ids
    next_siblings: Ids  # 0 after the last
    pinned: NDArray[np.bool_]
    sizes: Ids  # how many candidates each section has
    keys: Ids  # (sections, candidates), equal where titles are the same
    own: NDArray[np.float32]  # (sections, candidates, features)
    link_starts: Ids  # each section's first link, then the number of links
    relatives: Ids  # the section at the other end of each link
    links: NDArray[np.float32]  # (links, candidates, the relative's candidates, features)


@njit(nogil=True, cache=True)
def best_choices(tables: Tables, weights: Numbers) -> Choices:
    beam = np.zeros((1, len(tables.sizes)), dtype=np.int16)
    scores = np.zeros(1)
    for section in range(1, len(tables.sizes)):
        beam, scores = _advance(tables, weights, section, beam, scores)
    best: Choices = beam[0]
    return best


@njit(nogil=True, cache=True)
def learn_tree(tables: Tables, weights: Numbers, targets: Choices, start: int, end: int) -> None:
    """Figure 4-2 over sections `start:end`. Updates `weights` in place."""
    beam, scores = targets.reshape(1, -1), np.zeros(1)
    agreed = start  # before `agreed`, every hypothesis is the target
    for section in range(start, end):
        beam, scores = _advance(tables, weights, section, beam, scores)
        accepted = 1 if section == end - 1 else len(beam)  # a whole tree has to come first
        if not _holds(beam, accepted, targets, agreed, section + 1):
            for earlier in range(agreed, section + 1):
                _add_features(tables, earlier, targets, 1.0, weights)
                for row in range(len(beam)):
                    _add_features(tables, earlier, beam[row], -1.0 / len(beam), weights)
            beam, scores = targets.reshape(1, -1), np.zeros(1)
            agreed = section + 1


@njit(nogil=True, cache=True)
def _advance(
    tables: Tables, weights: Numbers, section: int, beam: Choices, scores: Numbers
) -> tuple[Choices, Numbers]:
    """Extend each hypothesis by each of the section's candidates, and keep the best."""
    size = tables.sizes[section]
    totals = np.empty(len(beam) * size)
    for row in range(len(beam)):
        for choice in range(size):
            gain = _score(tables, weights, section, choice, beam[row])
            totals[row * size + choice] = scores[row] + gain
    grown = np.empty((BEAM_WIDTH, beam.shape[1]), dtype=np.int16)
    grown_scores = np.empty(BEAM_WIDTH)
    kept = 0
    for _ in range(len(totals)):
        best = np.argmax(totals)
        for other in range(beam.shape[1]):
            grown[kept, other] = beam[best // size, other]
        grown[kept, section] = best % size
        grown_scores[kept] = totals[best]
        totals[best] = -np.inf
        if not _is_outdone(tables, section, grown, kept):
            kept += 1
        if kept == BEAM_WIDTH:
            break
    return grown[:kept], grown_scores[:kept]


@njit(nogil=True, cache=True, inline="always")
def _score(tables: Tables, weights: Numbers, section: int, choice: int, chosen: Choices) -> float:
    total = weights[-1] * _repeats_sibling(tables, section, choice, chosen)
    for feature in range(len(weights) - 1):
        total += weights[feature] * tables.own[section, choice, feature]
    for link in range(tables.link_starts[section], tables.link_starts[section + 1]):
        theirs = chosen[tables.relatives[link]]
        for feature in range(len(weights) - 1):
            total += weights[feature] * tables.links[link, choice, theirs, feature]
    return float(total)


@njit(nogil=True, cache=True, inline="always")
def _add_features(
    tables: Tables, section: int, chosen: Choices, step: float, weights: Numbers
) -> None:
    choice = chosen[section]
    weights[-1] += step * _repeats_sibling(tables, section, choice, chosen)
    for feature in range(len(weights) - 1):
        weights[feature] += step * tables.own[section, choice, feature]
    for link in range(tables.link_starts[section], tables.link_starts[section + 1]):
        theirs = chosen[tables.relatives[link]]
        for feature in range(len(weights) - 1):
            weights[feature] += step * tables.links[link, choice, theirs, feature]


@njit(nogil=True, cache=True, inline="always")
def _repeats_sibling(tables: Tables, section: int, choice: int, chosen: Choices) -> bool:
    sibling = 0 if tables.pinned[section] else tables.parents[section] + 1
    while sibling:
        settled = sibling < section or tables.pinned[sibling]
        if settled and tables.keys[sibling, chosen[sibling]] == tables.keys[section, choice]:
            break
        sibling = tables.next_siblings[sibling]
    return bool(sibling)


@njit(nogil=True, cache=True, inline="always")
def _is_outdone(tables: Tables, section: int, beam: Choices, row: int) -> bool:
    """Whether a better hypothesis has the same titles on and beside the way to the root.

    Without this, a long book's beam fills with variants of chapters that are long past.
    """
    alike = False
    for better in range(row):
        alike, ancestor = True, section
        while alike and ancestor > 0:
            alike = beam[better, ancestor] == beam[row, ancestor]
            for link in range(tables.link_starts[ancestor], tables.link_starts[ancestor + 1]):
                relative = tables.relatives[link]
                alike &= beam[better, relative] == beam[row, relative]
            ancestor = tables.parents[ancestor]
        if alike:
            break
    return alike


@njit(nogil=True, cache=True)
def _holds(beam: Choices, rows: int, targets: Choices, start: int, end: int) -> bool:
    for row in range(rows):
        section = start
        while section < end and beam[row, section] == targets[section]:
            section += 1
        if section == end:
            return True
    return False
