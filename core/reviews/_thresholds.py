"""Choosing a property's threshold, against complete labels or against authors' incomplete lists."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from core.reviews._data.arrays import Flags, Floats

LISTED_SHARE = 2 / 3
"""The share of the properties in a review that its author is taken to list."""

_ABOVE_ZERO = 1e-4


@dataclass(frozen=True, eq=False)
class Curve:
    """What each threshold that makes a difference would do, from the highest to the lowest.

    An unlisted property is unlabelled, not false. If authors list a random `listed_share` of what
    they write about, each listed review stands for 1 / `listed_share` true ones. That leaves
    recall as it was counted, and raises precision (Elkan and Noto, KDD 2008).
    """

    thresholds: Floats  # midway between neighbouring scores
    predicted: Floats
    right: Floats
    expected: float  # the reviews that have the property

    @classmethod
    def of(cls, scores: ArrayLike, positive: ArrayLike, listed_share: float = 1.0) -> "Curve":
        levels, level_of = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)
        predicted = np.bincount(level_of).cumsum().astype(float)
        found = np.bincount(level_of, np.asarray(positive, dtype=float)).cumsum()
        right = np.minimum(found / listed_share, predicted)
        thresholds = (-levels + np.append(-levels[1:], 0.0)) / 2
        return cls(thresholds, predicted, right, float(right.max(initial=0)))

    @property
    def precision(self) -> Floats:
        return self.right / self.predicted

    @property
    def recall(self) -> Floats:
        return self.right / (self.expected or 1)

    @property
    def f1(self) -> Floats:
        return 2 * self.right / (self.predicted + self.expected)

    def best_f1(self, predicted_now: float = np.inf) -> float | None:
        """None, here and below, where no review has the property.

        A weak property has its best F1 where it is found in nearly every review. So the count of
        reviews may not end further from the truth than `predicted_now`, or than chance explains.
        """
        leeway = max(abs(predicted_now - self.expected), 2 * self.expected**0.5)
        is_true = abs(self.predicted - self.expected) <= leeway
        best = np.where(is_true, self.f1, -1).argmax()
        return float(self.thresholds[best]) if self.expected and is_true[best] else None

    def for_precision(self, precision: float) -> float | None:
        """The best recall at `precision` or above. None where no threshold reaches it."""
        right = np.where(self.precision >= precision - 1e-9, self.right, 0)
        return float(self.thresholds[right.argmax()]) if right.any() else None


def best_thresholds(scores: Floats, wanted: Flags) -> Floats:
    """For each column, the threshold with the best F1, or the others' median if it has no case."""
    best = [Curve.of(*pair).best_f1() for pair in zip(scores.T, wanted.T, strict=True)]
    typical = np.median([value for value in best if value is not None] or [0.5])
    return np.array([typical if value is None else value for value in best]).clip(_ABOVE_ZERO, 1)
