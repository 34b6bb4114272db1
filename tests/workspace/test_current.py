from concurrent.futures import ThreadPoolExecutor

import pytest

from core import InputError, samples
from core.workspace import Workspace
from core.workspace.corpora import add_corpus
from core.workspace.current import annotated_siblings, current, refit_with_pins
from core.workspace.runs import add_model, training_job


@pytest.fixture(scope="module")
def model(restaurant_model):
    return restaurant_model


@pytest.fixture
def run(tmp_path, model):
    return add_model(add_corpus(Workspace(tmp_path), samples.restaurants()), model, "Run")


def on_another_server(run):
    return Workspace(run.workspace.folder).get(run.id)


def test_two_servers_writing_at_once_lose_nothing(run, model):
    phrases = model.phrases()["id"][:40].tolist()

    def discard(item, name, own):
        for phrase in own:
            current(item).annotations.annotator(name).discard(phrase)

    with ThreadPoolExecutor() as pool:
        halves = phrases[::2], phrases[1::2]
        list(pool.map(discard, (run, on_another_server(run)), ("Ann", "Bob"), halves))

    for item in run, on_another_server(run):
        assert current(item).model.phrases()["cluster"][:40].isna().all()
        counts = current(item).annotations.history()["annotator"].value_counts()
        assert counts.to_dict() == {"Ann": 20, "Bob": 20}


def test_each_version_changes_with_what_it_stands_for(run):
    ann = current(run).annotations.annotator("Ann")

    def changed_by(action):
        before = current(run)
        action()
        names = "version", "gold_version"
        return [getattr(before, name) != getattr(current(run), name) for name in names]

    assert current(run).note == ""
    assert changed_by(lambda: ann.approve("+great food")) == [False, False]
    assert changed_by(lambda: ann.set_thresholds({"1": 0.9})) == [True, False]
    assert changed_by(lambda: ann.label("synthetic-001", {"1": True})) == [True, True]
    assert changed_by(lambda: ann.discard("+good value")) == [True, True]
    assert current(run).note == "Includes 2 edits by Ann and 1 saved threshold."


def test_a_refit_is_a_new_run_with_the_pins_and_the_labels(run):
    ann = current(run).annotations.annotator("Ann")
    cluster = ann.split(["+great food", "+good value"], name="odd pair")
    ann.label("synthetic-001", {cluster: True})
    refit = refit_with_pins(run)
    assert training_job(refit).wait(300)

    annotations = current(refit).annotations
    assert annotations.pins()["+good value"] == annotations.pins()["+great food"] == "odd pair"
    assert annotations.gold_corpus().reviews[0].gold == ("odd pair+",)
    assert annotated_siblings(refit) == [run]


def test_an_edit_to_a_deleted_run_is_refused(run):
    ann = current(run).annotations.annotator("Ann")
    run.delete()
    with pytest.raises(InputError, match="deleted"):
        ann.discard("+great food")
