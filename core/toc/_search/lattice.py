"""The global step: every section's candidates, the features that tie them, and the best choice."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.text.lang.en.stopwords import STOP_WORDS
from core.text.tokens import stem, words
from core.toc._document.analysis import Section
from core.toc._search.beam import Tables, best_choices
from core.toc._search.scoring import (
    REPEATS_PARENT,
    REPEATS_SIBLING,
    Candidate,
    Features,
    GlobalScorer,
    Reason,
    Relation,
)

_Columns = Callable[[Features, tuple[int, ...]], NDArray[Any]]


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
