"""The line above the tabs: what was last saved, with its undo."""

from functools import partial

import streamlit as st

from pages.common import plain
from pages.parts.annotate.session import Session


def show_status(session: Session) -> None:
    if not session.run.may_annotate:
        owner = plain(session.run.item.owner or "a teacher")
        st.markdown(f"This run is shared with you to read. To annotate it, ask {owner}.")
        return
    if not session.name:
        st.markdown(":primary[**Type your name above to begin.**] Your work is saved under it.")
        return
    last = next(session.annotator.history().query("can == 'undo'").itertuples(), None)
    entry = last.id if last else None
    key, undo = f"undo_{entry}", partial(session.annotator.undo, entry)
    session.button(
        "Undo", key, undo, icon=":material/undo:", shortcut="Z", disabled=not last, size="small"
    )
    if last is None:
        st.caption("Each edit is saved at once, and applies on every page.")
    elif session.annotator.is_contested(last.id):
        st.caption(
            f"{plain(last.summary)}. :orange[A colleague differs: settle it under Agreement.]"
        )
    else:
        st.caption(f":material/check: {plain(last.summary)}")
