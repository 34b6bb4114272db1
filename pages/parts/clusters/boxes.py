"""A box for each cluster, as in Appendix C."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import pandas as pd
import streamlit as st

from core.workspace.frontend import counted
from pages.common import OpenRun, ask_for_page, download_table, plain
from pages.common.polarity import polarity_badge
from pages.parts.clusters.phrase_reviews import show_phrases_and_reviews
from pages.parts.clusters.search import Found

_BOXES_A_PAGE = 12
_PHRASES_A_BOX = 5
_KINDS = {"request": ":violet-badge[request]", "general": ":gray-badge[general]"}


def show_boxes(run: OpenRun, found: Found) -> None:
    shown = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        key = f"boxes_page_{hash(tuple(found.clusters['id']))}"
        page = ask_for_page(len(found.clusters), _BOXES_A_PAGE, key)
        st.space("stretch")
        unplaced = found.phrases[found.phrases["cluster"].isna()]
        label = f"{counted(len(unplaced), 'phrase')} in no cluster"
        if len(unplaced) and st.button(label, key="open_unplaced", type="tertiary"):
            show_phrases_and_reviews(run, "In no cluster", unplaced)
        download_table(found.clusters, "clusters", "Clusters")
        download_table(found.phrases, "phrases", "Phrases")
    members = found.phrases.groupby("cluster")
    for aspect, clusters in groupby(found.clusters.iloc[page].itertuples(), _heading(found)):
        with shown.container(border=bool(aspect), gap="xsmall"):
            if aspect:
                mentions = found.clusters["mentions"][found.clusters["aspect"] == aspect].sum()
                st.markdown(f"**{plain(aspect)}** &ensp;:gray[{counted(int(mentions), 'mention')}]")
            with st.grid(3, min_column_width=260):
                for cluster in clusters:
                    _show_box(run, cluster, members.get_group(cluster.id))


def _heading(found: Found) -> Callable[[Any], str]:
    """A theme of one cluster needs none."""
    sizes = found.clusters["aspect"].value_counts()
    return lambda cluster: cluster.aspect if found.nested and sizes[cluster.aspect] > 1 else ""


def _show_box(run: OpenRun, cluster: Any, phrases: pd.DataFrame) -> None:
    with st.container(border=True, height="stretch", gap="xxsmall", key=f"box_{cluster.id}"):
        side = "" if cluster.kind == "request" else polarity_badge(cluster.polarity)
        marks = [_KINDS.get(cluster.kind), side]
        title = " ".join([*filter(None, marks), f"**{plain(cluster.label)}**"])
        st.markdown(title)
        st.caption(f"{counted(cluster.mentions, 'mention')} · confidence {cluster.confidence:.2f}")
        for phrase in phrases.head(_PHRASES_A_BOX).itertuples():
            st.markdown(f":gray[{phrase.count:,}×] {plain(phrase.text)}")
        st.space("stretch")
        if cluster.top_words:
            st.caption(f"Top words: {plain(cluster.top_words)}", wrap=False)
        label = f"{counted(len(phrases), 'phrase')}, with the reviews"
        if st.button(label, key=f"open_{cluster.id}", size="small"):
            show_phrases_and_reviews(run, cluster.label, phrases, cluster.top_words)
