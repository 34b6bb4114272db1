"""The Clusters page: its search, a box for each cluster (Appendix C), and its figures."""

from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from core import charts, reviews
from core.reviews import Corpus, Review
from core.workspace.frontend import counted, masked
from pages.common import OpenRun, ask_for_page, download_table, plain, show_chart
from pages.common.messages import polarity_badge, polarity_sign

_POLARITIES = {"+": "Pros", "-": "Cons"}
_ORDERS = {
    "By theme": ("mentions", False),
    "Most mentioned": ("mentions", False),
    "Least confident": ("confidence", True),
    "By name": ("label", True),
}

_BOXES_A_PAGE = 12
_PHRASES_A_BOX = 5
_KINDS = {"request": ":violet-badge[request]", "general": ":gray-badge[general]"}

_REVIEWS_A_PAGE = 5
_DIALOG_HEIGHT = 420

_PHRASES_IN_HEAT_MAP = 24
_CLUSTERS_AT_FIRST = 6
_CORRELATED = 20
_PAIRS = 8


class Found(NamedTuple):
    """The clusters to show, in order, and the phrases that match."""

    clusters: pd.DataFrame
    phrases: pd.DataFrame
    narrowed: bool  # by a search or a polarity
    nested: bool  # the clusters of one theme come together


def search_clusters(run: OpenRun) -> Found:
    clusters, phrases = run.model.clusters(), run.model.phrases()
    placed = phrases.loc[phrases["cluster"].notna(), "count"].sum() / max(phrases["count"].sum(), 1)
    summary = counted(len(clusters), "cluster")
    if not run.model.mined:  # a model that chose its own phrases has placed them all
        summary += f", which hold {placed:.0%} of all mentions"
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


def show_boxes(run: OpenRun, found: Found) -> None:
    shown = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        key = f"boxes_page_{hash(tuple(found.clusters['id']))}"
        page = ask_for_page(len(found.clusters), _BOXES_A_PAGE, key)
        st.space("stretch")
        unplaced = found.phrases[found.phrases["cluster"].isna()]
        label = f"{counted(len(unplaced), 'phrase')} in no cluster"
        if len(unplaced) and st.button(label, key="open_unplaced", type="tertiary"):
            _show_phrases_and_reviews(run, "In no cluster", unplaced)
        download_table(found.clusters, "clusters", "Clusters")
        download_table(found.phrases, "phrases", "Phrases")
    members, checks = found.phrases.groupby("cluster"), _check_marks(run.model)
    for aspect, clusters in groupby(found.clusters.iloc[page].itertuples(), _heading(found)):
        with shown.container(border=bool(aspect), gap="xsmall"):
            if aspect:
                mentions = found.clusters["mentions"][found.clusters["aspect"] == aspect].sum()
                st.markdown(f"**{plain(aspect)}** &ensp;:gray[{counted(int(mentions), 'mention')}]")
            with st.grid(3, min_column_width=260):
                for cluster in clusters:
                    _show_box(
                        run, cluster, members.get_group(cluster.id), checks.get(cluster.id, "")
                    )


def _check_marks(model: reviews.Model) -> dict[str, str]:
    if not model.answers:
        return {}
    rows = model.checks().itertuples()
    return {row.id: f" · :{'red' if row.failed else 'gray'}[{row.check}]" for row in rows}


def _heading(found: Found) -> Callable[[Any], str]:
    """A theme of one cluster needs none."""
    sizes = found.clusters["aspect"].value_counts()
    return lambda cluster: cluster.aspect if found.nested and sizes[cluster.aspect] > 1 else ""


