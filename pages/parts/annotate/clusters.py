"""One cluster at a time: rename, merge, discard or approve it, or act on some of its phrases."""

from functools import partial

import pandas as pd
import streamlit as st

from core.reviews._annotation.clustering import NO_CLUSTER
from pages.common.refusals import attempt
from pages.parts.annotate.desk import Desk

_OPEN = "open_cluster"


def edit_clusters(desk: Desk) -> None:
    if not desk.view.titles:
        st.info("Every cluster has been discarded. Undo that in the history.")
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        cluster = _choose_cluster(desk)
        _rename(desk, cluster)
        _merge(desk, cluster)
        with st.container(horizontal=True):
            approve = partial(desk.annotator.approve_cluster, cluster)
            discard = partial(desk.annotator.discard_cluster, cluster)
            desk.button("Approve all of it", f"approve_cluster_{cluster}", approve)
            desk.button("Discard the cluster", f"discard_cluster_{cluster}", discard)
        st.caption("Tick phrases on the right to move, split off, approve or discard them.")
    with right:
        _edit_phrases(desk, cluster)


def _choose_cluster(desk: Desk) -> str:
    view = desk.view
    # After a merge, go on with the cluster that took this one in.
    cluster = view.resolve(st.session_state.get(_OPEN))
    st.session_state[_OPEN] = cluster if cluster in view.titles else next(iter(view.titles))
    mentions = view.clusters["mentions"]
    chosen: str = st.selectbox(
        "Cluster",
        list(view.titles),
        format_func=lambda option: f"{view.titles[option]} ({mentions[option]:,})",
        key=_OPEN,
        persist_state="session",
    )
    return chosen


def _rename(desk: Desk, cluster: str) -> None:
    name = desk.view.names[cluster]
    key = f"rename_{cluster}"
    st.session_state[key] = name
    st.text_input(
        "Its name",
        key=key,
        max_chars=80,
        on_change=attempt,
        args=(lambda: desk.annotator.rename(cluster, st.session_state[key]),),
        disabled=not desk.name,
    )


def _merge(desk: Desk, cluster: str) -> None:
    view, key = desk.view, f"merge_{cluster}"
    others = view.nearest(view.members(cluster).index[0], desk.run.fitted, len(view.titles))

    def merge() -> None:
        into, st.session_state[key] = st.session_state[key], None
        if into:
            desk.annotator.merge(cluster, into=into)

    st.selectbox(
        "Merge it into",
        others,
        index=None,
        format_func=view.titles.__getitem__,
        key=key,
        on_change=attempt,
        args=(merge,),
        placeholder="The most alike come first",
        disabled=not desk.name,
    )


def _edit_phrases(desk: Desk, cluster: str) -> None:
    sought = st.text_input(
        "Find phrases",
        key="find_phrases",
        type="search",
        placeholder="Find phrases in any cluster",
        label_visibility="collapsed",
    ).strip()
    phrases = desk.view.phrases
    if sought:
        phrases = phrases[phrases["text"].str.contains(sought, case=False, regex=False)]
    else:
        phrases = desk.view.members(cluster)
    chosen = _select(desk, phrases, with_cluster=bool(sought))

    def split(ticked: list[str]) -> None:
        name = desk.view.phrases.at[min(ticked, key=phrases.index.get_loc), "text"]
        st.session_state[_OPEN] = desk.annotator.split(ticked, name=name)

    with st.container(horizontal=True, gap="xsmall"):
        desk.mover("Move the ticked to…", "mover_ticked", chosen)
        for label, verb in (
            ("Split off", split),
            ("Approve", desk.annotator.approve),
            ("Discard", desk.annotator.discard),
        ):
            desk.button(
                label, f"ticked_{verb.__name__}", partial(verb, chosen), disabled=not chosen
            )


def _select(desk: Desk, phrases: pd.DataFrame, *, with_cluster: bool) -> list[str]:
    moves, ids = desk.state.moves, phrases.index.tolist()
    checked = moves.own(desk.annotator.name) if desk.blind else moves.voices
    table = phrases.assign(
        cluster=phrases["cluster"].map(desk.view.titles).fillna(NO_CLUSTER),
        checked=["✓" * ((phrase,) in checked) for phrase in ids],
    )
    # Ticks are row numbers, so they must not outlive the rows that they were made on.
    key = f"ticks_{hash((*ids, *table['cluster'], *table['checked']))}"
    event = st.dataframe(
        table,
        key=key,
        on_select="rerun",
        height=310,
        row_height=30,
        hide_index=True,
        column_order=["text", "cluster" if with_cluster else "confidence", "count", "checked"],
        column_config={
            "text": st.column_config.TextColumn("Phrase", width=200),
            "cluster": st.column_config.TextColumn("Cluster", width=120),
            "confidence": st.column_config.NumberColumn("Confidence", format="%.2f"),
            "count": "Written",
            "checked": "Checked",
        },
        alt="Phrases to tick",
    )
    return [ids[row] for row in event.selection.rows]
