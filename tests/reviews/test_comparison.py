import pandas as pd
import pytest

from core.reviews._evaluation.measures import clustering_agreement, match_clusters


def phrases(*clusters):
    return pd.DataFrame({"id": list("abcde"), "count": [4, 2, 1, 1, 9], "cluster": clusters})


def test_agreement_ignores_cluster_ids_and_unplaced_phrases():
    first = phrases("1", "1", "2", "2", None)
    assert clustering_agreement(first, phrases("y", "y", "x", "x", "x")) == 1
    assert clustering_agreement(first, phrases("x", "y", "y", "y", "x")) == pytest.approx(0)
    assert clustering_agreement(first, phrases("x", None, None, None, "x")) is None


def test_clusters_are_matched_by_the_mentions_they_share():
    matches = match_clusters(phrases("1", "1", "2", "2", None), phrases("x", "y", "y", "y", "x"))
    assert matches.to_numpy().tolist() == [["1", "x", 4 / 6], ["2", "y", 2 / 4]]
