"""One chain's clusters at one sweep."""

import streamlit as st

from core import reviews
from pages.common import plain
from pages.common.polarity import polarity_sign

_CLUSTERS_SHOWN = 30
_PHRASES_A_CLUSTER = 4


def show_clusters_at(training: "reviews.Training", sweep: int | None, key: str) -> None:
    listing = st.container(height=280, gap="xsmall", key="forming")
    phrases = training.clusters_at(sweep, chain=_ask_for_chain(training.settings.chains, key))
    if phrases.empty:
        listing.caption("No phrase is used often enough for the chains to sample it.")
        return
    by_use = phrases.sort_values("count", ascending=False, kind="stable")
    clusters = by_use.groupby("cluster", sort=False)
    lines = []
    for cluster in clusters["count"].sum().nlargest(_CLUSTERS_SHOWN).index:
        members = clusters.get_group(cluster)
        first, *others = members["text"][:_PHRASES_A_CLUSTER]
        sign = polarity_sign(members["polarity"].iloc[0])
        rest = f" :small[:gray[{plain(' · '.join(others))}]]" if others else ""
        lines.append(f"{sign} **{plain(first)}** ({len(members)}){rest}")
    listing.markdown("  \n".join(lines))


def _ask_for_chain(chains: int, key: str) -> int:
    if chains == 1:
        return 1
    return st.segmented_control(
        "Chain",
        range(1, chains + 1),
        default=1,
        required=True,
        format_func="Chain {}".format,
        label_visibility="collapsed",
        key=key,
    )
