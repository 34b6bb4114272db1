"""One property's slider and curves, and the reviews that flip."""

import numpy as np
import pandas as pd
import streamlit as st

from core import charts
from core.reviews import Tuning
from pages.common import download_table, link_to, plain
from pages.common.paging import ask_for_page
from pages.parts.thresholds.draft import Draft
from pages.parts.thresholds.tables import show_measures

_CHARTS = {"By threshold": charts.threshold_curves, "Precision by recall": charts.precision_recall}
_FLIPS_A_PAGE = 6
_NEAREST_ON_EACH_SIDE = 3
_LONGEST_QUOTE = 130


def show_property(tuning: Tuning, draft: Draft) -> None:
    choosing, sliding, measuring = st.columns([7, 5, 6], gap="medium")
    cluster = choosing.selectbox(
        "Property",
        list(draft.titles),
        format_func=draft.titles.__getitem__,
        key="tuned_property",
        persist_state="session",
    )
    reviews = tuning.reviews(cluster)
    with sliding:
        _slide(draft, cluster, reviews["score"].to_numpy())
    saved, threshold = draft.saved[cluster], draft.thresholds[cluster]
    now, before = (
        tuning.figures({cluster: value}, only=[cluster]).loc[cluster]
        for value in (threshold, saved)
    )
    with measuring:
        show_measures(now, before)

    left, right = st.columns([4, 5], gap="medium")
    with left.container(gap="xsmall"):
        _show_curve(tuning.curve(cluster), threshold)
        st.caption(
            f"By the {plain(now['reference'])}, {now['positives']:,} of {now['reviews']:,} "
            f"development reviews have it. This threshold finds it in {now['predicted']:,}."
        )
    with right.container(gap="xsmall"):
        flips = tuning.flips(cluster, saved, threshold)
        _show_flips(flips, reviews, saved, threshold, has_gold=tuning.has_gold(cluster))


def _slide(draft: Draft, cluster: str, scores: np.ndarray) -> None:
    """Its steps lie between the reviews' scores. Even steps would miss where they crowd."""
    key, own, saved = f"threshold_{cluster}", draft.own[cluster], draft.saved[cluster]
    between = {float(_written(value)) for value in (*(scores[1:] + scores[:-1]) / 2, 1.0)}
    steps = {_written(value): value for value in (*between, own, saved, draft.thresholds[cluster])}
    st.session_state[key] = _written(draft.thresholds[cluster])
    st.select_slider(
        "Threshold",
        sorted(steps, key=float),
        key=key,
        on_change=lambda: draft.change({cluster: steps[st.session_state[key]]}),
        help=f"A review has the property where its score reaches this. Each step is about one "
        f"review. Saved: {_written(saved)}. The model's own: {_written(own)}.",
    )


def _written(score: float) -> str:
    """With enough digits to tell apart the scores that crowd near 0, and those near 1."""
    nines = int(-np.log10(1 - score)) if 0.5 < score < 1 else 0
    return f"{score:.{max(3, nines + 2)}g}"


def _show_curve(curve: pd.DataFrame, threshold: float) -> None:
    if curve.empty:
        st.info("No development review is known to have this property, so it has no curve yet.")
        link_to("annotate", "Label some reviews")
        return
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        kind = st.segmented_control(
            "Chart",
            list(_CHARTS),
            default=next(iter(_CHARTS)),
            required=True,
            key="curve",
            label_visibility="collapsed",
        )
        download_table(curve, "curve")
    alt = "Precision and recall as the threshold moves"
    st.altair_chart(_CHARTS[kind](curve, threshold), width="stretch", alt=alt)


def _show_flips(
    flips: pd.DataFrame, reviews: pd.DataFrame, saved: float, threshold: float, *, has_gold: bool
) -> None:
    if flips.empty:
        heading = "**No review flips yet.** These would be the first."
        found = int((reviews["score"] >= threshold).sum())
        flips = reviews.iloc[max(found - _NEAREST_ON_EACH_SIDE, 0) : found + _NEAREST_ON_EACH_SIDE]
    else:
        verb = "gain" if threshold < saved else "lose"
        count = f"1 review {verb}s" if len(flips) == 1 else f"{len(flips):,} reviews {verb}"
        heading = f"**{count} the property,** against the saved {_written(saved)}."
    # A review that does not list the property may still have it.
    badges = {True: ":green-badge[gold: yes]", False: ":red-badge[gold: no]"}
    badges = badges if has_gold else {True: ":green-badge[listed]"}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(heading, width="stretch")
        download_table(flips, "flips")
    listing = st.container(gap="xsmall", key="flips")
    page = ask_for_page(len(flips), _FLIPS_A_PAGE, f"flips_{hash(tuple(flips['review']))}")
    for row in flips.iloc[page].itertuples():
        quote = row.evidence or row.text
        quote = plain(quote[:_LONGEST_QUOTE]) + "…" * (len(quote) > _LONGEST_QUOTE)
        listing.markdown(
            f":gray[{_written(row.score)}] &ensp;“{quote}” {badges.get(row.reference, '')}",
            help=plain(f"Review {row.review}: {row.text}"),
        )
