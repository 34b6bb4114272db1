"""What a method has learned to prefer, and to avoid."""

import pandas as pd
import streamlit as st

from core import charts, toc
from pages.common import show_chart
from pages.common.title_methods import METHODS_HELP, method_label

_FROM_EACH_END = 8
_PARTS = {"local": "Local model: one section's title", "global": "Global model: titles together"}


def show_weights(model: "toc.TitleModel") -> None:
    offered = [method for method in model.methods if method != "keyword"]
    if not offered:
        st.info("The keyword method learns nothing, so it has no weights.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.segmented_control(
            "Method",
            offered,
            default="hd" if "hd" in offered else offered[0],
            required=True,
            format_func=method_label,
            help=METHODS_HELP,
            size="large",
            key=f"weights_of_{'_'.join(offered)}",
        )
        sought = st.text_input("Find a feature", placeholder="TF*IDF, tag, sibling…", key="feature")
    weights = model.weights(method)
    found = weights[weights["feature"].str.contains(sought.strip(), case=False, regex=False)]
    if found.empty:
        st.info("No feature has that in its name.")
    for column, (part, features) in zip(
        st.columns(2, gap="medium"), found.groupby("part", sort=False), strict=False
    ):
        ends = _highest_and_lowest(features)
        with column:
            extent = f"the highest and lowest of {len(features):,}"
            note = f" :gray[({extent})]" if len(ends) < len(features) else ""
            st.markdown(f"**{_PARTS[part]}**{note}")
            chart = charts.feature_bars(ends, most=len(ends))
            show_chart(chart, features, f"{part}_weights", alt=f"The {part} model's weights")


def _highest_and_lowest(features: pd.DataFrame) -> pd.DataFrame:
    ordered = features.sort_values("weight")
    return ordered.drop(ordered.index[_FROM_EACH_END:-_FROM_EACH_END])
