"""The first screen: the answers, each a click from its quotes."""

from typing import Any

import pandas as pd
import streamlit as st

from core.workspace.frontend import counted, percent
from core.workspace.summaries import TITLES
from pages.common import plain
from pages.parts.products.quotes import listed_button, show_quotes, title_of
from pages.parts.products.selection import Selection, open_view

_NONE = {
    "complaints": "No complaint was found.",
    "requests": "No request was found.",
    "praise": "No praise of anything in particular was found.",
    "drags": "No complaint goes with a lower rating beyond chance.",
    "growing": "Nothing is growing beyond chance.",
}
_NEEDS = {"drags": ("drivers", "ratings"), "growing": ("trends", "dates")}


def show_findings(selection: Selection) -> None:
    found, notes = selection.summary.findings(), selection.summary.notes
    sections = dict(tuple(found.groupby("section", sort=False)))
    first = ["complaints", "requests", "praise"]
    if "topics" in sections:
        first = [*(name for name in first if name in sections), "topics"]
    top, (*bottom, last) = st.columns(len(first), gap="medium"), st.columns(3, gap="medium")
    for column, name in zip([*top, *bottom], [*first, *_NEEDS], strict=True):
        with column, st.container(gap=None):
            st.markdown(f"#### {TITLES[name]}")
            if name in sections:
                _show_section(selection, sections[name])
            elif name in _NEEDS and _NEEDS[name][0] not in notes:
                st.caption(f"This needs {_NEEDS[name][1]}. Choose their column on the Corpus page.")
            else:
                st.caption(_NONE[name])
    with last, st.container(gap="xsmall"):
        if "own" in sections:
            with st.container(gap=None):
                st.markdown(f"#### {TITLES['own']}")
                _show_section(selection, sections["own"])
        st.markdown("#### What is left")
        st.caption(plain(" ".join(notes.get(topic, "") for topic in ("general", "unexplained"))))
        view, label = (
            ("Unexplained", "Read them")
            if "unexplained" in notes
            else ("Your properties", "Add a property")
        )
        st.button(label, key="read_unexplained", on_click=open_view, args=(view,))
    st.caption("Click a finding for its quotes. Percentages are shares of the reviews.")


def _show_section(selection: Selection, rows: pd.DataFrame) -> None:
    for row in rows.itertuples():
        if listed_button(title_of(row), row.figure, f"{row.section}_{row.cluster}"):
            _open_quotes(selection, row)


@st.dialog("What the reviews say", width="medium")
def _open_quotes(selection: Selection, row: Any) -> None:
    st.markdown(
        f"{title_of(row)} :gray[· {counted(row.reviews, 'review')}, or {plain(percent(row.share))}]"
    )
    show_quotes(selection, row.cluster, key="finding_page")
