"""Files as earlier releases saved them. Later ones must still open these very files."""

import json
from pathlib import Path

import pytest

from core import reviews

HERE = Path(__file__).parent
# What the release that saved each model showed of it, and found with it.
SHOWN = json.loads((HERE / "version-2-models.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def theirs():
    return reviews.read(HERE / "version-1-reviews.jsonl")


def pairs(by_cluster):
    return {(cluster, review) for cluster, found in by_cluster.items() for review in found}


@pytest.mark.parametrize(("saved_as", "method"), [("default", "clauses"), ("dtm", "dtm")])
def test_a_version_1_model_opens(saved_as, method):
    model = reviews.load(HERE / f"version-1-{saved_as}.model")
    found = set(model.predict("The portions were far too small.")["cluster"])
    assert (model.method, model.settings.method, model.embeddings) == (method, method, False)
    assert model.phrases().set_index("id")["cluster"]["-small portions"] in found
    assert len(found) < len(model.clusters()) / 2


@pytest.mark.parametrize("method", SHOWN)
def test_a_version_2_model_keeps_its_labels_phrases_and_thresholds(method):
    opened, shown = reviews.load(HERE / f"version-2-{method}.model"), SHOWN[method]
    for model in opened, reviews.load(opened.to_bytes()):
        assert model.clusters().set_index("id")["label"].to_dict() == shown["labels"]
        assert model.phrases().groupby("cluster")["id"].agg(list).to_dict() == shown["phrases"]
        assert model.thresholds == shown["thresholds"]
        assert sum("earlier release" in text for text in model.warnings) == (method != "dtm")


@pytest.mark.parametrize(("method", "least"), [("clauses", 0.6), ("phrases", 0.6), ("dtm", 1)])
def test_a_version_2_model_finds_much_what_it_found(theirs, method, least):
    found = reviews.load(HERE / f"version-2-{method}.model").predict(theirs)
    now, then = pairs(found.groupby("cluster")["review"].agg(list)), pairs(SHOWN[method]["found"])
    assert 2 * len(now & then) / (len(now) + len(then)) >= least


def test_a_version_2_model_reads_by_its_edits_and_takes_more():
    model = reviews.load(HERE / "version-2-clauses.model")
    [moved] = model.phrases().query("cluster == 'apart'")["text"]
    assert "Split off" in set(model.predict(moved)["label"])
    stored = reviews.OwnProperty("Weather", ["The weather was lovely"], side="pro")
    assert model.own_properties == (stored,)
    assert "Weather" in set(model.predict("The weather was lovely that day.")["label"])
    assert "Weather" not in set(model.predict("The weather was not lovely that day.")["label"])
    [renamed] = model.clusters().query("label == 'Renamed'")["id"]
    merged = model.with_clustering(dict.fromkeys(SHOWN["clauses"]["phrases"]["apart"], renamed))
    assert "Renamed" in set(merged.predict(moved)["label"])


def test_a_version_1_checkpoint_starts_anew_with_its_settings(theirs):
    training = reviews.Training.load(HERE / "version-1.checkpoint", theirs)
    assert training.sweep == 0
    assert any("starts anew" in warning for warning in training.warnings)
    training.run()
    model = training.model()
    assert (model.method, model.sampling.sweeps) == ("clauses", training.settings.sweeps)


def test_a_version_2_checkpoint_starts_anew_with_its_settings_and_pins(theirs):
    training = reviews.Training.load(HERE / "version-2.checkpoint", theirs)
    assert training.sweep == 0
    training.run()
    model = training.model()
    assert (model.settings.seed, model.sampling.sweeps, model.embeddings) == (7, 30, True)
    home = model.phrases().set_index("id")["cluster"]["+friendly staff"]
    assert model.clusters().set_index("id").at[home, "label"] == "Welcome"
