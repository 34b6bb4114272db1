"""The Corpus page: the reviews as they were read, their figures and their download."""

import json
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from core.reviews import Corpus
from core.workspace import Item
from core.workspace.corpora import add_corpus
from core.workspace.frontend import counted
from pages.common import (
    OpenCorpus,
    add_once,
    ask_for_page,
    choose,
    download_table,
    filter_corpus,
    go_to,
    workspace,
)
from pages.common.runs import learn_properties

_ROWS_A_PAGE = 500
_FIGURES = {
    "reviews": ("Reviews", "{:,.0f}", "D in the thesis"),
    "products": ("Products", "{:,.0f}", None),
    "words_per_review": ("Words per review", "{:,.1f}", "The mean length of the text (N)"),
    "keyphrases_per_review": (
        "Phrases per review",
        "{:.2f}",
        "Listed pros, cons and keyphrases (h)",
    ),
    "distinct_keyphrases": ("Distinct phrases", "{:,.0f}", "Before any are grouped or dropped"),
}


def show_reviews(opened: OpenCorpus) -> None:
    figures = st.container(horizontal=True)
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        whole = opened.corpus
        corpus = filter_corpus(opened.item, whole, "corpus_filter")
        _offer_next_step(opened.item, corpus, whole)
    statistics = _statistics(opened.item.id, hash(tuple(review.id for review in corpus)), corpus)
    for column, (label, style, hint) in _FIGURES.items():
        figures.metric(label, style.format(statistics[column].iloc[0]), help=hint)
    if not len(corpus):
        st.info("No review passes these filters.")
        return
    table = st.container(key="one_page_of_rows")
    with st.container(horizontal=True, vertical_alignment="center"):
        page = ask_for_page(len(corpus), _ROWS_A_PAGE, f"rows_{opened.item.id}_{len(corpus)}")
        st.caption("Double-click a cell to read all of it.")
        download_table(lambda: _as_file(corpus), "reviews", f"All {counted(len(corpus), 'review')}")
        download_table(statistics, "statistics", "Statistics")
    table.dataframe(
        _rows(corpus, page),
        height=318,
        hide_index=True,
        column_config={
            "text": st.column_config.TextColumn(width="large"),
            **{role: st.column_config.ListColumn(width="medium") for role in ("pros", "cons")},
        },
        alt="The reviews as they were read",
    )


def _offer_next_step(item: Item, corpus: Corpus, whole: Corpus) -> None:
    if corpus is whole:
        if st.button("Summarize these reviews", key="summarize", type="primary"):
            learn_properties(item)
            go_to("products")
    elif len(corpus) and st.button(f"Save these {len(corpus):,} as a corpus", key="save_filtered"):
        add = partial(add_corpus, workspace(), replace(corpus, name=f"{item.name}, filtered"))
        choose(add_once((item, corpus.filtered), add))
        st.rerun()


@st.cache_data(max_entries=16, show_spinner=False)
def _statistics(item_id: str, selection: int, _corpus: Corpus) -> pd.DataFrame:
    return _corpus.statistics()


def _as_file(corpus: Corpus) -> pd.DataFrame:
    """With lists as JSON, so that a phrase with a comma is read back whole."""
    frame = _rows(corpus, slice(None))
    return frame.map(
        lambda cell: json.dumps(cell, ensure_ascii=False) if isinstance(cell, list) else cell
    )


def _rows(corpus: Corpus, page: slice) -> pd.DataFrame:
    """Without the columns that no review fills."""
    frame = replace(corpus, reviews=corpus.reviews[page]).to_frame()
    filled = [
        column
        for column in frame
        if frame[column].dropna().map(str).isin(["", "[]"]).eq(False).any()
    ]
    last = [column for column in ("title", "text", "id") if column in filled]
    return frame[[column for column in filled if column not in last] + last]
