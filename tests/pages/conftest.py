"""Workspaces for the page tests, and AppTest opened on any page."""

import shutil
from dataclasses import replace
from typing import NamedTuple

import pytest
import streamlit as st
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from core import reviews, samples
from core._files import WORKBENCH
from core.workspace import Item, Workspace
from core.workspace.runs import run_status, start_run, training_job
from core.workspace.samples import sample_corpus, sample_document
from pages import common

PATIENCE = 300  # seconds: only a hang should ever reach it


class Prepared(NamedTuple):
    workspace: Workspace
    corpus: Item
    run: Item
    document: Item


@pytest.fixture(autouse=True)
def no_custom_components(monkeypatch):
    """The pages use none, and each AppTest would search every installed package for them."""
    monkeypatch.setattr(
        BidiComponentManager, "discover_and_register_components", lambda *_, **__: None
    )


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty workspace: the one that this test's pages and server use."""
    monkeypatch.setenv("GISTBENCH_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.delenv("GISTBENCH_DATA", raising=False)
    # Copies of the prepared workspace share their ids, and so would share what pages cache.
    st.cache_data.clear()
    st.cache_resource.clear()
    opened = common.workspace()
    yield opened
    for job in opened.jobs.running():
        job.stop()
        job.wait(PATIENCE)


@pytest.fixture(scope="session")
def original_workspace(tmp_path_factory, embeddings_on):
    original = Workspace(tmp_path_factory.mktemp("original"))
    with embeddings_on():
        run = start_run(sample_corpus(original), reviews.Settings.preset("quick"))
        training_job(run).wait(PATIENCE)
    assert run_status(run) == "finished", training_job(run).error
    sample_document(original, "book")
    return original


@pytest.fixture
def prepared(workspace, original_workspace, embeddings_on):
    """`workspace`, holding the sample reviews, a finished run on them, and the sample book.

    The run is the default's, with its encoder. Name this before `server`, which then has it too.
    """
    shutil.copytree(
        original_workspace.folder / "files", workspace.folder / "files", dirs_exist_ok=True
    )
    original_workspace.database._connection.backup(workspace.database._connection)
    [corpus], [run], [document] = map(workspace.items, ("corpus", "run", "document"))
    with embeddings_on():
        yield Prepared(workspace, corpus, run, document)


@pytest.fixture
def small_sample(monkeypatch):
    """For a test that trains with the default settings, which it cannot shorten."""
    whole = samples.restaurants()
    monkeypatch.setattr(samples, "restaurants", lambda: replace(whole, reviews=whole.reviews[:60]))


@pytest.fixture
def open_page(workspace):
    """Opens a page, as a link to it would. Keywords go in the URL."""

    def open_page(name, **query):
        app = AppTest.from_file(WORKBENCH / "app.py", default_timeout=PATIENCE)
        if name != "home":
            app.switch_page(f"pages/{name}.py")
        app.query_params.update(query)
        app.run()
        assert not app.exception, app.exception[0].stack_trace
        return app

    return open_page


@pytest.fixture
def finish_jobs(workspace):
    """Waits for the background jobs, and for any that the page then starts, and reruns it."""

    def finish_jobs(app):
        while True:
            for job in workspace.jobs.running():
                assert job.wait(PATIENCE)
            app.run()
            assert not app.exception, app.exception[0].stack_trace
            if not workspace.jobs.running() and not app.progress:
                return app
            if not workspace.jobs.running():
                return app.run()

    return finish_jobs
