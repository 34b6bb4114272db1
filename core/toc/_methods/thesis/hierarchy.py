"""The global model of `hd` and `hg`: the features of Table 4.1 and of the slides, and targets."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.text.lang.en.stopwords import STOP_WORDS
from core.text.lang.en.tagging import tag
from core.text.tokens import stem, words
from core.toc._methods.thesis.growing import WordTitle
from core.toc._search.lattice import title_key
from core.toc._search.scoring import Candidate, Features, Relation
from core.toc._training_task import Book

CHOICES = 5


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
