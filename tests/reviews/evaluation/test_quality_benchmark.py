"""The benchmark's scoring, and a guard on the default's quality on real reviews."""

import json
import shutil

import pandas as pd
import pytest

from benchmarks.review_quality import compare
from benchmarks.reviews.findings import Cluster, Findings, findings_of, phrase_key
from benchmarks.reviews.tasks import Complaints, Lists, Opinions
from core import reviews, samples
from core._locations import SAMPLE_DATA


def write_lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


@pytest.fixture
def lists(tmp_path):
    lines = (SAMPLE_DATA / "restaurants.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "train.jsonl").write_bytes(b"".join(lines[:300]))
    (tmp_path / "test.jsonl").write_bytes(b"".join(lines[300:]))
    shutil.copy(SAMPLE_DATA / "restaurants-clusters.tsv", tmp_path / "phrases.tsv")
    return Lists(tmp_path)


def test_the_truth_scores_full_marks_and_its_opposite_none(lists):
    homes = {phrase_key(*phrase): name for phrase, name in samples.restaurant_clusters().items()}
    golds = [review.gold for review in samples.restaurants().reviews[300:]]
    truth = pd.DataFrame({name: [name in gold for gold in golds] for name in homes.values()})

    for said, expected in ((truth, 1), (~truth, 0)):
        claims = [dict.fromkeys(said.columns[row]) for row in said.to_numpy()]
        figures = lists.score(Findings({}, claims, homes, said))
        assert [figures[name] for name in ("AUC", "micro-F1", "macro-F1")] == [expected] * 3
        assert figures["rare placed"] == 1


def test_a_peer_takes_the_clusters_allowed_and_beats_the_constant(lists, tmp_path):
    constant, nmf = compare(lists, ["constant", "nmf"], tmp_path, clusters=8)
    assert nmf["clusters"] == 16
    assert nmf["AUC"] > constant["AUC"] + 0.1


def test_opinions_are_scored_on_the_reviews_that_did_not_vote(tmp_path):
    spans = [{"start": 0, "end": 9, "gold": ["food+"]}, {"start": 10, "end": 19, "gold": ["wait-"]}]
    records = [{"id": str(n), "text": "Hot soup. Slow man.", "spans": spans} for n in range(40)]
    task = Opinions(write_lines(tmp_path / "cafes.jsonl", records))
    right, swapped = {"a": (0, 8), "b": (8, 18)}, {"a": (10, 18)}
    claims = [right, right, right, swapped] * 10
    figures = task.score(Findings({"a": Cluster("", "+"), "b": Cluster("", "-")}, claims))
    expected = {"micro-F1": 6 / 7, "macro-F1": 5 / 6, "cons F1": 2 / 3}
    assert figures == pytest.approx(expected | {"supported": 2 / 3, "wrong side": 1 / 3})


def test_a_theme_is_found_only_under_a_true_label(tmp_path):
    texts = [
        "They cancelled on me twice in the one same week",
        "No refund came at all, and I asked",
    ]
    write_lines(tmp_path / "reviews.jsonl", [{"text": text, "rating": 1} for text in texts * 2])
    themes = {word: {"review": word, "label": word} for word in ("cancel", "refund")}
    (tmp_path / "themes.json").write_text(json.dumps(themes))
    clusters = {"a": Cluster("rides get cancelled", "-"), "b": Cluster("bad app", "-")}
    figures = Complaints(tmp_path).score(Findings(clusters, [{"a": 0}, {"b": 0}, {"a": 0}, {}]))
    assert figures == pytest.approx(
        {"theme F1": 5 / 6, "found": 1 / 2, "unexplained": 1 / 4, "vague": 1 / 2}
    )


def test_the_default_finds_real_complaints_better_than_nmf_on_words_alone(real_data):
    task = Complaints(real_data / "complaints" / "photo-apps")
    ours, nmf = compare(task, ["no-embeddings", "nmf"], real_data, clusters=30)
    assert ours["theme F1"] > max(0.55, nmf["theme F1"])
    assert ours["unexplained"] < 0.25


def test_the_default_finds_real_opinions_and_their_sides(real_data, encoder):
    task = Opinions(real_data / "opinions" / "restaurants.jsonl")
    model = reviews.fit(task.corpus)
    if not model.embeddings:
        pytest.skip(model.warnings[0])
    figures = task.score(findings_of(model, task.texts))
    assert figures["micro-F1"] > task.constant()["micro-F1"] + 0.1
    assert figures["wrong side"] < 0.07
