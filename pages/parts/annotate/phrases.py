"""One phrase at a time, the most doubtful first, one key each."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from pages.common import plain
from pages.parts.annotate.session import Session

_SUGGESTIONS = 4
_COMING = 10
_SIGNS = {"+": "+ ", "-": "− ", "": ""}
_SCOPES: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "Recurring phrases": lambda phrases: phrases["cluster"].notna() & (phrases["count"] > 1),
    "All placed phrases": lambda phrases: phrases["cluster"].notna(),
    "Unplaced phrases": lambda phrases: phrases["cluster"].isna(),
}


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
        st.caption(f"{written}. The model's confidence in its place: {row['confidence']:.2f}.")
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
