"""Applying annotators' edits to predictions, with no corpus and no refit.

The scorer still scores the clusters as they were fitted. Edits cut some of those into
pieces, and a clause's support passes to the piece whose phrases are most like the clause.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import softmax

from core.reviews._data.arrays import (
    NOWHERE,
    Floats,
    Integers,
    Sparse,
    dense,
    membership,
    unit_rows,
)

_SHARPNESS = 20.0


class Routing:
    def __init__(
        self,
        fitted: Integers,
        present: Integers,
        counts: Integers,
        phrase_vectors: Callable[[Integers], Floats | Sparse],
        *,
        head_start: float,
        nearly_the_phrase: float,
    ) -> None:
        """`fitted` and `present` give each phrase's cluster, then and now.

        Vectors are asked for only where edits need them. The last two are cosines. `head_start` is
        added for a split cluster's largest piece, which so keeps the clauses that match no phrase.
        """
        self._fitted, self._present = fitted, present
        self._phrase_vectors = cache(lambda *rows: unit_rows(phrase_vectors(np.array(rows))))
        self._head_start, self._nearly_the_phrase = head_start, nearly_the_phrase
        self._pieces: dict[int, Integers] = {}  # the present clusters of each, the largest first
        for source in np.unique(fitted[fitted != NOWHERE]).tolist():
            targets, piece_of = np.unique(present[fitted == source], return_inverse=True)
            sizes = np.bincount(piece_of, counts[fitted == source])
            self._pieces[source] = targets[np.argsort(-sizes, kind="stable")]
        self._adopters = np.setdiff1d(present[fitted == NOWHERE], [NOWHERE]).tolist()

    def route(
        self,
        support: Floats,
        vectors: Callable[[], Floats | Sparse],
        own_support: Callable[[int], Floats],
    ) -> Floats:
        """Clauses' `support` for the fitted clusters, as support for the present ones.

        `own_support` gives, for a present cluster, a clause's support if it were its phrase.
        """
        whole = np.full(support.shape[1], NOWHERE)
        divided = {source: to for source, to in self._pieces.items() if len(to) > 1}
        for source in self._pieces.keys() - divided:
            whole[source] = self._pieces[source][0]
        routed = support @ dense(membership(whole, self._present.max() + 1))
        if not (divided or self._adopters):
            return routed
        clauses = unit_rows(vectors())
        matched = [(to, self._similarity(clauses, NOWHERE, to)) for to in self._adopters]
        for source, targets in divided.items():
            similarity = np.column_stack([self._similarity(clauses, source, to) for to in targets])
            matched += zip(targets[1:].tolist(), similarity.T[1:], strict=True)
            similarity[:, 0] += self._head_start
            shares = softmax(_SHARPNESS * similarity, axis=1)[:, targets != NOWHERE]
            routed[:, targets[targets != NOWHERE]] += support[:, [source]] * shares
        # A moved phrase is found where it is said, even if the scorer never knew its words.
        for target, cosines in (match for match in matched if match[0] != NOWHERE):
            is_said = cosines >= self._nearly_the_phrase
            routed[:, target] = np.maximum(routed[:, target], is_said * own_support(target))
        return routed

    def _similarity(self, clauses: Floats | Sparse, source: int, target: int) -> Floats:
        """The cosine of each clause with the nearest of the phrases that made this move."""
        rows = np.flatnonzero((self._fitted == source) & (self._present == target))
        return dense((clauses @ self._phrase_vectors(*rows.tolist()).T).max(axis=1)).ravel()
