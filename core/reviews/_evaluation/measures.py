"""A method's answers and how good they are, and how far two clusterings agree."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.metrics import rand_score

from core._statistics import adjusted_rand
from core.reviews._data.arrays import NOWHERE, Flags, Floats, dense, membership
from core.reviews._evaluation.questions import Questions
from core.reviews._evaluation.result import GROUPS
from core.reviews._model import Model

_DIGITS = 9  # so that rounding does not break a tie in the sign test

_ROUNDS = 8
_BORROWED = 20.0


class PhraseScores(NamedTuple):
    """Tables of reviews by phrases."""

    scores: Floats  # only their order within a column matters
    said: Floats  # the chance that the method says yes


class Measures(NamedTuple):
    recall: float
    precision: float
    f_score: float
    auc: float
    by_group: Floats  # the F-score of each group of reviews


def measure_answers(answers: PhraseScores, questions: Questions) -> Measures:
    said = questions.among(answers.said) * questions.weights
    right = (said * questions.truth).sum(axis=1)
    given, wanted = said.sum(axis=1), (questions.weights * questions.truth).sum(axis=1)
    groups = np.arange(len(right)) % GROUPS
    hits, sizes = np.bincount(groups, 2 * right), np.bincount(groups, given + wanted)
    return Measures(
        recall=float(right.sum() / wanted.sum()),
        precision=float(right.sum() / given.sum()) if given.any() else 0.0,
        f_score=float(hits.sum() / sizes.sum()),
        auc=_mean_auc(questions.among(answers.scores), questions.truth),
        by_group=np.divide(hits, sizes, out=np.ones(len(hits)), where=sizes > 0).round(_DIGITS),
    )


def areas_under_roc(scores: Floats, truth: Flags) -> Floats:
    """For each column, the chance that a positive outscores a negative. A tie counts a half."""
    positives, negatives = truth.sum(axis=0), (~truth).sum(axis=0)
    wins = (rankdata(scores, axis=0) * truth).sum(axis=0) - positives * (positives + 1) / 2
    pairs = positives * negatives
    return np.asarray(np.divide(wins, pairs, out=np.full(len(pairs), 0.5), where=pairs > 0))


def _mean_auc(scores: Floats, truth: Flags) -> float:
    """Each phrase counts as often as it is supported, since a rare one's AUC is mostly noise."""
    weights = truth.sum(axis=0) * ~truth.all(axis=0)
    areas = areas_under_roc(scores, truth)
    return float(np.average(areas, weights=weights)) if weights.any() else 0.5


def phrase_clusters(model: Model) -> dict[str, str]:
    """The cluster of each placed phrase."""
    placed = model.phrases().dropna(subset="cluster")
    return dict(zip(placed["id"], placed["cluster"], strict=True))


class ClusterScores:
    """Turns tables of reviews by clusters into answers about the asked phrases."""

    def __init__(self, model: Model, asked: Sequence[str]) -> None:
        self.cluster_of = phrase_clusters(model)
        columns = {cluster: column for column, cluster in enumerate(model.clusters()["id"])}
        groups = [
            columns[self.cluster_of[name]] if name in self.cluster_of else NOWHERE for name in asked
        ]
        self._members = dense(membership(np.array(groups), len(columns)))
        self.own_thresholds: Floats = np.array([model.thresholds[name] for name in columns])

    def answers(self, scores: Floats, thresholds: Floats) -> PhraseScores:
        """An unplaced phrase is never supported."""
        return PhraseScores(scores @ self._members.T, (scores >= thresholds) @ self._members.T)

    def thresholds_for(self, scores: Floats, questions: Questions) -> Floats:
        """Those with the best F-score on `questions`."""
        members, weights = self._members[questions.phrases], questions.weights
        right, asked = (weights * questions.truth) @ members, weights @ members
        return joint_thresholds(scores[questions.reviews], right, asked, questions.truth.sum())


def joint_thresholds(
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


def rand_indices(
    phrase_ids: Sequence[str], properties: Mapping[str, str], cluster_of: Mapping[str, str]
) -> dict[str, float | None]:
    """How well `cluster_of` groups these phrases. A phrase that it leaves unplaced stands alone."""
    expected = [properties[phrase] for phrase in phrase_ids]
    found = [cluster_of.get(phrase, f"alone {phrase}") for phrase in phrase_ids]
    return {
        "rand": float(rand_score(expected, found)),
        "adjusted_rand": adjusted_rand(expected, found),
    }


def clustering_agreement(first: pd.DataFrame, second: pd.DataFrame) -> float | None:
    """The adjusted Rand index over the phrases that both `Model.phrases()` tables place."""
    both = _placed_by_both(first, second)
    return adjusted_rand(both["cluster"], both["cluster_other"])


def match_clusters(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """For each cluster of `first`, the cluster of `second` that overlaps it most.

    `overlap` is the mentions that the two share, over the mentions that either has.
    """
    both = _placed_by_both(first, second)
    pairs = both.groupby(["cluster", "cluster_other"])["count"].sum().reset_index()
    sizes = sum(
        pairs.groupby(side)["count"].transform("sum") for side in ("cluster", "cluster_other")
    )
    pairs["overlap"] = pairs["count"] / (sizes - pairs["count"])
    best = pairs.sort_values("overlap", ascending=False, kind="stable").drop_duplicates("cluster")
    return best.rename(columns={"cluster_other": "match"})[["cluster", "match", "overlap"]]


def _placed_by_both(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    both = first.merge(second[["id", "cluster"]], on="id", suffixes=("", "_other"))
    return both.dropna(subset=["cluster", "cluster_other"])
