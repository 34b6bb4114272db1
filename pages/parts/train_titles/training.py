"""Training on the user's books, with a learning curve that grows as it goes."""

import secrets
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from core import charts, toc
from core.toc import METHODS
from core.workspace import Job
from core.workspace.title_models import curve_so_far, train_title_model
from pages.common import (
    OpenDocument,
    choose,
    download_table,
    link_to,
    pick_documents,
    plain,
    show_progress,
    show_warnings,
    workspace,
)
from pages.common.progress import SECONDS_BETWEEN_POLLS
from pages.common.title_methods import method_label

_KEY = "training"
_TRAINABLE = ["hd", "default", "fd", "hg", "fg"]


def _own_training() -> Job | None:
    """Its name starts with its first book's id, and stays in the URL for a reload to find."""
    name = st.session_state.get(_KEY) or st.query_params.get(_KEY, "")
    book = workspace().find(name.partition("-")[0])
    job = book.job(name) if book else None
    if job:
        st.session_state[_KEY] = st.query_params[_KEY] = name
    return job


def adopt_finished_model() -> None:
    training = _own_training()
    if training and training.result:
        choose(training.result)
        del st.session_state[_KEY], st.query_params[_KEY]
        st.toast(f"Saved as “{plain(training.result.name)}”.")


def offer_training(model: "toc.TitleModel", model_name: str) -> None:
    training = _own_training()
    running = training is not None and training.running
    if training and not running and training.result:  # it ended during this very run
        st.rerun()
    books = pick_documents("Books to learn from", "training_books")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.selectbox(
            "Method",
            _TRAINABLE,
            format_func=METHODS.__getitem__,
            key="trained_method",
            bind="query-params",
            help="Default writes the best titles. The others are the thesis's.",
        )
        name = st.text_input(
            "Name", placeholder=_usual_name(books, method), key="model_name", bind="query-params"
        )
        if st.button("Train", type="primary", key="train_titles", disabled=running or not books):
            _start(books, method, name.strip() or _usual_name(books, method))
            st.rerun()
    if training:
        show_progress(training)
    if training and running:
        _show_live_curve(st.session_state[_KEY])
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**How {plain(model_name)} learned**", width="stretch")
        link_to("compare", "Compare its titles with an author's")
        download_table(model.learning_curve(), "learning_curve")
    _show_curve(model.learning_curve())
    if model.methods[0] == "fg" and model.learning_curve().empty:
        st.caption("The flat generative model only counts words, so it has no learning curve.")
    show_warnings(model.warnings)


def _usual_name(books: Sequence[OpenDocument], method: str) -> str:
    source = books[0].item.name if len(books) == 1 else f"{len(books)} books"
    return f"{method_label(method)} on {source}"


def _start(books: Sequence[OpenDocument], method: str, name: str) -> None:
    first, ids = books[0].item, [book.item.id for book in books]
    st.session_state[_KEY] = training = f"{first.id}-{secrets.token_hex(4)}"
    first.submit(
        training, train_title_model, books=ids, method=method, name=name, training=training
    )


@st.fragment(run_every=SECONDS_BETWEEN_POLLS)
def _show_live_curve(training: str) -> None:
    if points := curve_so_far(training):
        _show_curve(pd.DataFrame(points))


def _show_curve(curve: pd.DataFrame) -> None:
    with st.grid(3):
        for (part, measure), points in curve.groupby(["part", "measure"], sort=False):
            chart = charts.learning_curve(points)
            st.altair_chart(chart, key=f"curve {part} {measure}", alt=f"{part}: {measure}")
