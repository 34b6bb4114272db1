import math
from dataclasses import fields

import pytest
import streamlit as st

from core import reviews
from core.workspace import runs
from core.workspace.current import current, left_behind
from core.workspace.samples import sample_corpus
from pages.common import plain
from pages.parts.train.runs import NUMBERS
from tests.pages.widgets import labelled, text_of


@pytest.fixture
def form(open_page, workspace):
    sample_corpus(workspace)
    return open_page("train")


def test_every_setting_has_a_widget():
    assert {*NUMBERS, "method", "embeddings"} == {field.name for field in fields(reviews.Settings)}


def test_the_thesis_preset_shows_the_thesis_schedule(form):
    form.radio(key="preset").set_value("thesis").run()
    phases = [labelled(form.number_input, f"{name} sweeps") for name in ("Phrase", "Text", "Joint")]
    assert [phase.value for phase in phases] == [5000, 5000, 100_000]
    assert labelled(form.selectbox, "Method").value == "dtm"


def test_a_run_is_trained_with_the_chosen_settings(form, workspace, finish_jobs):
    form.radio(key="preset").set_value("quick").run()
    labelled(form.selectbox, "Method").select("gtm").run()
    labelled(form.number_input, "Most clusters").set_value(7)
    form.text_input(key="run_name").set_value("$1 try")
    app = finish_jobs(form.button(key="train").click().run())

    [run] = workspace.items("run")
    assert (run.name, app.query_params["run"]) == ("$1 try", run.id)
    assert runs.run_settings(run) == reviews.Settings.preset("quick", method="gtm", clusters=7)
    clusters, sweeps = len(runs.load_model(run).clusters()), runs.load_training(run).sweep
    assert f"**{clusters} clusters** after {sweeps} sweeps. It used all" in text_of(app)
    assert len(app.get("vega_lite_chart")) == 4


def test_only_the_settings_that_a_method_reads_are_offered(form):
    assert labelled(form.selectbox, "Method").value == reviews.Settings().method_name
    assert "Hold λ at" not in [box.label for box in form.number_input]
    labelled(form.selectbox, "Method").select("dtm").run()
    assert labelled(form.number_input, "Hold λ at").value is None


def test_a_bad_setting_is_explained_and_starts_nothing(form, workspace):
    labelled(form.number_input, "Chains").set_value(0)
    assert "chains is 0" in form.button(key="train").click().run().error[0].value
    assert workspace.items("run") == []


def test_pause_resume_and_stop_and_keep(open_page, workspace, finish_jobs):
    settings = reviews.Settings.preset("thesis")
    run = runs.start_run(sample_corpus(workspace), settings, slow=True)
    app = open_page("train")
    assert app.toggle(key="slow_motion").value
    finish_jobs(app.button(key="pause").click().run())
    assert "paused" in app.info[0].value
    app.button(key="resume").click().run()
    assert runs.run_status(run) == "training"
    app.toggle(key="slow_motion").set_value(False).run()
    assert not workspace.get(run.id).details["slow"]
    finish_jobs(app.button(key="keep").click().run())
    assert runs.load_model(run).sampling.ending == "stopped"


def test_the_replay_shows_the_chosen_sweep_of_the_chosen_chain(open_page, prepared):
    run = runs.start_run(prepared.corpus, reviews.Settings.preset("quick", method="dtm"))
    runs.training_job(run).wait()
    app = open_page("train", run=run.id)
    at_the_end = text_of(app.container(key="forming"))
    labelled(app.slider, "Replay: the clusters at sweep").set_value(1)
    app.segmented_control(key=f"chain_{run.id}").set_value(2).run()

    phrases = runs.load_training(run).clusters_at(1, chain=2)
    largest = phrases[phrases["cluster"] == phrases.groupby("cluster")["count"].sum().idxmax()]
    head = largest["text"][largest["count"].idxmax()]
    shown = text_of(app.container(key="forming"))
    assert f"**{plain(head)}** ({len(largest)})" in shown
    assert shown != at_the_end


def test_a_longer_run_gets_a_diagnosis_and_is_compared(open_page, prepared, finish_jobs):
    app = open_page("train")
    assert "Too few draws" in text_of(app.container(key="verdict"))
    app.number_input(key="more_sweeps").set_value(100)
    finish_jobs(app.button(key="run_longer").click().run())

    longer, _ = prepared.workspace.items("run")
    diagnosis = runs.load_training(longer).diagnosis()
    assert app.dataframe[0].value.equals(diagnosis.to_frame())
    assert diagnosis.message in text_of(app.container(key="verdict"))

    app.session_state[f"view_{longer.id}"] = "Compare runs"
    table, matches = (frame.value for frame in app.run().dataframe)
    assert list(table["Run"]) == ["Run 1 + 100", "Run 1"]
    assert table["Sweeps"][0] - table["Sweeps"][1] == 100
    assert table["Agreement"][0] == 1
    assert list(matches["label"]) == list(runs.load_model(longer).clusters()["label"])
    assert matches["overlap"].mean() > 0.5


def test_a_new_run_brings_own_properties_along(open_page, prepared, finish_jobs):
    own = reviews.OwnProperty("weather")
    current(prepared.run).annotations.annotator("Ann").define_property(own)
    app, view = open_page("train"), f"view_{prepared.run.id}"
    app.session_state[view] = "New run"
    app.run().radio(key="preset").set_value("quick")
    app.button(key="train").click()
    app.session_state[view] = "New run"
    finish_jobs(app.run())
    new, old = prepared.workspace.items("run")
    assert current(new).model.own_properties == (own,)
    assert (left_behind(new), left_behind(old)) == (None, None)


def test_a_double_click_starts_one_run(open_page, prepared, monkeypatch):
    app = open_page("train")
    app.number_input(key="more_sweeps").set_value(1)
    # A second click stops the script between adding the run and choosing it.
    monkeypatch.setattr("pages.parts.train.run.choose", lambda run: st.stop())
    monkeypatch.setattr("pages.common.choices._SECONDS_A_DOUBLE_CLICK", math.inf)
    for _ in range(2):
        app.button(key="run_longer").click().run()
    assert len(prepared.workspace.items("run")) == 2
