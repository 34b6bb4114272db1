"""A method's answers, and how good they are."""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from core.reviews._data.arrays import Flags, Floats
from core.reviews._evaluation.questions import Questions

# The sign test compares groups of reviews. On single reviews a method that says yes a little less
# often, however blindly, would gain a little on most and lose much on a few, and so seem better.
GROUPS = 20

_DIGITS = 9  # so that rounding does not break a tie in the sign test


class Answers(NamedTuple):
    """Tables of reviews by phrases."""

    scores: Floats  # only their order within a column matters
    said: Floats  # the chance that the method says yes


class Marks(NamedTuple):
    recall: float
    precision: float
    f_score: float
    auc: float
    by_group: Floats  # the F-score of each group of reviews


def mark(answers: Answers, questions: Questions) -> Marks:
    said = questions.among(answers.said) * questions.weights
    right = (said * questions.truth).sum(axis=1)
    given, wanted = said.sum(axis=1), (questions.weights * questions.truth).sum(axis=1)
    groups = np.arange(len(right)) % GROUPS
    hits, sizes = np.bincount(groups, 2 * right), np.bincount(groups, given + wanted)
    return Marks(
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
