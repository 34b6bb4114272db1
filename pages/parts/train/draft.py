"""One chain's clusters at one sweep, and the splits and merges that led to them."""

import pandas as pd
import streamlit as st

from core import reviews
from core.workspace.frontend import counted
from pages.common import plain
from pages.common.polarity import polarity_sign

_CLUSTERS_SHOWN = 30
_PHRASES_A_CLUSTER = 4
_MOVES_SHOWN = 30


def show_clusters_at(training: "reviews.Training", sweep: int | None, key: str) -> None:
    above = st.container(gap="xxsmall")
    chain = _ask_for_chain(training.settings.chains, key)
    phrases, moves = training.clusters_at(sweep, chain), training.splits_and_merges(chain)
    with above:
        listing = st.container(height=170 if len(moves) else 280, gap="xsmall", key="forming")
        _show_moves(moves if sweep is None else moves[moves["sweep"] <= sweep])
    if phrases.empty:
        listing.caption("No phrase is used often enough for the chains to sample it.")
        return
    by_use = phrases.sort_values("count", ascending=False, kind="stable")
    clusters = by_use.groupby("cluster", sort=False)
    lines = []
    for cluster in clusters["count"].sum().nlargest(_CLUSTERS_SHOWN).index:
        members = clusters.get_group(cluster)
        label = members["label"].iloc[:1] if "label" in members else []
        first, *others = list(dict.fromkeys([*label, *members["text"]]))[:_PHRASES_A_CLUSTER]
        sign = polarity_sign(members["polarity"].iloc[0])
        rest = f" :small[:gray[{plain(' · '.join(others))}]]" if others else ""
        lines.append(f"{sign} **{plain(first)}** ({len(members)}){rest}")
    listing.markdown("  \n".join(lines))


def _show_moves(moves: pd.DataFrame) -> None:
    if moves.empty:
        return
    lines, splits = [], moves["after"].map(len) > moves["before"].map(len)
    for move in moves[::-1].head(_MOVES_SHOWN).itertuples():
        before, after = (" + ".join(map(plain, side)) for side in (move.before, move.after))
        mark = ":green-badge[split]" if splits[move.Index] else ":violet-badge[merged]"
        lines.append(f":gray[{move.sweep:,}] {mark} {before} → **{after}**")
    counts = f"{counted(sum(splits), 'split')} and {counted(sum(~splits), 'merge')}"
    st.caption(f"{counts}, the latest first")
    st.container(height=110, key="moves").markdown("  \n".join(f":small[{line}]" for line in lines))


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
