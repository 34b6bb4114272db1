import shutil

import pandas as pd
import pytest

from benchmarks.review_quality import METHODS, Outcome, quality
from core import samples
from core._locations import SAMPLE_DATA
from core.reviews._evaluation.gold import properties_by_id


@pytest.fixture
def folder(tmp_path):
    lines = (SAMPLE_DATA / "restaurants.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "train.jsonl").write_bytes(b"".join(lines[:300]))
    (tmp_path / "test.jsonl").write_bytes(b"".join(lines[300:]))
    shutil.copy(SAMPLE_DATA / "restaurants-clusters.tsv", tmp_path / "phrases.tsv")
    return tmp_path


def test_the_truth_scores_full_marks_and_its_opposite_none(folder):
    cluster_of = properties_by_id(samples.restaurant_clusters())
    golds = [review.gold for review in samples.restaurants().reviews[300:]]
    truth = pd.DataFrame({name: [name in gold for gold in golds] for name in cluster_of.values()})

    for said, expected in ((truth, 1), (~truth, 0)):
        figures = quality(folder, lambda *_, said=said: Outcome(cluster_of, said, said))
        assert [figures[name] for name in ("AUC", "micro-F1", "macro-F1")] == [expected] * 3
        assert figures["rare phrases placed"] == 1


def test_the_thesis_model_places_no_rare_phrase_and_beats_chance(folder):
    figures = quality(folder, METHODS["dtm"])
    assert figures["rare phrases placed"] == 0
    assert figures["AUC"] > 0.55
