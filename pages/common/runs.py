"""Choosing a run, for the pages that need a trained model."""

from dataclasses import dataclass
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import reviews
from core.reviews import Corpus
from core.workspace import Access, Item
from core.workspace.corpora import load_corpus
from core.workspace.current import Current, current
from core.workspace.runs import load_model, resume, run_status, start_run, training_job
from pages.common.choices import choose, current_name, pick, workspace
from pages.common.corpora import offer_corpora, pick_corpus, show_reading
from pages.common.display import show_progress
from pages.common.messages import plain, show_error
from pages.common.navigation import link_to


@dataclass(frozen=True)
class OpenRun:
    """`fitted` is the model as trained, and `model` has the edits and saved thresholds too."""

    item: Item
    corpus_item: Item

    @property
    def may_annotate(self) -> bool:
        return self.item.access >= Access.ANNOTATE

    @property
    def corpus(self) -> Corpus:
        return load_corpus(self.corpus_item)

    @property
    def fitted(self) -> "reviews.Model":
        return load_model(self.item)

    @property
    def current(self) -> Current:
        return current(self.item)

    @property
    def model(self) -> "reviews.Model":
        return self.current.model

    @property
    def key(self) -> str:
        """For caches: it changes whenever `model` may have."""
        return f"{self.item.id}-{self.current.version}"

    def annotator(self) -> "reviews.Annotator":
        """Under the name that is in the box now, which may be newer than the page, or none."""
        return self.current.annotations.annotator(current_name() or "Analyst")


def pick_run(
    header: DeltaGenerator, *, with_reading: bool = False, label: str | None = None
) -> OpenRun:
    """The current run, once it has a model. Until then the page leads to one, and ends.

    `label` is for the picker of its corpus.
    """
    if not workspace().items("corpus"):
        if item := offer_corpora():
            learn_properties(item)
            st.rerun()
        st.stop()
    corpus = pick_corpus(header, label).item
    if with_reading:
        show_reading(corpus, corrected=learn_properties)
    run = pick_any_run(header, corpus)
    if run is None:
        _offer_training(corpus)
    if run_status(run) != "finished":
        _wait_for(run)
    return OpenRun(run, corpus)


def pick_any_run(header: DeltaGenerator, corpus: Item) -> Item | None:
    """The current run of `corpus`, finished or not. At first it is the newest finished one."""
    runs = workspace().items("run", corpus)
    if not runs:
        return None
    finished = next((run.id for run in runs if run.details["state"] == "finished"), None)
    return workspace().get(pick(header, "run", {run.id: run.name for run in runs}, finished))


def learn_properties(corpus: Item) -> None:
    """Choose `corpus`, and train on it with the default settings unless someone has already."""
    choose(corpus)
    with workspace().transaction():
        if not workspace().items("run", corpus):
            choose(start_run(corpus, reviews.Settings()))


def _offer_training(corpus: Item) -> NoReturn:
    with st.card("These reviews have no model yet"):
        st.markdown(
            f"Gistbench first learns which properties the {corpus.details['reviews']:,} reviews "
            f"of **{plain(corpus.name)}** talk about."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Learn the properties", key="learn", type="primary"):
                learn_properties(corpus)
                st.rerun()
            link_to("train", "Choose the settings yourself")
    st.stop()


def _wait_for(run: Item) -> NoReturn:
    status, job = run_status(run), training_job(run)
    if status == "finished":
        st.rerun()
    if status == "training" and job:
        with st.card("Learning the properties"):
            st.markdown("This page fills in when the model is ready. You may leave and come back.")
            show_progress(job, stoppable=False)
            link_to("train", "Watch it learn")
            if not job.running:
                st.rerun()
    else:
        with st.card(f"{plain(run.name)} is not finished"):
            explain_halt(run)
            if run.access == Access.MANAGE and st.button("Resume", key="resume", type="primary"):
                resume(run)
                st.rerun()
    st.stop()


def explain_halt(run: Item) -> None:
    """Say why a run that is not finished is not training either."""
    status, job = run_status(run), training_job(run)
    if status == "failed":
        show_error((job and job.error) or workspace().get(run.id).details["error"])
    elif status == "interrupted":
        st.info("The server stopped during this run. It can go on from its last checkpoint.")
    elif status == "paused":
        st.info("This run is paused. It is saved, and can go on at any time.")
