"""One phrase at a time, the most doubtful first, one key each."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from core.reviews._annotation.clustering import SIGNS
from pages.common import plain
from pages.parts.annotate.desk import Desk

_SUGGESTIONS = 4
_COMING = 10
_SCOPES: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "Recurring phrases": lambda phrases: phrases["cluster"].notna() & (phrases["count"] > 1),
    "All placed phrases": lambda phrases: phrases["cluster"].notna(),
    "Unplaced phrases": lambda phrases: phrases["cluster"].isna(),
}


def check_phrases(desk: Desk) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    scope = row.selectbox(
        "Which phrases",
        list(_SCOPES),
        key="scope",
        bind="query-params",
        label_visibility="collapsed",
        width=200,
    )
    queue = desk.annotator.phrases_to_check().loc[_SCOPES[scope]]
    checked = len(desk.state.moves.own(desk.annotator.name))
    row.caption(f"{len(queue):,} left, the most doubtful first. You have checked {checked:,}.")
    phrase = desk.next_of("phrases", queue["id"].tolist())
    if phrase is None:
        desk.finished("phrases", "None of these is left to check. Choose other phrases above.")
        return
    left, right = st.columns(2)
    with left.container(border=True, height="stretch"):
        _judge(desk, phrase)
    with right.container(border=True, gap="xsmall"):
        _offer_moves(desk, phrase)
    coming = queue[~queue["id"].isin([phrase, *desk.skipped("phrases")])].head(_COMING)
    if len(coming):
        st.caption(f"Next: {plain(' · '.join(coming['text']))}", wrap=False)


def _judge(desk: Desk, phrase: str) -> None:
    row, home = desk.view.phrases.loc[phrase], desk.view.assignments[phrase]
    st.subheader(plain(SIGNS[row["polarity"]] + row["text"]), anchor=False)
    written = "Written once" if row["count"] == 1 else f"Written {row['count']:,} times"
    if home is None:
        st.caption(f"{written}, and in no cluster.")
    else:
        st.caption(f"{written}. The model's confidence in its place: {row['confidence']:.2f}.")
        st.markdown(f"Does it belong in **{plain(desk.view.titles[home])}**?")
        st.caption(desk.examples(home, 8))
    st.space("stretch")
    with st.container(horizontal=True):
        approve = partial(desk.annotator.approve, phrase)
        discard = partial(desk.annotator.discard, phrase)
        if home:
            desk.button("Approve", f"approve_{phrase}", approve, type="primary", shortcut="A")
        desk.button("Discard", f"discard_{phrase}", discard, shortcut="D")
        skip = desk.skipped("phrases").add
        st.button("Skip", key=f"skip_{phrase}", on_click=skip, args=(phrase,), shortcut="S")


def _offer_moves(desk: Desk, phrase: str) -> None:
    st.markdown("Or move it to")
    targets = desk.view.nearest(phrase, desk.run.fitted, _SUGGESTIONS)
    for number, cluster in enumerate(targets, 1):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            desk.button(
                plain(desk.view.titles[cluster]),
                f"move_{phrase}_{cluster}",
                partial(desk.annotator.move, phrase, to=cluster),
                shortcut=str(number),
                width=190,
                wrap=False,
            )
            st.caption(desk.examples(cluster, 6), wrap=False)
    desk.mover("Another cluster, or type a name for a new one", f"mover_{phrase}", [phrase])
