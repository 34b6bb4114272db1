"""Two models' clusterings of the same phrases, side by side."""

import pandas as pd

from core._statistics import adjusted_rand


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
