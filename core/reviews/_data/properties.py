"""A clustering of the phrases as people see it: with ids, labels and thresholds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from core._archive import require, saved
from core._errors import InputError
from core.reviews._data.arrays import NOWHERE, Floats, Integers, dense, membership
from core.reviews._data.phrases import Phrases

_ABOVE_ZERO = 1e-9  # so that no property is found without evidence


@saved("Properties")
@dataclass(frozen=True, eq=False)
class Properties:
    """The most mentioned cluster comes first, and none is empty."""

    homes: Integers  # each phrase's cluster, or NOWHERE
    confidence: Floats  # for each phrase
    ids: Sequence[str]
    labels: Sequence[str]
    thresholds: Floats

    def __post_init__(self) -> None:
        clusters = len(self.ids)
        require(len(set(self.ids)) == len(self.labels) == len(self.thresholds), "sizes differ")
        require(set(self.homes.tolist()) - {NOWHERE} == set(range(clusters)), "a cluster is empty")
        require(self.homes.shape == self.confidence.shape, "sizes differ")
        require(np.isfinite(np.r_[self.thresholds, self.confidence]).all(), "not a number")

    def members(self, cluster: int) -> Integers:
        return np.flatnonzero(self.homes == cluster)

    def with_thresholds(self, changes: Mapping[str, float]) -> "Properties":
        thresholds = self.thresholds.copy()
        for cluster, value in changes.items():
            if not (isinstance(value, Real) and 0 <= float(value) <= 1):
                raise InputError(f"The threshold of {cluster!r} is {value!r}. Choose 0 to 1.")
            thresholds[_place_of(cluster, self.ids)] = max(value, _ABOVE_ZERO)
        return replace(self, thresholds=thresholds)

    def with_moves(self, moves: Mapping[str, str | None], phrases: Phrases) -> "Properties":
        """An unknown cluster id starts a cluster, which its most used phrase labels."""
        new_ids = sorted(set(moves.values()) - {None, *self.ids}, key=str)
        ids = [*self.ids, *map(str, new_ids)]
        homes, confidence = self.homes.copy(), self.confidence.copy()
        for phrase, cluster in moves.items():
            row = phrases.row_of(phrase)
            homes[row] = NOWHERE if cluster is None else ids.index(str(cluster))
            confidence[row] = cluster is not None
        kept, homes = by_mentions(homes, phrases.counts)
        labels = []
        for number, old in enumerate(kept):
            rows = np.flatnonzero(homes == number)
            if np.ptp(phrases.signs[rows]):
                raise InputError(f"Cluster {ids[old]} would mix pros and cons. Keep them apart.")
            labels.append(self.labels[old] if old < len(self.ids) else phrases.texts[rows[0]])
        thresholds = self._inherited_thresholds(homes, phrases.counts)
        return Properties(homes, confidence, [ids[old] for old in kept], labels, thresholds)

    def with_labels(self, changes: Mapping[str, str]) -> "Properties":
        labels = list(self.labels)
        for cluster, label in changes.items():
            labels[_place_of(cluster, self.ids)] = label
        return replace(self, labels=labels)

    def _inherited_thresholds(self, homes: Integers, counts: Integers) -> Floats:
        """The lowest of the clusters that went into each, so that a merge loses no review."""
        sources, targets = (membership(side, side.max() + 1) for side in (self.homes, homes))
        moved = dense(sources.T @ (targets * counts[:, None]))
        mostly = moved > moved.sum(axis=1, keepdims=True) / 2
        inherits = mostly | (~mostly.any(axis=0) & (moved == moved.max(axis=0)) & (moved > 0))
        lowest = np.where(inherits, self.thresholds[:, None], np.inf).min(axis=0)
        return np.where(inherits.any(axis=0), lowest, np.median(self.thresholds))


def by_mentions(homes: Integers, counts: Integers) -> tuple[Integers, Integers]:
    """The clusters that have phrases, most mentioned first, and `homes` as places in that order."""
    if (homes == NOWHERE).all():
        raise InputError("No phrase would be left in any cluster. Keep at least one.")
    mentions = np.bincount(homes[homes != NOWHERE], counts[homes != NOWHERE])
    kept = np.argsort(-mentions, kind="stable")[: np.count_nonzero(mentions)]
    places = np.full(len(mentions) + 1, NOWHERE, dtype=np.int32)  # the last is for NOWHERE
    places[kept] = range(len(kept))
    return kept, places[homes]


def _place_of(cluster: str, ids: Sequence[str]) -> int:
    if cluster not in ids:
        raise InputError(f"There is no cluster {cluster!r}. Give an id from model.clusters().")
    return ids.index(cluster)
