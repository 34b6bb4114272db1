"""One property's slider and curves, and the reviews that flip."""

from math import ceil

import pandas as pd
import streamlit as st

from core import charts
from core.reviews import Tuning
from pages.common import download_table, link_to, plain, show_chart
from pages.thresholds_parts.draft import Draft
from pages.thresholds_parts.tables import show_measures

_NEAREST = 8
_VERDICTS = {True: "Yes", False: "No"}


def show_property(tuning: Tuning, draft: Draft) -> None:
    left, right = st.columns([2, 5], gap="medium")
    with left:
        cluster = st.selectbox(
            "Property",
            list(draft.titles),
            format_func=draft.titles.__getitem__,
            key="property",
            persist_state="session",
            label_visibility="collapsed",
        )
        reviews = tuning._development_reviews(cluster)
        threshold = _slide(draft, cluster, max(reviews["score"], default=0))
        _show_figures(tuning, draft, cluster)
    with right:
        _show_curves(tuning.curve(cluster), threshold)
    _show_flips(tuning, reviews, cluster, draft.saved[cluster], threshold)


def _slide(draft: Draft, cluster: str, highest_score: float) -> float:
    key = f"threshold_{cluster}"
    st.session_state[key] = draft.thresholds[cluster]
    # The thesis's scores are shares of a review's words, which would crowd into a corner.
    highest = max(highest_score, draft.saved[cluster], draft.own[cluster], st.session_state[key])
    st.slider(
        "Threshold",
        0.0,
        min(ceil(highest * 10 + 0.01) / 10, 1.0),
        step=0.001,
        format="%.3f",
        key=key,
        on_change=lambda: draft.change({cluster: st.session_state[key]}),
        help=f"A review has the property where its score reaches this. Saved: "
        f"{draft.saved[cluster]:.3f}. The model's own: {draft.own[cluster]:.3f}.",
    )
    return draft.thresholds[cluster]


def _show_figures(tuning: Tuning, draft: Draft, cluster: str) -> None:
    now, saved = (tuning.figures(t).loc[cluster] for t in (draft.thresholds, draft.saved))
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        show_measures(now, saved)
    st.caption(
        f"By the {plain(now['reference'])}, {now['positives']:,} of {now['reviews']:,} "
        f"development reviews have it. This threshold finds it in {now['predicted']:,}."
    )


def _show_curves(curve: pd.DataFrame, threshold: float) -> None:
    if curve.empty:
        st.info("No development review is known to have this property, so it has no curve yet.")
        link_to("annotate", "Label some reviews")
        return
    left, right = st.columns([3, 2])
    with left:
        alt = "Precision, recall and F1 at each threshold"
        show_chart(charts.threshold_curves(curve, threshold), curve, "threshold-curves", alt=alt)
    with right:
        alt = "Precision against recall"
        show_chart(charts.precision_recall(curve, threshold), curve, "precision-recall", alt=alt)


def _show_flips(
    tuning: Tuning, reviews: pd.DataFrame, cluster: str, saved: float, threshold: float
) -> None:
    shown = tuning.flips(cluster, saved, threshold)
    if shown.empty:
        heading = "**No review flips yet.** These are the nearest to the threshold."
        nearest = (reviews["score"] - threshold).abs().nsmallest(_NEAREST).index
        shown = reviews.loc[nearest.sort_values()]
    else:
        verb = "gain" if threshold < saved else "lose"
        count = f"1 review {verb}s" if len(shown) == 1 else f"{len(shown):,} reviews {verb}"
        heading = f"**{count} the property,** against the saved threshold of {saved:.3f}."
    has_gold = tuning._has_gold(cluster)
    verdicts = _VERDICTS if has_gold else {True: "Yes"}  # unlisted does not mean no
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(heading, width="stretch")
        download_table(shown, "flips")
    st.dataframe(
        shown.assign(
            reference=[verdicts.get(said, "") for said in shown["reference"]],
            found=shown["score"] >= threshold,
        ),
        hide_index=True,
        row_height=30,
        column_order=["score", "found", "reference", "evidence", "text"],
        column_config={
            "score": st.column_config.NumberColumn("Score", format="%.3f", width=60),
            "found": st.column_config.CheckboxColumn("Found", width=60),
            "reference": st.column_config.TextColumn("Gold" if has_gold else "Listed", width=60),
            "evidence": st.column_config.TextColumn("The best evidence", width=460),
            "text": st.column_config.TextColumn("The review (double-click to read)", width=300),
        },
        alt="The reviews that flip",
    )
