"""The blind test: no cluster is named, and nobody is told which answers were right meanwhile."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.common import download_table, plain
from pages.parts.annotate.session import Session


def find_intruders(session: Session) -> None:
    left = session.annotator.intruder_questions()
    answers = session.annotations.intruder_answers()
    own = answers[answers["annotator"] == session.annotator.name]
    pausing = st.session_state.get("intruder_results", False)
    if left and (own.empty or not pausing):
        _ask(session, left[0], len(own), len(own) + len(left))
    elif own.empty:
        st.info(
            "The test needs a cluster of four phrases or more, and a second "
            "cluster of the same polarity."
        )
    else:
        with st.container(horizontal=True):
            st.metric("You found", f"{own['found'].sum()} of {len(own)}", border=True)
            if not session.blind:
                st.metric("All annotators found", f"{answers['found'].mean():.0%}", border=True)
            st.metric("Guessing would find", "20%", border=True)
        if not session.blind:
            # A cluster that is still to come must not be given away.
            results = session.annotations.intruder_results()
            _show_results(results[results["cluster"].isin(own["cluster"])])
    if left and len(own):
        st.toggle("Pause, and see the results so far", key="intruder_results")


def _ask(session: Session, question: Any, done: int, total: int) -> None:
    st.progress(done / total, f"Question {done + 1} of {total}", width=520)
    st.markdown("Four of these phrases share a cluster. **Which is the intruder?**")
    with st.container(gap="xsmall"):
        for number, text in enumerate(question.choices, 1):
            pick = partial(session.annotator.pick_intruder, question, text)
            key = f"intruder_{done}_{number}"
            session.button(plain(text), key, pick, shortcut=str(number), width=520)


def _show_results(results: pd.DataFrame) -> None:
    st.caption("Where people miss the intruder, the cluster holds two things, or has a twin.")
    st.dataframe(
        results,
        hide_index=True,
        height=min(220, 40 + 30 * len(results)),
        row_height=30,
        column_order=["property", "answers", "share"],
        column_config={
            "property": "Cluster",
            "answers": "Answers",
            "share": st.column_config.ProgressColumn("Found", format="percent", max_value=1),
        },
        alt="How often each cluster's intruder was found",
    )
    download_table(results, "intruder-test")
