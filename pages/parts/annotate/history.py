"""The whole log, where one's own entries can be undone or redone, and others' edits disputed."""

from functools import partial

import streamlit as st

from pages.common import download_table
from pages.parts.annotate.session import Session


def show_history(session: Session) -> None:
    history = session.annotator.history()
    if history.empty:
        st.caption("Every edit and label will be listed here, with who made it.")
        return
    event = st.dataframe(
        history.assign(undone=history["undone"].map({True: "undone", False: ""})),
        key=f"history_{session.annotations.revision}",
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
        for chosen, verb in history.iloc[event.selection.rows][["id", "can"]].to_numpy():
            if verb:
                action = partial(getattr(session.annotator, verb), chosen)
                session.button(f"{verb.title()} this", f"{verb}_chosen", action)
        st.caption("Tick an entry to undo or redo your own, or to dispute a colleague's edit.")
        download_table(history.drop(columns="can"), "history")
