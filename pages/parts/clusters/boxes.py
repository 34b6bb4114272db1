"""A box for each cluster, as in Appendix C."""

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


def show_boxes(run: OpenRun, found: Found) -> None:
    grid = st.grid(3, min_column_width=260)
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
    for cluster in found.clusters.iloc[page].itertuples():
        with grid:
            _show_box(run, cluster, found.phrases[found.phrases["cluster"] == cluster.id])


def _show_box(run: OpenRun, cluster: Any, phrases: pd.DataFrame) -> None:
    with st.container(border=True, height="stretch", gap="xxsmall", key=f"box_{cluster.id}"):
        st.markdown(f"{polarity_badge(cluster.polarity)} **{plain(cluster.label)}**", wrap=False)
        st.caption(f"{counted(cluster.mentions, 'mention')} · confidence {cluster.confidence:.2f}")
        for phrase in phrases.head(_PHRASES_A_BOX).itertuples():
            st.markdown(f":gray[{phrase.count:,}×] {plain(phrase.text)}", wrap=False)
        st.space("stretch")
        if cluster.top_words:
            st.caption(f"Top words: {plain(cluster.top_words)}", wrap=False)
        label = f"{counted(len(phrases), 'phrase')}, with the reviews"
        if st.button(label, key=f"open_{cluster.id}", size="small"):
            show_phrases_and_reviews(run, cluster.label, phrases, cluster.top_words)
