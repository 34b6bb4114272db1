"""The numbers of sections that the text supports, one click apart."""

import streamlit as st

from core.workspace.outlines import Outline
from pages.parts.generate.editing import divide


def offer_finenesses(outline: Outline) -> None:
    offered = {each.segments: each for each in outline.finenesses}
    if len(offered) < 2:
        return

    def divide_as_chosen() -> None:
        if st.session_state["fineness"] is not None:
            divide(outline, st.session_state["fineness"], None)

    count = len(outline.tree.children)
    st.session_state["fineness"] = count if count in offered and outline.shape else None
    st.segmented_control(
        "Numbers of sections that the text supports",
        list(offered),
        format_func=lambda count: f"{offered[count].name.capitalize()}: {count:,}",
        key="fineness",
        label_visibility="collapsed",
        on_change=divide_as_chosen,
    )
