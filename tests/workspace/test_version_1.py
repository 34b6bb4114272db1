"""Workspaces as earlier releases saved them. Later ones must still open these very files."""

import json
import shutil
from pathlib import Path

import pytest

from core import reviews
from core.workspace import Access, User, Workspace, runs
from core.workspace.corpora import load_corpus
from core.workspace.current import current, refit_with_pins
from core.workspace.outlines import Outline

pytestmark = pytest.mark.usefixtures("matcher")


@pytest.fixture
def workspace(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("version-1.zip"), tmp_path)
    return Workspace(tmp_path)


def test_its_reviews_model_edits_and_thresholds_are_read(workspace):
    [corpus], [_, finished] = workspace.items("corpus"), workspace.items("run")
    assert (corpus.name, len(load_corpus(corpus))) == ("restaurants.jsonl", 40)
    assert list(runs.load_model(finished).clusters()["id"]) == ["1", "2", "3", "4"]
    edited = current(finished).model
    assert list(edited.clusters()["id"]) == ["1", "3", "4"]
    assert (edited.clusters()["label"][0], edited.thresholds["3"]) == ("merged", 0.25)


def test_its_items_stay_open_to_everyone_once_there_is_sign_in(workspace):
    student = workspace.seen_by(User("ann@uni.example"))
    for kind in ("corpus", "run", "document"):
        assert student.items(kind) == workspace.items(kind)
        assert {item.access for item in student.items(kind)} == {Access.ANNOTATE}
    assert workspace.database.execute("PRAGMA user_version") == [(3,)]
    assert len(Workspace(workspace.folder).items("run")) == 2


def test_its_paused_run_goes_on_to_the_end(workspace):
    paused, _ = workspace.items("run")
    assert runs.run_status(paused) == "paused"
    runs.resume(paused)
    runs.training_job(paused).wait()
    assert (runs.run_status(paused), runs.load_training(paused).sweep) == ("finished", 30)


def test_its_document_keeps_its_pins_and_values(workspace):
    [document] = workspace.items("document")
    outline = Outline.of(document)
    assert (outline.tree.at((0,)).title, outline.pins) == ("Early Bicycles", {(0,): "Pinned"})
    assert document.value("notes", "key") == [1]


def test_version_2_keeps_its_owners_and_readers_until_a_run_is_made_private(tmp_path, monkeypatch):
    def corpora_of(name):
        claims = {"iss": "provider", "sub": name, "email": f"{name}@uni.example"}
        return workspace.seen_by(workspace.accounts.sign_in(claims)).items("corpus")

    monkeypatch.setenv("GISTBENCH_ALLOW", "uni.example")
    shutil.unpack_archive(Path(__file__).with_name("version-2.zip"), tmp_path)
    workspace = Workspace(tmp_path)
    _, shared = corpora_of("ann")
    [notes] = shared.workspace.items("document")
    assert (notes.read("source"), len(notes.records("edits"))) == (b"Private", 1)
    assert shared.details["linked_as"] == "Shared through its run"
    assert corpora_of("bo") == corpora_of("cy") == [shared]
    shared.workspace.items("run", shared)[0].share({})
    assert (corpora_of("bo"), corpora_of("cy")) == ([], [shared])


@pytest.fixture
def old_runs(tmp_path):
    """Of the first `clauses`, by name. One is finished and annotated, and one is paused."""
    shutil.unpack_archive(Path(__file__).with_name("version-2-runs.zip"), tmp_path)
    return {run.name: run for run in Workspace(tmp_path).items("run")}


def work_on(run):
    now = current(run)
    clusters, phrases = now.model.clusters().set_index("label"), now.model.phrases()
    return {
        "history": now.annotations.history().query("annotator == 'Ann'")["summary"].tolist(),
        "phrases": {
            label: set(phrases["id"][phrases["cluster"] == clusters.at[label, "id"]])
            for label in ("Merged", "Split off")
        },
        "threshold": now.model.thresholds[clusters.at["Merged", "id"]],
        "labels": now.annotations.labels().stack().dropna().tolist(),
        "own": now.model.own_properties,
    }


def test_a_finished_run_of_version_2_is_as_its_annotator_left_it(old_runs):
    shown = json.loads(Path(__file__).with_name("version-2-run.json").read_text("utf-8"))
    run = old_runs["Finished"]
    model, work = current(run).model, work_on(run)
    assert model.clusters().set_index("id")["label"].to_dict() == shown["labels"]
    assert model.phrases().groupby("cluster")["id"].agg(list).to_dict() == shown["phrases"]
    assert model.thresholds == shown["thresholds"]
    assert (len(work["history"]), work["labels"]) == (6, [True])
    assert work["own"] == (reviews.OwnProperty("Weather", ["The weather was lovely"], "pro"),)
    summary = model.summarize(load_corpus(run.workspace.get(run.parent)))
    assert {"Merged", "Weather"} < set(summary.properties()["label"])
    assert runs.load_training(run) is None  # and not new chains that never made this model


@pytest.mark.parametrize("go_on", [lambda run: runs.run_longer(run, 5), refit_with_pins])
def test_a_finished_run_of_version_2_is_fitted_anew_with_all_its_work(old_runs, go_on):
    before, later = work_on(old_runs["Finished"]), go_on(old_runs["Finished"])
    assert runs.training_job(later).wait(300)
    assert runs.run_status(later) == "finished"
    assert runs.load_training(later).sweep >= old_runs["Finished"].details["sweep"]
    after = work_on(later)
    for label, phrases in before.pop("phrases").items():
        assert phrases <= after["phrases"][label]
    assert before.items() <= after.items()


def test_a_paused_run_of_version_2_starts_anew_with_its_settings(old_runs):
    paused = old_runs["Paused"]
    assert runs.run_status(paused) == "paused"
    assert any("starts anew" in warning for warning in runs.load_training(paused).warnings)
    runs.resume(paused)
    assert runs.training_job(paused).wait(300)
    model = runs.load_model(paused)
    assert (model.settings.seed, model.sampling.sweeps, model.embeddings) == (7, 40, True)
