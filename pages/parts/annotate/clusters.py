"""One cluster at a time: rename, merge, discard or approve it, or act on some of its phrases."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from pages.common import plain
from pages.parts.annotate.language_model import offer_labels
from pages.parts.annotate.session import Session

_OPEN = "open_cluster"
_TAKEN = "name_taken"


def edit_clusters(session: Session) -> None:
    if not session.titles:
        st.info("Every cluster has been discarded. Undo that in the history.")
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        cluster = _choose_cluster(session)
        _rename(session, cluster)
        _merge(session, cluster)
        with st.container(horizontal=True):
            approve = partial(session.annotator.approve_cluster, cluster)
            discard = partial(session.annotator.discard_cluster, cluster)
            session.button("Approve all of it", f"approve_cluster_{cluster}", approve)
            session.button("Discard the cluster", f"discard_cluster_{cluster}", discard)
        st.caption("Tick phrases on the right to move, split off, approve or discard them.")
        offer_labels(session)
    with right:
        _edit_phrases(session, cluster)


def open_cluster(cluster: str) -> None:
    st.session_state[_OPEN] = cluster


def _choose_cluster(session: Session) -> str:
    titles, mentions = session.titles, session.clusters["mentions"]
    cluster = st.session_state.get(_OPEN)
    st.session_state[_OPEN] = cluster if cluster in titles else next(iter(titles))
    chosen: str = st.selectbox(
        "Cluster",
        list(titles),
        format_func=lambda option: f"{titles[option]} ({mentions[option]:,})",
        key=_OPEN,
        persist_state="session",
    )
    return chosen


def _rename(session: Session, cluster: str) -> None:
    name, polarity = session.clusters.loc[cluster, ["label", "polarity"]]
    key = f"rename_{cluster}"

    def rename() -> None:
        owner = session.annotator.cluster_named(st.session_state[key], polarity)
        st.session_state[_TAKEN] = cluster, owner
        if owner in (None, cluster):
            session.annotator.rename(cluster, st.session_state[key])

    st.session_state[key] = name
    st.text_input(
        "Its name",
        key=key,
        max_chars=80,
        on_change=session.attempt,
        args=(rename,),
        disabled=not session.name,
    )
    renamed, owner = st.session_state.get(_TAKEN, (None, None))
    if renamed == cluster != owner and owner in session.titles:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":orange[**{plain(session.titles[owner])}** is another cluster.]")
            session.button("Merge them", "merge_namesakes", partial(_join, session, cluster, owner))


def _join(session: Session, cluster: str, into: str) -> None:
    session.annotator.merge(cluster, into=into)
    st.session_state[_OPEN], st.session_state[_TAKEN] = into, (None, None)


def _merge(session: Session, cluster: str) -> None:
    key = f"merge_{cluster}"
    others = session.annotator.nearest_clusters(session.members(cluster).index[0])

    def merge() -> None:
        into, st.session_state[key] = st.session_state[key], None
        if into:
            _join(session, cluster, into)

    st.selectbox(
        "Merge it into",
        others,
        index=None,
        format_func=session.titles.__getitem__,
        key=key,
        on_change=session.attempt,
        args=(merge,),
        placeholder="The most alike come first",
        disabled=not session.name,
    )


def _edit_phrases(session: Session, cluster: str) -> None:
    sought = st.text_input(
        "Find phrases",
        key="find_phrases",
        type="search",
        placeholder="Find phrases in any cluster",
        label_visibility="collapsed",
    ).strip()
    phrases = session.phrases
    if sought:
        phrases = phrases[phrases["text"].str.contains(sought, case=False, regex=False)]
    else:
        phrases = session.members(cluster)
    ticked_now = _select(session, phrases, with_cluster=bool(sought))
    chosen = ticked_now()

    def split(ticked: list[str]) -> None:
        rows = phrases[phrases.index.isin(ticked)]
        names = [*rows["text"], *(f"{rows['text'].iloc[0]} {n}" for n in range(2, 1000))]
        side = rows["polarity"].iloc[0]
        name = next(name for name in names if not session.annotator.cluster_named(name, side))
        st.session_state[_OPEN] = session.annotator.split(ticked, name=name)

    def apply(verb: Callable[[list[str]], None]) -> None:
        if ticked := ticked_now():
            verb(ticked)

    with st.container(horizontal=True, gap="xsmall"):
        session.mover("Move the ticked to…", "mover_ticked", chosen)
        for label, verb in (
            ("Split off", split),
            ("Approve", session.annotator.approve),
            ("Discard", session.annotator.discard),
        ):
            session.button(
                label, f"ticked_{verb.__name__}", partial(apply, verb), disabled=not chosen
            )


def _select(
    session: Session, phrases: pd.DataFrame, *, with_cluster: bool
) -> Callable[[], list[str]]:
    """Gives a way to read the ticks, as the last one may arrive with the click on a button."""
    ids = phrases.index.tolist()
    table = phrases.assign(
        cluster=phrases["cluster"].map(session.titles).fillna("no cluster"),
        checked=["✓" * checked for checked in phrases["checked"]],
    )
    # Ticks are row numbers, so they must not outlive the rows that they were made on.
    key = f"ticks_{hash((*ids, *table['cluster'], *table['checked']))}"
    st.dataframe(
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
    return lambda: [ids[row] for row in st.session_state[key]["selection"]["rows"]]
