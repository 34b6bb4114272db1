"""Choosing and adding corpora."""

from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError, reviews
from core.reviews import Corpus, preview
from core.workspace import Item
from core.workspace.corpora import add_corpus, load_corpus
from core.workspace.frontend import remedies_in
from core.workspace.samples import sample_corpus
from pages.common.choices import add_once, choose, workspace
from pages.common.columns import choose_columns
from pages.common.files import GivenFile, ask_for_file
from pages.common.messages import show_error, showing_errors
from pages.common.picker import pick

_EXAMPLE = {
    "product": ["Amber Fork", "Taco Orbit"],
    "text": ["The soup was superb, but we waited an hour.", "Huge plates for very little money."],
    "pros": ["great food", "big portions; cheap"],
    "cons": ["slow service", ""],
}


@dataclass(frozen=True)
class OpenCorpus:
    item: Item

    @property
    def corpus(self) -> Corpus:
        return load_corpus(self.item)


def pick_corpus(header: DeltaGenerator, label: str | None = None) -> OpenCorpus:
    """The current corpus. With none, the page offers to add one, and ends."""
    if not workspace().items("corpus"):
        if item := offer_corpora():
            choose(item)
            st.rerun()
        st.stop()
    names = {item.id: item.name for item in workspace().items("corpus")}
    return OpenCorpus(workspace().get(pick(header, "corpus", names, label=label)))


def offer_corpora() -> Item | None:
    """The sample, or a file of the user's: saved, on the one run in which it is given."""
    with st.card("Start with some reviews"):
        with st.container(horizontal=True, vertical_alignment="center"):
            wants_sample = st.button(
                "Use the sample restaurants", key="sample_reviews", type="primary"
            )
            st.caption("Synthetic reviews of ten invented restaurants. Or bring your own:")
        item = ask_for_corpus("corpus")
        st.caption("One review a row, like this. Only the text is needed, and any column names do.")
        st.table(_EXAMPLE, border="horizontal")
    return sample_corpus(workspace()) if wants_sample else item


def ask_for_corpus(key: str) -> Item | None:
    """Read and save a file of the user's. Where that fails, they may say how to read it."""
    if file := ask_for_file(key):
        try:
            with st.spinner("Reading the reviews"):
                corpus = reviews.read(file.content, name=file.name)
        except InputError as error:
            show_error(error)
            if remedies_in(str(error)) or _is_a_table(file):
                st.session_state.pop(f"{key}_columns_draft", None)  # which was another file's
                _ask_how_to_read(file, key)
        else:
            return _add(corpus, file)
    return workspace().find(st.session_state.pop(f"{key}_added", None))


def _add(corpus: Corpus, file: GivenFile, **details: Any) -> Item:
    view = workspace()
    return add_once(
        ("corpus", file, repr(details)),
        lambda: add_corpus(view, corpus, file.content, filename=file.name, **details),
    )


def _is_a_table(file: GivenFile) -> bool:
    try:
        return not preview(file.content, name=file.name).empty
    except InputError:
        return False


@st.dialog("Which column is which?", width="large")
def _ask_how_to_read(file: GivenFile, key: str) -> None:
    with showing_errors():
        if chosen := choose_columns(file, {}, f"{key}_columns"):
            corpus, options = chosen
            item = _add(corpus, file, read=options)
            st.session_state[f"{key}_added"] = item.id
            st.rerun()
