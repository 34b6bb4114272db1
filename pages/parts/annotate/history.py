"""The whole log, where one's own entries can be undone or redone, and others' edits disputed."""

from functools import partial

import streamlit as st

from pages.common import download_table
from pages.parts.annotate.desk import Desk


def show_history(desk: Desk) -> None:
    history = desk.annotations.history()
    if desk.blind:
        history = history[history["annotator"] == desk.annotator.name]
    if history.empty:
        st.caption("Every edit and label will be listed here, with who made it.")
        return
    event = st.dataframe(
        history.assign(undone=history["undone"].map({True: "undone", False: ""})),
        key=f"history_{len(desk.state.log)}",
        on_select="rerun",
        selection_mode="single-row",
        height=min(350, 40 + 30 * len(history)),
        row_height=30,
        hide_index=True,
        column_order=["time", "annotator", "summary", "undone"],
        column_config={
            "time": st.column_config.DatetimeColumn("When (UTC)", format="D MMM, HH:mm"),
            "annotator": "Who",
            "summary": st.column_config.TextColumn("What", width="large"),
            "undone": "",
        },
        alt="Every entry of the log, newest first",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        for row in event.selection.rows:
            _offer_action(desk, history["id"].iloc[row])
        st.caption("Tick an entry to undo or redo your own, or to dispute a colleague's edit.")
        download_table(history, "history")


def _offer_action(desk: Desk, chosen: str) -> None:
    annotator = desk.annotator
    for label, entries, verb in (
        ("Undo this", annotator._undoable(), annotator.undo),
        ("Redo this", annotator._redoable(), annotator.redo),
        ("Dispute this", annotator._disputable(), annotator.dispute),
    ):
        if any(entry.id == chosen for entry in entries):
            desk.button(label, f"{verb.__name__}_chosen", partial(verb, chosen))
