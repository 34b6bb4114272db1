"""The global step's features: how a title sits beside its parent's and its siblings'."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.text.stopwords import STOP_WORDS
from core.text.tokens import stem, words
from core.toc._default.pool import FINALISTS
from core.toc._parts import REPEATS_PARENT, REPEATS_SIBLING, Candidate, Features, Relation

_FORBIDDEN = -1000.0
_RELATIVES = {
    "parent": "the parent",
    "previous sibling": "a sibling",
    "earlier sibling": "a sibling",
}

WEIGHTS = {
    "local score": 1.0,
    REPEATS_PARENT: _FORBIDDEN,
    REPEATS_SIBLING: _FORBIDDEN,
    "rewords the parent": -2.0,
    "rewords a sibling": -2.0,
    "adds nothing to the parent": -0.3,
}


@dataclass(frozen=True)
class Harmony:
    weights: Mapping[str, float]
    choices: int = FINALISTS
    reach: int = 3

    def own(self, section: int, candidates: Sequence[Candidate]) -> Features:
        return {"local score": np.array([candidate.score for candidate in candidates])}

    def link(
        self, relation: Relation, candidates: Sequence[Candidate], others: Sequence[Candidate]
    ) -> Features:
        ours, theirs = ([_subject(each.text) for each in side] for side in (candidates, others))
        shared = np.array([[len(own & other) for other in theirs] for own in ours])
        within = shared == np.array([len(own) for own in ours])[:, None]
        covers = shared == np.array([len(other) for other in theirs])
        relative = _RELATIVES[relation]
        return {f"rewords {relative}": within & covers, f"adds nothing to {relative}": within}


@lru_cache(maxsize=2**12)
def _subject(title: str) -> frozenset[str]:
    """The stems that carry a title's meaning."""
    return frozenset(stem(word) for word in words(title) if word not in STOP_WORDS) or frozenset(
        [title]
    )
LOCAL_SCORE = "local score"
