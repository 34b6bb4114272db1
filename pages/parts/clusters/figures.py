"""The heat maps of similarities and correlations, and the map of the phrases."""

import numpy as np
import pandas as pd
import streamlit as st

from core import charts, reviews
from pages.common import OpenRun, plain, show_chart
from pages.common.polarity import polarity_sign
from pages.parts.clusters.search import Found

_PHRASES_IN_HEAT_MAP = 24
_CLUSTERS_AT_FIRST = 6
_CORRELATED = 20
_PAIRS = 8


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


def show_correlations(run: OpenRun, found: Found) -> None:
    correlations, clusters = run.model.correlations(), found.clusters
    if correlations is None or len(clusters) < 2:
        st.info("Correlations take two clusters or more. Widen the search.")
        return
    table = correlations.loc[clusters["id"], clusters["id"]]
    left, right = st.columns([3, 2], gap="medium")
    with left:
        shown = clusters[clusters["id"].isin(clusters.nlargest(_CORRELATED, "mentions")["id"])]
        show_chart(
            charts.correlation_heat_map(table, shown),
            table.rename_axis(index="cluster"),
            "correlations",
            alt="How far each pair of the most mentioned properties occurs together",
        )
    names = {c.id: f"{polarity_sign(c.polarity)} {plain(c.label)}" for c in clusters.itertuples()}
    pairs = table.where(np.tri(len(table), k=-1, dtype=bool)).stack().nlargest(_PAIRS)
    lines = [
        f":gray[{value:.2f}] &ensp;{names[first]} :gray[with] {names[second]}"
        for (first, second), value in pairs[pairs > 0].items()
    ]
    right.markdown("  \n".join(["**Most correlated**", *lines]))
    right.caption(
        "Above 0, two properties occur together more than chance would have it. That shows no "
        "cause, and a very high figure may mean twins to merge. A merged or split cluster has no "
        "figure until a refit."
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
