"""The global model of `hd` and `hg`: the features of Table 4.1 and of the slides, and targets."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.text.stopwords import STOP_WORDS
from core.text.tagging import tag
from core.text.tokens import stem, words
from core.toc._parts import Candidate, Features, Relation
from core.toc._thesis.growing import GrownTitle

CHOICES = 5


@dataclass(frozen=True)
class Hierarchy:
    weights: Mapping[str, float]
    choices: int = CHOICES
    reach: int = 1

    def own(self, section: int, candidates: Sequence[Candidate]) -> Features:
        ranks = np.eye(len(candidates))
        features = {f"local rank {rank}": row for rank, row in enumerate(ranks, 1)}
        averages = [title.averages for title in candidates if isinstance(title, GrownTitle)]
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


def nearest_candidate(candidates: Sequence[Candidate], reference: str) -> int:
    """The candidate whose content words are nearest in L1 distance; of equals, the best ranked."""
    wanted = _content_words(reference)
    offered = [_content_words(title.text) for title in candidates[:CHOICES]]
    distances = [((found - wanted) + (wanted - found)).total() for found in offered]
    return int(np.argmin(distances)) if reference and distances else 0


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
