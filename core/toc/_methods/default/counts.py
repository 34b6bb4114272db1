"""Counts of words and phrases, in each section and in the training books."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.toc._methods.default.text import TaggedText
from core.toc._network import Array, Columns

_OPENING_TOKENS = 40
_MOST_ITEMS = 2**32

_PSEUDO_TRIALS = 8
_FEWEST_TRIALS = 3  # rarer entries say little, and fill the file


class SectionCounts:
    """One row for each section and each item in all the text below it, sorted by both."""

    def __init__(self, text: TaggedText, positions: Array, items: Array) -> None:
        """`items` are the numbers of the things that occur at the sorted token `positions`."""
        self.text, self._positions = text, positions
        low, high = np.searchsorted(positions, [text.starts, text.ends])
        sections = np.repeat(np.arange(len(low)), high - low)
        self._occurrences = np.concatenate(list(map(np.arange, low, high)))
        self._keys, first, self._rows, self.counts = np.unique(
            pair_keys(sections, items[self._occurrences]),
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        self.first = self._occurrences[first]
        self.sections, self.items = sections[first], items[self.first]
        self.offsets = positions[self.first] - text.starts[self.sections]
        self._distances = positions[self._occurrences] - text.starts[sections]

    def rows(self, sections: Array, items: Array) -> Array:
        """The row of each pair, or -1, which `take` reads as absent."""
        return rows_of(self._keys, pair_keys(sections, items))

    def total(self, weights: Array) -> Array:
        """The sum over each row of a weight for each occurrence."""
        return np.bincount(self._rows, weights[self._occurrences], len(self.counts))

    def share(self, marks: Array) -> Array:
        return np.asarray(self.total(marks) / self.counts)

    def early_counts(self, tokens: int) -> Array:
        """Counts in which an occurrence `tokens` into its section is worth half."""
        return np.bincount(self._rows, 1 / (1 + (self._distances / tokens) ** 2), len(self.counts))

    def last_offsets(self) -> Array:
        last = np.zeros(len(self.counts), dtype=self._distances.dtype)
        np.maximum.at(last, self._rows, self._distances)
        return last

    def in_document(self, values: Array) -> Array:
        """Each row's value for the same item in the whole document."""
        return take(values, self.rows(np.zeros_like(self.items), self.items))

    def features(self) -> Columns:
        """What words and phrases have in common: frequency, position, contrast and spread."""
        text, sections, counts = self.text, self.sections, self.counts
        parents = text.parents[sections]
        parent_rows = self.rows(parents, self.items)
        own_lengths = (text.own_ends - text.starts)[sections[self._rows]]
        own = np.bincount(self._rows, self._distances < own_lengths, len(counts))
        density = counts / text.lengths[sections]
        early = self.early_counts(_OPENING_TOKENS)

        def over_children(values: Array) -> Array:
            return np.bincount(parent_rows + 1, values, len(counts) + 1)[1:]

        def among_siblings(values: Array) -> Array:
            others = np.maximum(text.child_counts[parents] - 1, 1)
            return np.asarray((take(over_children(values), parent_rows) - values) / others)

        def at(relatives: Array, values: Array) -> Array:
            return take(values, self.rows(relatives[sections], self.items))

        children = np.maximum(text.child_counts[sections], 1)
        present = np.ones(len(counts))
        elsewhere = np.maximum(take(counts, parent_rows) - counts, 0) + 0.5
        rest = np.maximum(text.lengths[parents] - text.lengths[sections], 0) + 200
        return self._spread() | {
            "count": counts,
            "count in the first few words": self.early_counts(8),
            "density": density,
            "count near the start": early,
            "count in the first few paragraphs": self.early_counts(5 * _OPENING_TOKENS),
            "count before the first subsection": own,
            "first position": self.offsets,
            "first position, rank": ranks(sections, -self.offsets),
            "first position, as a share": self.offsets / text.lengths[sections],
            "contrast with the siblings": counts * np.log(density * rest / elsewhere),
            "share of the parent's uses": counts / np.maximum(take(counts, parent_rows), 1),
            "share of the document's uses": counts / self.in_document(counts),
            "count in the document": self.in_document(counts),
            "first use in the document": self.in_document(self.first) == self.first,
            "share of siblings that use it": among_siblings(present),
            "count near the siblings' starts": among_siblings(early),
            "density in the previous sibling": at(text.previous, density) / density,
            "density in the next sibling": at(text.next, density) / density,
            "count in the parent's introduction": take(own, parent_rows),
            "share of subsections that use it": over_children(present) / children,
            "count near the subsections' starts": over_children(np.minimum(early, 1)) / children,
        }

    def _spread(self) -> Columns:
        text, rows, size = self.text, self._rows, len(self.counts)
        positions, sections = self._positions[self._occurrences], self.sections[rows]
        places = self._distances / text.lengths[sections]
        columns: Columns = {
            "last position": self.last_offsets() / text.lengths[self.sections],
            "mean position": np.bincount(rows, places) / self.counts,
        }
        for name, starts in {
            "sentence": text.sentence_starts,
            "paragraph": text.paragraph_starts,
        }.items():
            units = np.searchsorted(starts, positions, "right") - 1
            first, end = np.searchsorted(starts, [text.starts, text.ends])
            holding = np.bincount(np.unique(pair_keys(rows, units)) // _MOST_ITEMS, minlength=size)
            columns[f"share of {name}s"] = holding / (end - first + 1)[self.sections]
            columns[f"count in the first {name}"] = np.bincount(rows, units == first[sections])
            columns[f"count in the last {name}"] = np.bincount(rows, units == end[sections] - 1)
        return columns


def take(values: Array, rows: Array, absent: float = 0) -> Array:
    """`values[rows]`, with `absent` where the row is -1."""
    if not len(values):
        return np.full(rows.shape, absent)
    return np.where(rows >= 0, values[rows], absent)


def ranks(sections: Array, values: Array) -> Array:
    """Each value's place in its section, from 0 for the highest. `sections` is sorted."""
    places = np.empty(len(values), dtype=int)
    places[np.lexsort((-values, sections))] = np.arange(len(values))
    return places - np.searchsorted(sections, sections)


def highest(sections: Array, values: Array) -> Array:
    """For each value, the highest in its section."""
    best = np.full(sections.max(initial=0) + 1, -np.inf)
    np.maximum.at(best, sections, values)
    return best[sections]


def section_features(text: TaggedText, sections: Array) -> Columns:
    def density(marks: Array) -> Array:
        before = np.concatenate([[0], np.cumsum(marks)])
        return np.asarray((before[text.ends] - before[text.starts]) / text.lengths)

    def uses(*words: str) -> Array:
        return np.isin(text.word_ids, [text.word_id(word) for word in words])

    columns = {
        "section: length": text.lengths,
        "section: length before the first subsection": text.own_ends - text.starts,
        "section: subsections": text.child_counts,
        "section: siblings": text.child_counts[text.parents] - 1,
        "section: comes first": text.previous < 0,
        "section: comes last": text.next < 0,
        "section: place in the document": text.starts / text.lengths[0],
        "section: questions": density(uses("?")),
        "section: first person": density(uses("i")),
        "section: addresses the reader": density(uses("we", "you")),
        "section: depth": text.depths,
        "section: capitals": density(text.capitals),
    }
    return {name: values[sections] for name, values in columns.items()}


def pair_keys(sections: Array, items: Array) -> Array:
    """One number for each pair, which sorts by section and then by item."""
    return np.asarray(sections.astype(np.int64) * _MOST_ITEMS + items)


def rows_of(sorted_keys: Array, keys: Array) -> Array:
    rows = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(take(sorted_keys, rows, -1) == keys, rows, -1)


@dataclass
class Priors:
    """Named tables of trials and hits, such as the times that a stem was offered and was taken."""

    trials: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    hits: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def observe(self, table: str, keys: Iterable[str], hits: Iterable[bool] = ()) -> None:
        keys = list(keys)
        self.trials[table].update(keys)
        self.hits[table].update(key for key, hit in zip(keys, hits, strict=False) if hit)

    def keys(self, table: str) -> list[str]:
        """Commonest last."""
        trials = self.trials.get(table, Counter())
        return sorted(trials, key=lambda key: (trials[key], key))

    def counts(self, table: str, keys: Sequence[str]) -> Array:
        return _look_up(self.trials.get(table, {}), keys)

    def frequencies(self, table: str, keys: Sequence[str]) -> Array:
        """Each key's share of the table's trials."""
        return self.counts(table, keys) / max(self.total(table), 1)

    def total(self, table: str) -> int:
        return self.trials.get(table, Counter()).total()

    def lifts(self, table: str, keys: Sequence[str]) -> Array:
        """How many times likelier than usual each key's trials are hits; 1 for an unknown key."""
        trials, hits = self.trials.get(table, Counter()), self.hits.get(table, Counter())
        usual = (hits.total() + 1) / (trials.total() + 1)
        as_usual = _look_up(hits, keys) / usual + _PSEUDO_TRIALS
        return np.asarray(as_usual / (_look_up(trials, keys) + _PSEUDO_TRIALS))

    @classmethod
    def merged(cls, parts: Iterable["Priors"]) -> "Priors":
        whole = cls()
        for part in parts:
            for table in part.trials:
                whole.trials[table].update(part.trials[table])
                whole.hits[table].update(part.hits[table])
        for table, trials in whole.trials.items():
            for key in [key for key, count in trials.items() if count < _FEWEST_TRIALS]:
                del trials[key], whole.hits[table][key]
        return whole

    def pack(self) -> dict[str, Any]:
        """Sorted, so that nothing of the text's order is left."""
        return {
            table: {key: [trials[key], self.hits[table][key]] for key in sorted(trials)}
            for table, trials in sorted(self.trials.items())
        }

    @classmethod
    def unpack(cls, data: dict[str, Any]) -> "Priors":
        priors = cls()
        for table, entries in data.items():
            for key, (trials, hits) in entries.items():
                if not 0 <= hits <= trials:
                    raise ValueError("a prior has more hits than trials")
                priors.trials[table][key], priors.hits[table][key] = int(trials), int(hits)
        return priors


def _look_up(counts: Mapping[str, int], keys: Sequence[str]) -> Array:
    return np.array([counts.get(key, 0) for key in keys], dtype=float)
