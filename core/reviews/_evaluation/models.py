"""A fitted model's answers: a phrase is supported where its cluster is predicted."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from core.reviews._data.arrays import NOWHERE, Floats, dense, membership
from core.reviews._evaluation.measures import Answers
from core.reviews._evaluation.questions import Questions

if TYPE_CHECKING:
    from core.reviews._model import Model

_ROUNDS = 8
_BORROWED = 20.0


def phrase_clusters(model: "Model") -> dict[str, str]:
    """The cluster of each placed phrase."""
    placed = model.phrases().dropna(subset="cluster")
    return dict(zip(placed["id"], placed["cluster"], strict=True))


class ClusterScores:
    """Turns tables of reviews by clusters into answers about the asked phrases."""

    def __init__(self, model: "Model", asked: Sequence[str]) -> None:
        self.cluster_of = phrase_clusters(model)
        columns = {cluster: column for column, cluster in enumerate(model.clusters()["id"])}
        groups = [
            columns[self.cluster_of[name]] if name in self.cluster_of else NOWHERE for name in asked
        ]
        self._members = dense(membership(np.array(groups), len(columns)))
        self.own_thresholds: Floats = np.array([model.thresholds[name] for name in columns])

    def answers(self, scores: Floats, thresholds: Floats) -> Answers:
        """An unplaced phrase is never supported."""
        return Answers(scores @ self._members.T, (scores >= thresholds) @ self._members.T)

    def thresholds_for(self, scores: Floats, questions: Questions) -> Floats:
        """Those with the best F-score on `questions`."""
        members, weights = self._members[questions.phrases], questions.weights
        right, asked = (weights * questions.truth) @ members, weights @ members
        return best_thresholds(scores[questions.reviews], right, asked, questions.truth.sum())


def best_thresholds(
    scores: Floats, right: Floats, asked: Floats, wanted: float, borrowed: float = _BORROWED
) -> Floats:
    """Thresholds for the columns that together have the best F-score.

    A yes in a cell answers questions of weight `asked`, of which `right` are positive. Given F,
    each column is best cut where right - asked F / 2 peaks; that gives a better F, and so on
    (Dinkelbach's method). A few positives would fit a cut to chance, so each column adds
    `borrowed` more, ranked as those of all the columns are.
    """
    order, columns = np.argsort(-scores, axis=0, kind="stable"), np.arange(scores.shape[1])
    ranked = scores[order, columns].astype(float)
    edge = np.full((1, len(columns)), np.inf)
    cuts = np.vstack([edge, (ranked[:-1] + ranked[1:]) / 2, -edge])
    splits_a_tie = np.pad(ranked[:-1] == ranked[1:], ((1, 1), (0, 0)))
    right, asked = (
        np.pad(table[order, columns].cumsum(axis=0), ((1, 0), (0, 0))) for table in (right, asked)
    )
    f_score = 0.0
    for _ in range(_ROUNDS):
        gains = right - asked * f_score / 2
        gains += gains.sum(axis=1, keepdims=True) * borrowed / wanted
        best = np.where(splits_a_tie, -np.inf, gains).argmax(axis=0)
        f_score = 2 * right[best, columns].sum() / (asked[best, columns].sum() + wanted)
    return np.asarray(cuts[best, columns])
