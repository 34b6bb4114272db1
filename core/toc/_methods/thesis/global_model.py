"""The global model of `hd` and `hg`: the features of Table 4.1 and the slides, and training."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.text.english import STOP_WORDS, tag
from core.text.tokens import stem, words
from core.toc._methods.base import Book, CurvePoint, TrainingTask
from core.toc._methods.thesis.word_beam import WordTitle
from core.toc._search import (
    REPEATS_SIBLING,
    Candidate,
    Choices,
    Features,
    Lattice,
    Numbers,
    Relation,
    Tables,
    best_choices,
    learn_tree,
    title_key,
)

CHOICES = 5

_EVERY_POINT_UNTIL = 10  # after which the learning curve has every tenth


@dataclass(frozen=True)
class Hierarchy:
    weights: Mapping[str, float]
    choices: int = CHOICES
    reach: int = 1

    def own(self, section: int, candidates: Sequence[Candidate]) -> Features:
        ranks = np.eye(len(candidates))
        features = {f"local rank {rank}": row for rank, row in enumerate(ranks, 1)}
        averages = [title.averages for title in candidates if isinstance(title, WordTitle)]
        for name in averages[0] if averages else ():
            values = np.array([title[name] for title in averages])
            features[f"by word: {name}"] = values - values.mean()
        return features

    def link(
        self, relation: Relation, candidates: Sequence[Candidate], others: Sequence[Candidate]
    ) -> Features:
        ours, theirs = ([_shape(title.text) for title in side] for side in (candidates, others))
        table = np.array([[_compare(one, other) for other in theirs] for one in ours])
        names = ("words shared with", "same first word as", "same last word as", "same head as")
        count = len(names) - (relation == "parent")  # Table 4.1 compares only siblings' heads
        return {f"{names[column]} the {relation}": table[..., column] for column in range(count)}


def nearest_candidates(book: Book, candidates: Sequence[Sequence[Candidate]]) -> list[int]:
    """For each section, the candidate whose content words are nearest to its title's, by L1.

    The thesis breaks ties arbitrarily. Taking the best ranked alone would often make a repeated
    title the target, and teach the model to repeat; so a title that is still free comes first.
    """
    targets, taken = [], defaultdict[int, set[str]](set)  # by parent: its title and its children's
    for place, section in enumerate(book.analysis.sections):
        titles = [candidate.text for candidate in candidates[place][:CHOICES]]
        costs = [
            (_l1_distance(title, book.titles[place]), title_key(title) in taken[section.parent])
            for title in titles
        ]
        targets.append(costs.index(min(costs)) if costs else 0)
        for family in (section.parent, place) if costs else ():
            taken[family].add(title_key(titles[targets[-1]]))
    return targets


def _l1_distance(title: str, other: str) -> int:
    ours, theirs = _content_words(title), _content_words(other)
    return ((ours - theirs) + (theirs - ours)).total()


class _Shape(NamedTuple):
    content: frozenset[str]
    first: str
    last: str
    head: str


def _content_words(title: str) -> Counter[str]:
    return Counter(word for word in words(title) if word not in STOP_WORDS)


@lru_cache(maxsize=2**16)
def _shape(title: str) -> _Shape:
    found = words(title) or [title]
    nouns = [name.startswith("NN") for name in tag(found)]
    # The head is the last noun of the first run of nouns: "analysis" in "cost analysis of heaps".
    head = nouns.index(True) if any(nouns) else len(found) - 1
    while head + 1 < len(found) and nouns[head + 1]:
        head += 1
    content = frozenset(map(stem, _content_words(title)))
    return _Shape(content, stem(found[0]), stem(found[-1]), stem(found[head]))


def _compare(one: _Shape, other: _Shape) -> tuple[float, ...]:
    shared = len(one.content & other.content) / max(1, len(one.content | other.content))
    return shared, one.first == other.first, one.last == other.last, one.head == other.head


# The averaged incremental perceptron (4.3.2, step two)


def learn_weights(
    examples: Sequence[tuple[Lattice, Sequence[int]]],
    task: TrainingTask,
    part: str,
    iterations: int,
) -> dict[str, float]:
    """Learn from lattices, each with the place of every section's target among its candidates.

    Each chapter is one training tree, unless it offers no choice. `part` labels the learning curve.
    """
    names = _feature_names([lattice for lattice, _ in examples])

    def lay_out(features: Features, shape: tuple[int, ...]) -> NDArray[Any]:
        columns = np.zeros((*shape, len(names)))
        for name, values in features.items():
            columns[..., names[name]] = values
        return columns

    books = [
        (lattice.tables(lay_out, len(names)), np.array(targets, dtype=np.int16))
        for lattice, targets in examples
    ]
    trees = [
        (tables, targets, start, end)
        for (lattice, _), (tables, targets) in zip(examples, books, strict=True)
        for start, end in pairwise([*lattice.sections[0].children, len(lattice.sections)])
        if tables.sizes[start:end].max() > 1
    ]
    weights, total, seen = np.zeros(len(names) + 1), np.zeros(len(names) + 1), 0
    random = np.random.default_rng(task.seed)
    for iteration in range(1, iterations + 1 if trees else 0):
        for tree in random.permutation(len(trees)):
            tables, wanted, start, end = trees[tree]
            learn_tree(tables, weights, wanted, start, end)
            total += weights
            seen += 1
        if iteration <= _EVERY_POINT_UNTIL or iteration % _EVERY_POINT_UNTIL == 0:
            share = _accuracy(books, total)
            task.watch(CurvePoint(part, iteration, "share of targets chosen", share))
        task.progress(f"Training the {part}", iteration, iterations)
        if task.stop.is_set():
            break
    return dict(zip([*names, REPEATS_SIBLING], (total / max(seen, 1)).tolist(), strict=True))


def _accuracy(books: Sequence[tuple[Tables, Choices]], weights: Numbers) -> float:
    hits = [(best_choices(tables, weights) == wanted)[tables.sizes > 1] for tables, wanted in books]
    return float(np.concatenate(hits).mean())


def _feature_names(lattices: Sequence[Lattice]) -> dict[str, int]:
    names: set[str] = set()
    for lattice in lattices:
        for section in range(len(lattice.sections)):
            names.update(lattice.own(section), *(found for _, found in lattice.links(section)))
    return {name: column for column, name in enumerate(sorted(names))}
