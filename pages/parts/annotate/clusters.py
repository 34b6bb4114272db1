"""Correcting the clusters: a phrase at a time, the most doubtful first, or a cluster at a time."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from pages.common import plain
from pages.parts.annotate.language_model import offer_labels
from pages.parts.annotate.session import Session

_SUGGESTIONS = 4
_COMING = 10
_SIGNS = {"+": "+ ", "-": "− ", "": ""}
_SCOPES: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "Recurring phrases": lambda phrases: phrases["cluster"].notna() & (phrases["count"] > 1),
    "All placed phrases": lambda phrases: phrases["cluster"].notna(),
    "Unplaced phrases": lambda phrases: phrases["cluster"].isna(),
}

_OPEN = "open_cluster"
_TAKEN = "name_taken"


def check_phrases(session: Session) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    scope = row.selectbox(
        "Which phrases",
        list(_SCOPES),
        int(session.run.fitted.mined),  # phrases from the text seldom recur
        key="scope",
        bind="query-params",
        label_visibility="collapsed",
        width=200,
    )
    queue = session.annotator.phrases_to_check().loc[_SCOPES[scope]]
    checked = session.phrases["checked_by_me"].sum()
    row.caption(f"{len(queue):,} left, the most doubtful first. You have checked {checked:,}.")
    phrase = session.next_of("phrases", queue["id"].tolist())
    if phrase is None:
        session.finished("phrases", "None of these is left to check. Choose other phrases above.")
        return
    left, right = st.columns(2)
    with left.container(border=True, height="stretch"):
        _judge(session, phrase)
    with right.container(border=True, gap="xsmall"):
        _offer_moves(session, phrase)
    coming = queue[~queue["id"].isin([phrase, *session.skipped("phrases")])].head(_COMING)
    if len(coming):
        st.caption(f"Next: {plain(' · '.join(coming['text']))}", wrap=False)


def _judge(session: Session, phrase: str) -> None:
    row = session.phrases.loc[phrase]
    home = row["cluster"] if row["cluster"] in session.titles else None
    st.subheader(plain(_SIGNS[row["polarity"]] + row["text"]), anchor=False)
    written = "Written once" if row["count"] == 1 else f"Written {row['count']:,} times"
    if home is None:
        st.caption(f"{written}, and in no cluster.")
    else:
        st.caption(f"{written}. The model's confidence in its cluster: {row['confidence']:.2f}.")
        st.markdown(f"Does it belong in **{plain(session.titles[home])}**?")
        st.caption(session.examples(home, 8))
    st.space("stretch")
    with st.container(horizontal=True):
        approve = partial(session.annotator.approve, phrase)
        discard = partial(session.annotator.discard, phrase)
        if home:
            session.button("Approve", f"approve_{phrase}", approve, type="primary", shortcut="A")
        session.button("Discard", f"discard_{phrase}", discard, shortcut="D")
        skip = session.skipped("phrases").add
        st.button("Skip", key=f"skip_{phrase}", on_click=skip, args=(phrase,), shortcut="S")


def _offer_moves(session: Session, phrase: str) -> None:
    st.markdown("Or move it to")
    targets = session.annotator.nearest_clusters(phrase)[:_SUGGESTIONS]
    for number, cluster in enumerate(targets, 1):
        with st.container(gap=None):
            session.button(
                plain(session.titles[cluster]),
                f"move_{phrase}_{cluster}",
                partial(session.annotator.move, phrase, to=cluster),
                shortcut=str(number),
                width="stretch",
                size="small",
                wrap=False,
            )
            st.caption(session.examples(cluster, 6), wrap=False)
    session.mover("Another cluster, or type a name for a new one", f"mover_{phrase}", [phrase])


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
            session.button("Approve all its phrases", f"approve_cluster_{cluster}", approve)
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
        session.mover("Move ticked phrases to…", "mover_ticked", chosen)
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
            "count": "Uses",
            "checked": "Checked",
        },
        alt="Phrases to tick",
    )
    return lambda: [ids[row] for row in st.session_state[key]["selection"]["rows"]]
