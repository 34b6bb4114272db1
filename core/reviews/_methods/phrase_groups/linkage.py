"""Weighted average-link clustering, in which pinned groups hold together and keep apart."""

from typing import NamedTuple

import numpy as np

from core.reviews._data.arrays import NOWHERE, Floats, Integers


class Merge(NamedTuple):
    similarity: float
    kept: int
    absorbed: int


def find_merges(
    similarity: Floats, weights: Floats, sides: Integers, groups: Integers, lowest: float
) -> list[Merge]:
    """Merges from the closest down to `lowest`. A cluster goes by one of its items."""
    scores = np.where(sides[:, None] == sides, similarity, -np.inf)
    np.fill_diagonal(scores, -np.inf)
    weights, pinned = weights.astype(float), groups != NOWHERE
    merges: list[Merge] = []

    def merge(closeness: float, kept: int, absorbed: int) -> None:
        merges.append(Merge(closeness, kept, absorbed))
        pair = [kept, absorbed]
        mean = (weights[pair, None] * scores[pair]).sum(axis=0) / weights[pair].sum()
        weights[kept], pinned[kept] = weights[pair].sum(), pinned[pair].any()
        scores[kept] = scores[:, kept] = np.where(pinned & pinned[kept], -np.inf, mean)
        scores[absorbed] = scores[:, absorbed] = -np.inf

    scores[np.ix_(pinned, pinned)] = -np.inf
    for group in np.unique(groups[pinned]):
        first, *others = np.flatnonzero(groups == group).tolist()
        for other in others:
            merge(np.inf, first, other)

    # A merge never raises a score, so a row's remembered best is a bound, to be checked on use.
    bounds = scores.max(axis=1)
    while bounds[row := int(bounds.argmax())] >= lowest:
        column = int(scores[row].argmax())
        if scores[row, column] >= bounds[row]:
            merge(scores[row, column], min(row, column), max(row, column))
        bounds[row] = scores[row].max()
    return merges


def cut(merges: list[Merge], count: int, lowest: float) -> Integers:
    """For each of `count` items, the item that its cluster goes by."""
    clusters = np.arange(count)
    for similarity, kept, absorbed in merges:
        if similarity >= lowest:
            clusters[clusters == absorbed] = kept
    return clusters
