"""The line above the tabs: what was last saved, with its undo."""

from functools import partial

import streamlit as st

from core.reviews._annotation.disagreements import is_contested
from pages.common import plain
from pages.parts.annotate.desk import Desk


def show_status(desk: Desk) -> None:
    if not desk.name:
        st.markdown(":primary[**Type your name above to begin.**] Your work is saved under it.")
        return
    last = next(reversed(desk.annotator._undoable()), None)
    entry = last.id if last else None
    key, undo = f"undo_{entry}", partial(desk.annotator.undo, entry)
    desk.button(
        "Undo", key, undo, icon=":material/undo:", shortcut="Z", disabled=not last, size="small"
    )
    if last is None:
        st.caption("Each edit is saved at once, and applies on every page.")
    elif not desk.blind and is_contested(desk.state, last):
        st.caption(
            f"{plain(last.summary)}. :orange[A colleague differs: settle it under Agreement.]"
        )
    else:
        st.caption(f":material/check: {plain(last.summary)}")
