"""Training on the user's books, with a learning curve that grows as it goes."""

import secrets
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd
import streamlit as st

from core import Progress, charts, toc
from core.toc._methods import METHODS
from core.toc._training_task import CurvePoint
from core.workspace import Item, Job
from core.workspace.title_models import add_title_model
from pages.common import (
    OpenDocument,
    choose,
    download_table,
    link_to,
    pick_documents,
    plain,
    show_progress,
    show_warnings,
)
from pages.common.progress import SECONDS_BETWEEN_POLLS
from pages.common.title_methods import method_label

_KEY = "training"
_TRAINABLE = ["hd", "default", "fd", "hg", "fg"]


class _Training(NamedTuple):
    job: Job
    curve: list[CurvePoint]


@st.cache_resource(show_spinner=False)
def _trainings() -> dict[str, _Training]:
    """By an id that the tab keeps in its URL, so that a reload finds its training again."""
    return {}


def _own_training() -> _Training | None:
    found = st.session_state.get(_KEY) or st.query_params.get(_KEY, "")
    if found in _trainings():
        st.session_state[_KEY] = st.query_params[_KEY] = found
    return _trainings().get(found)


def adopt_finished_model() -> None:
    training = _own_training()
    if training and training.job.result:
        choose(training.job.result)
        _trainings().pop(st.session_state.pop(_KEY), None)
        del st.query_params[_KEY]
        st.toast(f"Saved as “{plain(training.job.result.name)}”.")


def offer_training(model: "toc.TitleModel", model_name: str) -> None:
    training = _own_training()
    running = training is not None and training.job.running
    if training and not running and training.job.result:  # it ended during this very run
        st.rerun()
    books = pick_documents("Books to learn from", "training_books")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.selectbox(
            "Method",
            _TRAINABLE,
            format_func=METHODS.__getitem__,
            key="trained_method",
            help="Default writes the best titles. The others are the thesis's.",
        )
        name = st.text_input("Name", placeholder=_usual_name(books, method), key="model_name")
        if st.button("Train", type="primary", key="train_titles", disabled=running or not books):
            _start(books, method, name.strip() or _usual_name(books, method))
            st.rerun()
    if training:
        show_progress(training.job)
    if training and running:
        _show_live_curve(training.curve)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**How {plain(model_name)} learned**", width="stretch")
        link_to("compare", "Compare its titles with an author's")
        download_table(model.learning_curve(), "learning_curve")
    _show_curve(model.learning_curve())
    if model.methods[0] == "fg" and not model._curve:
        st.caption("The flat generative model only counts words, so it has no learning curve.")
    show_warnings(model.warnings)


def _usual_name(books: Sequence[OpenDocument], method: str) -> str:
    source = books[0].item.name if len(books) == 1 else f"{len(books)} books"
    return f"{method_label(method)} on {source}"


def _start(books: Sequence[OpenDocument], method: str, name: str) -> None:
    curve: list[CurvePoint] = []
    first = books[0].item

    def work(progress: Progress, stop: threading.Event) -> Item:
        documents = [replace(book.document, title=book.item.name) for book in books]
        model = toc.train(
            documents, method=method, progress=progress, watch=curve.append, stop=stop
        )
        return add_title_model(first.workspace, model, name)

    st.session_state[_KEY] = training_id = f"t{secrets.token_hex(6)}"
    _trainings()[training_id] = _Training(first.start(training_id, work), curve)


@st.fragment(run_every=SECONDS_BETWEEN_POLLS)
def _show_live_curve(curve: Sequence[CurvePoint]) -> None:
    _show_curve(pd.DataFrame(list(curve), columns=CurvePoint._fields))


def _show_curve(curve: pd.DataFrame) -> None:
    with st.grid(3):
        for (part, measure), points in curve.groupby(["part", "measure"], sort=False):
            chart = charts.learning_curve(points)
            st.altair_chart(chart, key=f"curve {part} {measure}", alt=f"{part}: {measure}")
