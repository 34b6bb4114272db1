"""The global step's features: how a title sits beside its parent's and its siblings'."""

from collections.abc import Sequence
from functools import lru_cache
from types import MappingProxyType

import numpy as np

from core.text.lang.en.tagging import tag
from core.toc._methods.default.pool import FINALISTS
from core.toc._search.lattice import subject_of
from core.toc._search.scoring import (
    LOCAL_SCORE,
    REPEATS_PARENT,
    REPEATS_SIBLING,
    Candidate,
    Features,
    Relation,
)

_FORBIDDEN = -1000.0


class RelationScorer:
    """The weights are set and not learned: authors' titles say little about what annoys readers."""

    choices = FINALISTS
    reach = 3
    weights = MappingProxyType(
        {
            LOCAL_SCORE: 1.0,
            REPEATS_PARENT: _FORBIDDEN,
            REPEATS_SIBLING: _FORBIDDEN,
            "rewords the parent": -1.5,
            "adds no word to the parent": -0.3,
            "rewords a sibling": -1.5,
            "differs from a sibling in form": -0.07,
        }
    )

    def own(self, section: int, candidates: Sequence[Candidate]) -> Features:
        return {LOCAL_SCORE: np.array([candidate.score for candidate in candidates])}

    def link(
        self, relation: Relation, candidates: Sequence[Candidate], others: Sequence[Candidate]
    ) -> Features:
        ours, theirs = (np.array([_traits(each.text) for each in s]) for s in (candidates, others))
        same = ours.T[:, :, None] == theirs.T[:, None, :]
        if relation != "parent":
            return {"rewords a sibling": same[0], "differs from a sibling in form": ~same[1]}
        own, above = ([subject_of(each.text) for each in side] for side in (candidates, others))
        within = np.array([[subject <= other for other in above] for subject in own])
        return {"rewords the parent": same[0], "adds no word to the parent": within}


@lru_cache(maxsize=2**12)
def _traits(title: str) -> tuple[int, int]:
    """Hashes of its subject and of its form: an action, a definite noun phrase or a bare one."""
    first, _, rest = title.lower().partition(" ")
    is_action = bool(rest) and first.endswith("ing") and tag([first]) == ["VBG"]
    return hash(subject_of(title)), hash((is_action, first == "the"))
