"""The global step (4.3): one title for each section, chosen over the whole tree.

Each section offers `Candidate`s, and a `GlobalScorer` gives the features that tie them together. A
`Lattice` lays those out as arrays for the compiled beam search, which visits sections in pre-order.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numba import njit
from numpy.typing import NDArray

from core.text.english import STOP_WORDS
from core.text.tokens import stem, words
from core.toc._document.analysis import Ids, Section

Features = Mapping[str, NDArray[Any]]
Relation = Literal["parent", "previous sibling", "earlier sibling"]

# The search itself supplies these two features, over all siblings however many there are.
REPEATS_PARENT = "same title as the parent"
REPEATS_SIBLING = "same title as a sibling"

# These make the contributions add up to the score, and are no features of the title itself.
LOCAL_SCORE = "local score"
AVERAGE_CANDIDATE = "the section's average candidate"
LACKING = "features that only other candidates have"

Numbers = NDArray[np.float64]
Choices = NDArray[np.int16]  # a candidate for each section; a beam has one such row a hypothesis

BEAM_WIDTH = 10

_Columns = Callable[[Features, tuple[int, ...]], NDArray[Any]]


class Reason(NamedTuple):
    """What one feature added to a score."""

    feature: str
    value: float
    contribution: float


@dataclass(frozen=True, eq=False)
class Candidate:
    """A title and its local score. `explain` is called only when someone asks why.

    A method may subclass this to carry what its global features need. A title that the user pinned,
    and the stand-in for a section with no candidates, are always plain `Candidate`s.
    """

    text: str
    score: float = 0.0
    explain: Callable[[], Sequence[Reason]] = tuple
    origin: str = field(default="", kw_only=True)  # who proposed it, if Gistbench did not


class Advert(Candidate):
    """The title that marks a sponsor's message, which no written title replaces."""


class GlobalScorer(Protocol):
    """A linear model over named features. A feature that `weights` lacks counts for nothing."""

    @property
    def weights(self) -> Mapping[str, float]: ...

    @property
    def choices(self) -> int:
        """How many of each section's best candidates the search considers."""

    @property
    def reach(self) -> int:
        """How many of the nearest earlier siblings `link` is asked about."""

    def own(self, section: int, candidates: Sequence[Candidate]) -> Features:
        """Features of each candidate alone, of shape (candidates,). Not asked of pinned titles."""

    def link(
        self, relation: Relation, candidates: Sequence[Candidate], others: Sequence[Candidate]
    ) -> Features:
        """Features of each candidate beside each of its relative's: (candidates, others)."""


# The compiled beam search, for decoding and for training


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
        if not _is_dominated(tables, section, grown, kept):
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
def _is_dominated(tables: Tables, section: int, beam: Choices, row: int) -> bool:
    """Whether a better hypothesis has the same titles for the ancestors and their relatives.

    Without this, a long book's beam fills with hypotheses that differ only in finished chapters.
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


# From named features to the search and back


def title_key(title: str) -> str:
    """Titles with the same key count as repeats: "Hash tables" and "hash table"."""
    return " ".join(map(stem, words(title))) or title


@lru_cache(maxsize=2**12)
def subject_of(title: str) -> frozenset[str]:
    """The stems that carry a title's meaning."""
    return frozenset([stem(word) for word in words(title) if word not in STOP_WORDS] or [title])


