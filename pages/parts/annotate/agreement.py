"""How far annotators agree, and settling where they do not."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.reviews._annotation.agreement import ALL_PROPERTIES, MODEL
from core.reviews._annotation.disagreements import Disagreement, disagreements
from pages.common import background, download_table, plain
from pages.common.paging import ask_for_page
from pages.parts.annotate.desk import Desk

_DISAGREEMENTS_A_PAGE = 5
_COLUMNS: dict[str, Any] = {
    "first": "Between",
    "second": "And",
    "property": "Property",
    "reviews": "Reviews",
    "scope": st.column_config.TextColumn(
        "On", help="The phrases that both checked, or all of them, where the rest agree anyway"
    ),
    "phrases": st.column_config.NumberColumn("Phrases", format="localized"),
    "same": st.column_config.NumberColumn("Same", format="%.2f", help="The share of equal answers"),
    "kappa": st.column_config.NumberColumn("Kappa", format="%.2f", help="Cohen's κ"),
    "rand": st.column_config.NumberColumn("Rand", format="%.2f"),
    "adjusted_rand": st.column_config.NumberColumn("Adjusted", format="%.2f"),
}


def show_agreement(desk: Desk) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        _on_labels(desk)
    with right:
        _on_clusters(desk.annotations.cluster_agreement())
    found = disagreements(desk.state)
    st.markdown(f"**Disagreements to settle: {len(found):,}**")
    if not found:
        return
    st.caption(
        "Click the right answer. Until then the first answer holds for the clusters, and a "
        "disputed label stays out of the gold."
    )
    for disagreement in found[ask_for_page(len(found), _DISAGREEMENTS_A_PAGE, "disagreements")]:
        _offer_settling(desk, disagreement)


def _on_labels(desk: Desk) -> None:
    st.markdown("**On review labels**", help="Kappa is 1 for full agreement and 0 for chance.")
    if not desk.state.labels.annotators:
        st.caption("This needs labelled reviews.")
        return
    table = background(
        desk.run.item,
        ("label agreement", len(desk.state.log)),
        lambda progress, _: desk.annotations.label_agreement(progress=progress),
    )
    if table is None:
        return
    overall = table[table["property"] == ALL_PROPERTIES].drop(columns="property")
    _show(overall, "Agreement on labels")
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("By property", type="tertiary", size="small"):
            _show(table[table["property"] != ALL_PROPERTIES], "Agreement by property")
        download_table(table, "label-agreement")
    if set(table["second"]) == {MODEL}:
        st.caption("No review has two people's labels yet. Ask a colleague to work blind.")


def _on_clusters(table: pd.DataFrame) -> None:
    st.markdown(
        "**On clusters**",
        help="The Rand index is high for almost any clustering. The adjusted one is 0 for chance.",
    )
    if table.empty:
        st.caption("This needs an edit or an approval of a phrase or a cluster.")
        return
    _show(table, "Agreement on clusters")
    download_table(table, "cluster-agreement")


def _show(table: pd.DataFrame, alt: str) -> None:
    st.dataframe(table, hide_index=True, column_config=_COLUMNS, placeholder="–", alt=alt)


def _offer_settling(desk: Desk, disagreement: Disagreement) -> None:
    kind, subject, _ = disagreement.sides[0].decision
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(disagreement.question), width="stretch")
            for side in disagreement.sides:
                desk.button(
                    f"{plain(side.answer)} :gray[({plain(', '.join(side.annotators))})]",
                    f"settle_{side.id}",
                    partial(desk.annotator.settle, side.id),
                )
        if kind == "label":
            st.caption(plain(desk.state.reviews[subject[0]].text))
