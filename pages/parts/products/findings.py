"""The first screen: the answers, each a click from its quotes."""

from typing import Any

import pandas as pd
import streamlit as st

from core import charts
from core.workspace.frontend import counted, percent
from core.workspace.summaries import TITLES
from pages.common import link_to, plain
from pages.parts.products.quotes import listed_button, show_quotes, title_of
from pages.parts.products.selection import Selection, open_view
from pages.parts.products.trends import ARROWS, show_quotes_of_change
from pages.parts.products.updating import show_update

_CHANGES_SHOWN = 4
_NONE = {
    "complaints": "No complaint was found.",
    "requests": "No request was found.",
    "praise": "No praise of anything in particular was found.",
    "drags": "No complaint goes with a lower rating beyond chance.",
}


def show_findings(selection: Selection) -> None:
    found, notes = selection.summary.findings(), selection.summary.notes
    show_update(selection)
    if "changes" in notes:
        _show_changes(selection)
    sections = dict(tuple(found.groupby("section", sort=False)))
    first = ["complaints", "requests", "praise"]
    if "topics" in sections:
        first = [*(name for name in first if name in sections), "topics"]
    second = ["drags", *["own"] * ("own" in sections)]
    top, bottom = st.columns(len(first), gap="medium"), st.columns(3, gap="medium")
    for column, name in zip([*top, *bottom], [*first, *second], strict=False):
        with column, st.container(gap=None):
            st.markdown(f"#### {TITLES[name]}")
            if name in sections:
                _show_section(selection, sections[name])
            elif name == "drags" and "drivers" not in notes:
                st.caption("This needs ratings. Choose their column on the Corpus page.")
            else:
                st.caption(_NONE[name])
    with bottom[len(second)], st.container(gap="xsmall"):
        st.markdown("#### What is left")
        st.caption(plain(" ".join(notes.get(topic, "") for topic in ("general", "unexplained"))))
        view, label = (
            ("Unexplained", "Read them")
            if "unexplained" in notes and len(selection.summary.unexplained())
            else ("Your properties", "Add a property")
        )
        st.button(label, key="read_unexplained", on_click=open_view, args=(view,))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(notes["checks"]), width="content")
        if selection.run.may_annotate:
            link_to("annotate", "Check findings", finding="any")
    st.caption(
        "Click a finding for its quotes. Percentages are shares of the reviews."
        + " To see what changed, choose a column of dates on the Corpus page."
        * ("changes" not in notes)
    )


def _show_changes(selection: Selection) -> None:
    changes, failed = selection.summary.changes(), selection.summary.checks().query("failed")["id"]
    changes = changes[~changes["cluster"].isin(failed)]
    with st.container(gap=None):
        st.markdown("#### What changed")
        for row in changes.head(_CHANGES_SHOWN).itertuples():
            label = f"{ARROWS[row.direction]} **{plain(row.label)}** {plain(row.description)}"
            if listed_button(label, "", f"change_{row.Index}"):
                _open_change(selection, row)
        with st.container(horizontal=True, vertical_alignment="center"):
            if len(changes) > _CHANGES_SHOWN:
                label = f"All {len(changes):,} changes"
                st.button(
                    label, key="all_changes", size="small", on_click=open_view, args=("Trends",)
                )
            else:
                st.caption(plain(selection.summary.notes["changes"]))


@st.dialog("What changed", width="medium")
def _open_change(selection: Selection, row: Any) -> None:
    product = row.product if pd.notna(row.product) else None
    st.markdown(f"{title_of(row)} {plain(row.description)}.")
    points = selection.summary.over_time(product=product)
    chart = charts.trend(points, row.cluster, since=row.since, until=row.until)
    st.altair_chart(chart.properties(height=180), width="stretch")
    show_quotes_of_change(selection, row, key="change_page")


def _show_section(selection: Selection, rows: pd.DataFrame) -> None:
    is_checked = selection.summary.checks()["answers"].any()
    for row in rows.itertuples():
        label = title_of(row) + " :violet-badge[new]" * (
            row.cluster in selection.model.new_findings
        )
        if is_checked:
            label += f" :{'red' if row.failed else 'gray'}-badge[{row.check}]"
        if listed_button(label, row.figure, f"{row.section}_{row.cluster}"):
            _open_quotes(selection, row)


@st.dialog("What the reviews say", width="medium")
def _open_quotes(selection: Selection, row: Any) -> None:
    found, share = counted(row.reviews, "review"), plain(percent(row.share))
    likely = plain(f"{percent(row.low)} to {percent(row.high)}")
    figures = (
        f"about {share}, likely {likely} · found in {found}"
        if row.corrected
        else f"{found}, or {share}"
    )
    st.markdown(f"{title_of(row)} :gray[· {figures} · {row.check}]")
    show_quotes(selection, row.cluster, key="finding_page")
