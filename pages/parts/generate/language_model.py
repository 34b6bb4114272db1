"""Titles from the user's own language model."""

import streamlit as st

from core.workspace.frontend import stoppable
from core.workspace.outlines import Outline
from pages.common import show_progress
from pages.common.language_model import MARK, offer_language_model
from pages.parts.generate.editing import OpenContents

_ASKING = "language model"


def offer_proposals(outline: Outline) -> None:
    job = outline.item.job(_ASKING)
    with st.popover("Your model", icon=MARK, key="language_model"), st.container(width=380):
        what, busy = (
            "the text of each section, or excerpts of a long one,",
            bool(job and job.running),
        )
        if model := offer_language_model(outline.item, what, "Ask for titles", busy):
            st.session_state["asking_for_titles"] = True
            outline.item.start(
                _ASKING, lambda progress, stop: outline.ask(model, stoppable(progress, stop))
            )
        st.caption(
            f"Its titles go through the same checks as ours, and are marked {MARK}. "
            "Pinned titles stay, and Undo takes its titles away."
        )


def show_asking(current: OpenContents) -> None:
    """A bar while it is asked, and then once the reason if it failed."""
    outline = current.outline
    job = outline.item.job(_ASKING)
    if job and (st.session_state.pop("asking_for_titles", False) or job.running):
        if job.running:
            st.session_state["asking_for_titles"] = True
        elif Outline.of(outline.item).proposals != outline.proposals:  # it ended during this run
            st.rerun()
        show_progress(job, changed=lambda: outline.latest_proposals != current.asked)