class Lattice:
    def __init__(
        self,
        sections: Sequence[Section],
        candidates: Sequence[Sequence[Candidate]],
        scorer: GlobalScorer,
        pinned: Mapping[int, Candidate] | None = None,
    ) -> None:
        self.sections, self.scorer, self._pinned = sections, scorer, pinned or {}
        self.candidates = [
            [self._pinned[index]] if index in self._pinned else found[: scorer.choices]
            for index, found in enumerate(candidates)
        ]
        self._keys = [[title_key(option.text) for option in found] for found in self.candidates]
        # A link is scored when its later end is reached. If that end is pinned it is known all
        # along, so the link moves to the earlier end, where it can steer the choice.
        self._ties: dict[int, list[tuple[Relation, int, int]]] = defaultdict(list)
        for relation, later, earlier in _relations(sections, scorer.reach):
            owner = earlier if later in self._pinned else later
            if owner not in self._pinned and self.candidates[later] and self.candidates[earlier]:
                self._ties[owner].append((relation, later, earlier))

    def search(self) -> list[int]:
        """The place of each section's title among its candidates."""
        weights = self.scorer.weights

        def weigh(features: Features, shape: tuple[int, ...]) -> NDArray[Any]:
            terms = (weights.get(name, 0.0) * values for name, values in features.items())
            return sum(terms, np.zeros(shape))[..., None]

        both = np.array([1.0, weights.get(REPEATS_SIBLING, 0.0)])
        return [int(choice) for choice in best_choices(self.tables(weigh, 1), both)]

    def explain(self, section: int, choice: int, chosen: Sequence[int]) -> list[Reason]:
        """The global features of one candidate, with all other titles as `chosen`."""
        values: dict[str, float] = defaultdict(float)
        for name, column in self.own(section).items():
            values[name] += float(column[choice])
        for relative, features in self.links(section):
            for name, matrix in features.items():
                values[name] += float(matrix[choice, chosen[relative]])
        values[REPEATS_SIBLING] = any(
            self._keys[sibling][chosen[sibling]] == self._keys[section][choice]
            for sibling in self.sections[self.sections[section].parent].children
            if sibling < section or (sibling in self._pinned and sibling != section)
        )
        return [
            Reason(name, float(value), self.scorer.weights.get(name, 0.0) * value)
            for name, value in values.items()
            if value
        ]

    def own(self, section: int) -> Features:
        if section in self._pinned or not self.candidates[section]:
            return {}
        return self.scorer.own(section, self.candidates[section])

    def links(self, section: int) -> Iterator[tuple[int, Features]]:
        """Each relative that bears on the choice, and the features of (own, their) candidates."""
        for relation, later, earlier in self._ties[section]:
            pair = self.candidates[later], self.candidates[earlier]
            features = dict(self.scorer.link(relation, *pair))
            if relation == "parent":
                same = [[a == b for b in self._keys[earlier]] for a in self._keys[later]]
                features[REPEATS_PARENT] = np.array(same)
            if later == section:
                yield earlier, features
            else:
                yield later, {name: matrix.T for name, matrix in features.items()}

    def tables(self, columns: _Columns, width: int) -> Tables:
        """The search's arrays, in which `columns` lays named features out as `width` columns."""
        count, sizes = len(self.sections), [max(1, len(found)) for found in self.candidates]
        most = max(sizes)
        starts = np.cumsum([0, *(len(self._ties[section]) for section in range(count))])
        tables = Tables(
            parents=np.array([section.parent for section in self.sections], dtype=np.int32),
            next_siblings=np.zeros(count, dtype=np.int32),
            pinned=np.isin(np.arange(count), list(self._pinned)),
            sizes=np.array(sizes, dtype=np.int32),
            keys=np.full((count, most), -1, dtype=np.int32),
            own=np.zeros((count, most, width), dtype=np.float32),
            link_starts=starts.astype(np.int32),
            relatives=np.zeros(starts[-1], dtype=np.int32),
            links=np.zeros((starts[-1], most, most, width), dtype=np.float32),
        )
        key_ids: dict[str, int] = {}
        for section, size in enumerate(sizes):
            children = self.sections[section].children
            tables.next_siblings[list(children[:-1])] = children[1:]
            for choice, key in enumerate(self._keys[section]):
                tables.keys[section, choice] = key_ids.setdefault(key, len(key_ids))
            tables.own[section, :size] = columns(self.own(section), (size,))
            for link, (relative, features) in enumerate(self.links(section), starts[section]):
                tables.relatives[link] = relative
                shape = size, sizes[relative]
                tables.links[link, : shape[0], : shape[1]] = columns(features, shape)
        return tables


def _relations(sections: Sequence[Section], reach: int) -> Iterator[tuple[Relation, int, int]]:
    for parent, section in enumerate(sections):
        for place, child in enumerate(section.children):
            yield "parent", child, parent
            for back in range(1, min(place, reach) + 1):
                relation: Relation = "previous sibling" if back == 1 else "earlier sibling"
                yield relation, child, section.children[place - back]
