"""The global step's features: how a title sits beside its parent's and its siblings'."""

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np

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
            "rewords a sibling": -1.5,
            "adds no word to the parent": -0.3,
            "differs from a sibling in its “the”": -0.05,
        }
    )

    def own(self, section: int, candidates: Sequence[Candidate]) -> Features:
        return {LOCAL_SCORE: np.array([candidate.score for candidate in candidates])}

    def link(
        self, relation: Relation, candidates: Sequence[Candidate], others: Sequence[Candidate]
    ) -> Features:
        ours, theirs = ([subject_of(each.text) for each in side] for side in (candidates, others))
        rewords = np.array([[own == other for other in theirs] for own in ours])
        if relation == "parent":
            within = np.array([[own <= other for other in theirs] for own in ours])
            return {"rewords the parent": rewords, "adds no word to the parent": within}
        articles = (
            [each.text.startswith("The ") for each in side] for side in (candidates, others)
        )
        differs = np.not_equal.outer(*articles)
        return {"rewords a sibling": rewords, "differs from a sibling in its “the”": differs}
