"""The first screen: what the last export brought, what changed, and the top findings."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core import InputError, charts
from core.reviews import Corpus, Review
from core.workspace import Item, updates
from core.workspace.frontend import counted, percent, remedies_in
from core.workspace.samples import add_next_month, lacks_next_month
from core.workspace.summaries import TITLES
from pages.common import OpenRun, add_once, choose, link_to, plain
from pages.common.corpora import show_reading_warnings
from pages.common.files import GivenFile, ask_for_file, choose_columns
from pages.common.messages import show_error, showing_errors
from pages.parts.products.selection import (
    Selection,
    listed_button,
    open_view,
    show_quotes,
    title_of,
)
from pages.parts.products.trends import ARROWS, show_quotes_of_change

_CHANGES_SHOWN = 4
_NONE = {
    "complaints": "No complaint was found.",
    "requests": "No request was found.",
    "praise": "No praise of anything in particular was found.",
    "drags": "No complaint is linked to lower ratings beyond chance.",
}

_UNREAD = "unread_export"  # in the session: a file that waits to be told how to read it, and why
_MOVED_SHOWN = 6


def show_findings(selection: Selection) -> None:
    found, notes = selection.summary.findings(), selection.summary.notes
    _show_update(selection)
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
        st.markdown("#### What the findings miss")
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
    changes = selection.summary.changes()
    changes = changes[~changes["cluster"].isin(selection.failed)]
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
    interval = plain(f"{percent(row.low)} to {percent(row.high)}")
    figures = (
        f"about {share}, 95% interval {interval} · found in {found}"
        if row.corrected
        else f"{found} ({share})"
    )
    st.markdown(f"{title_of(row)} :gray[· {figures} · {row.check}]")
    show_quotes(selection, row.cluster, key="finding_page")


def offer_update(selection: Selection) -> None:
    """In the toolbar. Call it before the tabs are drawn."""
    run = selection.run
    if st.session_state.pop("open_update", False):
        open_view("Findings")
    if selection.item != run.corpus_item:
        return
    with selection.actions:
        if st.button("Add reviews", key="add_reviews", icon=":material/add:"):
            st.session_state.pop(_UNREAD, None)
            _ask_for_export(run)
        if lacks_next_month(run.corpus_item) and st.button(
            "Add the sample's next month", key="add_next_month", type="tertiary"
        ):
            with showing_errors():
                _open_update(run, None, partial(add_next_month, run.item))


@st.dialog("Add reviews", width="large")
def _ask_for_export(run: OpenRun) -> None:
    with showing_errors():
        updates.check_updatable(run.fitted)
        st.markdown(
            "Give the next export. Reviews that are already here are skipped. Every finding and "
            "edit is kept, and new subjects become new findings. You can undo it."
        )
        if file := ask_for_file("export"):
            for key in (_UNREAD, "export_columns_draft"):
                st.session_state.pop(key, None)
            if joined := _read_export(run, file):
                _open_update(run, file, partial(updates.add_export, run.item, joined))
        if _UNREAD in st.session_state:
            file, cause = st.session_state[_UNREAD]
            show_error(cause)
            if chosen := choose_columns(file, {}, "export_columns"):
                options = chosen[1]
                joined = updates.read_export(run.corpus_item, file.content, file.name, **options)
                _open_update(run, file, partial(updates.add_export, run.item, joined, read=options))


def _read_export(run: OpenRun, file: GivenFile) -> Corpus | None:
    """None where the user must say how."""
    try:
        with st.spinner("Reading the reviews"):
            joined = updates.read_export(run.corpus_item, file.content, file.name)
    except InputError as error:
        if not remedies_in(str(error)):
            raise
        st.session_state[_UNREAD] = file, str(error)
        return None
    for warning in set(joined.warnings) - set(run.corpus.warnings):
        if any(remedy.argument == "date_order" for remedy in remedies_in(warning)):
            st.session_state[_UNREAD] = file, warning
            return None
    return joined


def _open_update(run: OpenRun, file: GivenFile | None, add: Callable[[], Item]) -> None:
    choose(add_once(("export", run.item, file), add))
    st.session_state["open_update"] = True
    st.rerun()


def _show_update(selection: Selection) -> None:
    """What the last export brought, if the run came of adding one."""
    run, summary = selection.run, selection.summary
    if "update" not in run.item.details or selection.item != run.corpus_item:
        return
    earlier, changes = updates.since_last_export(run.corpus_item, summary)
    latest = partial(updates.in_last_export, run.corpus_item)
    added = {review.id for review in selection.corpus if latest(review)}
    with st.container(border=True, gap=None):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{updates.describe(run.item, selection.model)}**", width="stretch")
            if updates.before_update(run.item):
                st.button(
                    "Undo",
                    key="undo_update",
                    icon=":material/undo:",
                    size="small",
                    help="Go back to the reviews and findings as they were. What was added, and "
                    "any edit made since, goes to the bin on the Workspace page.",
                    on_click=lambda: choose(updates.undo_update(run.item)),
                )
        found, new = summary.properties(), selection.model.new_findings
        rows = []
        for row in found[found["cluster"].isin(new)].itertuples():
            saying = summary.mentions(row.cluster)["review"].isin(added).sum()
            figure = f"{percent(saying / max(len(added), 1))} of the added reviews"
            rows.append((row, f":violet-badge[new] {title_of(row)}", figure))
        moved = changes[~changes["cluster"].isin(new)]
        for row in moved.head(_MOVED_SHOWN).itertuples():
            rows.append((row, title_of(row), f"{percent(row.before)} → {percent(row.after)}"))
        for row, label, figure in rows:
            if listed_button(label, figure, f"update_{row.cluster}"):
                _open_added_quotes(selection, row.cluster, title_of(row), latest)
        count = counted(len(moved), "older finding") if len(moved) else "No older finding"
        st.caption(
            f"{count} changed beyond chance since {plain(earlier)}. To see all the exports side "
            "by side, open **Compare**."
        )
        show_reading_warnings(run.corpus_item, run.item.details["update"]["warnings"])


@st.dialog("In the added reviews", width="medium")
def _open_added_quotes(
    selection: Selection, cluster: str, title: str, among: Callable[[Review], bool]
) -> None:
    st.markdown(title)
    show_quotes(selection, cluster, among=among, key="update_page")
