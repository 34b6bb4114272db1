"""The numbers of sections that the text supports, one click apart."""

import streamlit as st

from core.workspace.outlines import Outline
from pages.parts.generate.editing import choose_fineness


def offer_finenesses(outline: Outline) -> None:
    offered = {each.segments: each for each in outline.finenesses}
    if len(offered) < 2:
        return

    def divide_as_chosen() -> None:
        if st.session_state["fineness"] is not None:
            choose_fineness(outline, st.session_state["fineness"])

    st.session_state["fineness"] = outline.fineness if outline.fineness in offered else None
    st.segmented_control(
        "Numbers of sections that the text supports",
        list(offered),
        format_func=lambda count: f"{offered[count].name.capitalize()}: {count:,}",
        key="fineness",
        label_visibility="collapsed",
        on_change=divide_as_chosen,
    )
