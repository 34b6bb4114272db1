"""The Clusters page's toolbar, and what it finds."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from core.workspace.frontend import counted
from pages.common import OpenRun

_POLARITIES = {"+": "Pros", "-": "Cons"}
_ORDERS = {
    "By theme": ("mentions", False),
    "Most mentioned": ("mentions", False),
    "Least confident": ("confidence", True),
    "By name": ("label", True),
}


class Found(NamedTuple):
    """The clusters to show, in order, and the phrases that match. `narrowed` is not all of them."""

    clusters: pd.DataFrame
    phrases: pd.DataFrame
    narrowed: bool
    nested: bool  # the clusters of one theme come together


def search_clusters(run: OpenRun) -> Found:
    clusters, phrases = run.model.clusters(), run.model.phrases()
    placed = phrases.loc[phrases["cluster"].notna(), "count"].sum() / max(phrases["count"].sum(), 1)
    summary = counted(len(clusters), "cluster")
    if not run.model.mined:  # a model that chose its own phrases has placed them all
        summary += f", with {placed:.0%} of all mentions"
    with st.container(horizontal=True, vertical_alignment="center"):
        query = st.text_input(
            "Search",
            placeholder="Search phrases",
            icon=":material/search:",
            label_visibility="collapsed",
            key="cluster_search",
            width=240,
        ).strip()
        polarity = None
        if clusters["polarity"].nunique() > 1:
            polarity = st.segmented_control(
                "Polarity",
                list(_POLARITIES),
                format_func=_POLARITIES.__getitem__,
                label_visibility="collapsed",
                key="cluster_polarity",
                size="large",
            )
        order = st.selectbox(
            "Order", list(_ORDERS), label_visibility="collapsed", key="cluster_order", width=170
        )
        st.caption(summary, text_alignment="right")

    if polarity:
        clusters, phrases = (frame[frame["polarity"] == polarity] for frame in (clusters, phrases))
    if query:
        named = clusters["id"][_contains(clusters["label"], query)]
        matching = phrases[_contains(phrases["text"], query)]
        phrases = phrases[phrases["id"].isin(matching["id"]) | phrases["cluster"].isin(named)]
        clusters = clusters[clusters["id"].isin(phrases["cluster"])]
    column, ascending = _ORDERS[order]
    clusters = clusters.sort_values(column, ascending=ascending, kind="stable")
    if query and column == "mentions":
        hits = clusters["id"].map(phrases.groupby("cluster")["count"].sum())
        clusters = clusters.loc[hits.sort_values(ascending=False, kind="stable").index]
    nested = order == "By theme" and not query
    return Found(
        _by_theme(clusters) if nested else clusters, phrases, bool(query or polarity), nested
    )


def _by_theme(clusters: pd.DataFrame) -> pd.DataFrame:
    """The most mentioned theme first. General praise and blame is no property, and comes last."""
    is_general = clusters["kind"] == "general"
    clusters = clusters.assign(
        aspect=clusters["aspect"].mask(is_general, "General praise and blame")
    )
    mentions = clusters.groupby("aspect")["mentions"].transform("sum").mask(is_general, 0)
    order = pd.DataFrame({"rarity": -mentions, "aspect": clusters["aspect"]})
    return clusters.loc[order.sort_values(list(order), kind="stable").index]


def _contains(texts: pd.Series, query: str) -> pd.Series:
    return texts.str.casefold().str.contains(query.casefold(), regex=False)
