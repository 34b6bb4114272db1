"""Workspaces as earlier releases saved them. Later ones must still open these very files."""

import shutil
from pathlib import Path

import pytest

from core.workspace import Access, User, Workspace, runs
from core.workspace.corpora import load_corpus
from core.workspace.current import current
from core.workspace.outlines import Outline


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
    assert dict(document.values("notes")) == {"key": [1]}


def test_version_2_keeps_its_owners_and_readers_until_a_run_is_made_private(tmp_path, monkeypatch):
    def corpora_of(name):
        claims = {"iss": "provider", "sub": name, "email": f"{name}@uni.example"}
        return workspace.seen_by(workspace.store.accounts.sign_in(claims)).items("corpus")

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