def _show_box(run: OpenRun, cluster: Any, phrases: pd.DataFrame, check: str) -> None:
    with st.container(border=True, height="stretch", gap="xxsmall", key=f"box_{cluster.id}"):
        side = "" if cluster.kind == "request" else polarity_badge(cluster.polarity)
        marks = [_KINDS.get(cluster.kind), side]
        title = " ".join([*filter(None, marks), f"**{plain(cluster.label)}**"])
        st.markdown(title)
        mentions = counted(cluster.mentions, "mention")
        st.caption(f"{mentions} · confidence {cluster.confidence:.2f}{check}")
        for phrase in phrases.head(_PHRASES_A_BOX).itertuples():
            st.markdown(f":gray[{phrase.count:,}×] {plain(phrase.text)}")
        st.space("stretch")
        if cluster.top_words:
            st.caption(f"Top words: {plain(cluster.top_words)}", wrap=False)
        label = f"See {counted(len(phrases), 'phrase')} in the reviews"
        if st.button(label, key=f"open_{cluster.id}", size="small"):
            _show_phrases_and_reviews(run, cluster.label, phrases, cluster.top_words)


@st.dialog("Phrases and their reviews", width="large")
def _show_phrases_and_reviews(
    run: OpenRun, title: str, phrases: pd.DataFrame, top_words: str = ""
) -> None:
    words = f" &ensp; :gray[Top words: {plain(top_words)}]" if top_words else ""
    st.markdown(f"**{plain(title)}**{words}")
    left, right = st.columns([2, 3])
    rows = left.dataframe(
        phrases[["text", "count", "confidence"]],
        height=_DIALOG_HEIGHT,
        hide_index=True,
        column_config={
            "text": st.column_config.TextColumn("Phrase", width="medium"),
            "count": "Uses",
            "confidence": st.column_config.NumberColumn("Confidence", format="%.2f"),
        },
        on_select="rerun",
        selection_mode="single-row-required",
        key=f"phrases_of_{hash(tuple(phrases['id']))}",
        alt="The phrases. Choose one to read its reviews.",
    ).selection.rows
    phrase = phrases.iloc[rows[0] if rows else 0]
    behind = _reviews_by_phrase(run.item.id, run.corpus, run.model).get(phrase["id"], [])
    with right.container(height=_DIALOG_HEIGHT, border=False):
        st.caption(f"Reviews with “{plain(phrase['text'])}”: {len(behind):,}")
        listing = st.container()
        page = ask_for_page(len(behind), _REVIEWS_A_PAGE, f"reviews_of_{phrase['id']}")
        with listing:
            for review in behind[page]:
                _show_review(review)


def _show_review(review: Review) -> None:
    with st.container(border=True, gap="xsmall"):
        rating = "" if review.rating is None else f" · rated {review.rating:g}"
        st.caption(plain(review.product or f"Review {review.id}") + rating)
        for polarity in dict.fromkeys(phrase.polarity for phrase in review.keyphrases):
            listed = "; ".join(p.text for p in review.keyphrases if p.polarity == polarity)
            st.markdown(f"{polarity_badge(polarity)} {plain(masked(listed))}")
        if review.full_text:
            st.text(masked(review.full_text))


@st.cache_resource(max_entries=4, show_spinner="Finding the reviews")
def _reviews_by_phrase(
    run_id: str, _corpus: Corpus, _model: reviews.Model
) -> dict[str, list[Review]]:
    index = defaultdict(list)
    for review in _model.find_phrases(_corpus):
        for phrase in {keyphrase.id for keyphrase in review.keyphrases}:
            index[phrase].append(review)
    return dict(index)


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
        st.info("Correlations need at least two clusters. Widen the search.")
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
        "Above 0, two properties occur together more often than by chance. A very high figure may "
        "mean that they are duplicates, which you can merge. A merged or split cluster has no "
        "figure until you train again."
    )


def show_map(run: OpenRun, found: Found) -> None:
    points = _places(run.key, run.model)
    highlight = found.phrases["id"] if found.narrowed else None
    chart = charts.phrase_map(points, run.model.clusters(), highlight=highlight)
    show_chart(chart, points, "phrase-map", alt="The most used phrases, with similar ones together")
    st.caption(
        f"The {len(points):,} most used phrases. Similar ones lie close together, and commoner "
        "ones are larger. Point at one to light up its cluster, and scroll to zoom."
    )


@st.cache_data(max_entries=8, show_spinner="Laying out the phrases")
def _places(key: str, _model: "reviews.Model") -> pd.DataFrame:
    return _model.phrase_map()
