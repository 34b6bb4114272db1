"""The benchmark's scoring, and a guard on the default's quality on real reviews."""

import json
import shutil

import pandas as pd
import pytest

from benchmarks.review_quality import best_of, compare
from benchmarks.reviews.findings import Cluster, Findings, findings_of, phrase_key
from benchmarks.reviews.grouping import k_means
from benchmarks.reviews.peers import Peer
from benchmarks.reviews.tasks import Exports, Lists, Opinions
from core import reviews, samples
from core._files import SAMPLE_DATA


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


def test_a_peer_takes_as_many_clusters_as_we_found_and_beats_the_constant(lists):
    model = reviews.fit(lists.corpus, embeddings=False, clusters=16, sweeps=20, chains=1)
    figures = best_of(lists, Peer(k_means, model))
    assert figures["clusters"] == (model.clusters()["kind"] != "general").sum()
    assert figures["AUC"] > lists.constant()["AUC"] + 0.1

    texts = ["The waiter was rude to us.", "We went there on a Tuesday.", "The food was delicious."]
    *_, found = Peer(k_means, model).from_text(lists.corpus, texts)
    assert [[found.clusters[c].side for c in said] for said in found.claims] == [["-"], [], ["+"]]
    assert sorted(found.quoted.values()) == [[0], [2]]


def test_opinions_are_scored_on_the_reviews_that_did_not_vote(tmp_path):
    spans = [{"start": 0, "end": 9, "gold": ["food+"]}, {"start": 10, "end": 19, "gold": ["wait-"]}]
    records = [{"id": str(n), "text": "Hot soup. Slow man.", "spans": spans} for n in range(40)]
    task = Opinions(write_lines(tmp_path / "cafes.jsonl", records))
    right, swapped = {"a": (0, 8), "b": (8, 18)}, {"a": (10, 18)}
    claims = [right, right, right, swapped] * 10
    figures = task.score(Findings({"a": Cluster("", "+"), "b": Cluster("", "-")}, claims))
    expected = {"micro-F1": 6 / 7, "macro-F1": 5 / 6, "cons F1": 2 / 3}
    assert figures == pytest.approx(expected | {"supported": 2 / 3, "wrong side": 1 / 3})


@pytest.fixture
def export(tmp_path):
    """Reviews 0 to 3 say that drivers cancel, 4 and 5 ask for refunds, and 6 and 7 say neither."""
    records = [{"id": f"r{n}", "text": f"Ride number {n} went wrong"} for n in range(9)]
    ids = [record["id"] for record in records]
    findings = [
        {"kind": "complaint", "label": "cancel", "reviews": ids[:4]},
        {"kind": "request", "label": "refund", "reviews": ids[4:6]},
    ]
    write_lines(tmp_path / "reviews.jsonl", records)
    (tmp_path / "findings.json").write_text(json.dumps({"read": ids[:8], "findings": findings}))
    return Exports(tmp_path)


def score(export, *findings):
    """Each is a label, a side and its reviews, of which the first are quoted."""
    clusters = {label: Cluster(label, side) for label, side, _ in findings}
    quoted = {label: places for label, _, places in findings}
    claims = [{c: (0, 0) for c in quoted if n in quoted[c]} for n in range(len(export.texts))]
    return export.score(Findings(clusters, claims, quoted=quoted))


def test_findings_are_scored_on_a_page_of_fifteen(export):
    figures = score(export, ("Drivers cancel", "-", [6, 0, 1, 2]), ("Refund me", "-", [4]))
    assert figures == pytest.approx(
        {
            "true": 2 / 15,
            "precision": (3 / 4 + 1) / 15,
            "quotes": (2 / 3 + 1) / 15,
            "F1": (3 / 4 + 2 / 3) / 2,
            "covered": 1,
            "share off": 2**0.5,
        }
    )


@pytest.mark.parametrize(
    "second",
    [
        ("They cancel again", "-", [0, 1]),
        ("Refund problems", "-", [4, 5]),
        ("Money is lost", "-", [4, 5]),
        ("Quick refunds", "+", [4, 5]),
        ("Refund me", "-", [4, 5, 6, 7]),
    ],
    ids=["a repeat", "a subject", "another label", "another side", "imprecise"],
)
def test_what_is_no_true_finding(export, second):
    assert score(export, ("Drivers cancel", "-", [0, 1, 2, 3]), second)["true"] == 1 / 15


def test_the_default_finds_real_findings_better_than_nmf(real_data, encoder):
    task = Exports(real_data / "complaints" / "hindrances")
    ours, nmf = compare(task, ["default", "nmf"])
    assert ours["precision"] > max(0.45, nmf["precision"])
    assert ours["true"] > task.constant()["true"] + 0.15


def test_the_default_finds_real_opinions_and_their_sides(real_data, encoder):
    task = Opinions(real_data / "opinions" / "restaurants.jsonl")
    model = reviews.fit(task.corpus)
    if not model.embeddings:
        pytest.skip(model.warnings[0])
    figures = task.score(findings_of(model, task.texts))
    assert figures["micro-F1"] > task.constant()["micro-F1"] + 0.05
    assert figures["wrong side"] < 0.07
