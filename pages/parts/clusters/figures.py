"""The similarity heat map and the map of the phrases."""

import pandas as pd
import streamlit as st

from core import charts, reviews
from pages.common import OpenRun, show_chart
from pages.parts.clusters.search import Found

_PHRASES_IN_HEAT_MAP = 24
_CLUSTERS_AT_FIRST = 6


def show_heat_map(run: OpenRun, found: Found) -> None:
    names = {
        c.id: f"{c.polarity} {c.label} ({c.id})".strip()
        for c in found.clusters.fillna({"polarity": ""}).itertuples()
    }
    figure = st.container()
    chosen = st.multiselect(
        "Clusters, each with its most used phrases",
        list(names),
        list(names)[:_CLUSTERS_AT_FIRST],
        format_func=names.__getitem__,
        key=f"heat_map_{hash(tuple(names))}",
    )
    if not chosen:
        figure.info("Choose some clusters to compare.")
        return
    each = max(2, _PHRASES_IN_HEAT_MAP // len(chosen))
    ids = found.phrases.groupby("cluster")["id"]
    similarity = run.model.similarity(
        [i for cluster in chosen for i in ids.get_group(cluster)[:each]]
    )
    with figure:
        show_chart(
            charts.similarity_heat_map(similarity),
            similarity.rename_axis(index="phrase"),
            "similarity",
            alt="Similarity of each pair of phrases. Clusters are blocks on the diagonal.",
        )


def show_map(run: OpenRun, found: Found) -> None:
    points = _places(run.key, run.model)
    highlight = found.phrases["id"] if found.narrowed else None
    chart = charts.phrase_map(points, run.model.clusters(), highlight=highlight)
    show_chart(chart, points, "phrase-map", alt="The most used phrases, with similar ones together")
    st.caption(
        f"The {len(points):,} most used phrases. Near means alike, and larger means used more. "
        "Point at one to light up its cluster, and scroll to zoom."
    )


@st.cache_data(max_entries=8, show_spinner="Laying out the phrases")
def _places(key: str, _model: "reviews.Model") -> pd.DataFrame:
    return _model.phrase_map()
