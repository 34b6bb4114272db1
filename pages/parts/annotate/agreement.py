"""How far annotators agree, settling where they do not, and the blind intruder test."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.workspace.frontend import masked
from pages.common import background, download_table, plain
from pages.common.display import ask_for_page
from pages.parts.annotate.session import Session

_DISAGREEMENTS_A_PAGE = 5
_OVERALL, _MODEL = "all properties", "the model"
_COLUMNS: dict[str, Any] = {
    "first": "Annotator",
    "second": "Compared with",
    "property": "Property",
    "reviews": "Reviews",
    "scope": st.column_config.TextColumn(
        "Which phrases", help="Only the phrases that both checked, or all (unchecked ones agree)"
    ),
    "phrases": st.column_config.NumberColumn("Phrases", format="localized"),
    "same": st.column_config.NumberColumn("Same", format="%.2f", help="The share of equal answers"),
    "kappa": st.column_config.NumberColumn("Kappa", format="%.2f", help="Cohen's κ"),
    "rand": st.column_config.NumberColumn("Rand", format="%.2f"),
    "adjusted_rand": st.column_config.NumberColumn(
        "Adjusted Rand",
        format="%.2f",
        help="Blank where both keep all the phrases together, or all apart",
    ),
}


def show_agreement(session: Session) -> None:
    if session.blind:
        st.info("This shows your colleagues' answers. Turn off **Work blind** when you are done.")
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        _on_labels(session)
    with right:
        _on_clusters(session.annotations.cluster_agreement())
    found = [sides for _, sides in session.annotations.disagreements().groupby("number")]
    st.markdown(f"**Disagreements to settle: {len(found):,}**")
    if not found:
        return
    st.caption(
        "Click the right answer. Until then the earlier edit of a cluster applies, and a "
        "disputed label is left out of the gold standard."
    )
    for disagreement in found[ask_for_page(len(found), _DISAGREEMENTS_A_PAGE, "disagreements")]:
        _offer_settling(session, disagreement)


def _on_labels(session: Session) -> None:
    st.markdown("**On review labels**", help="Kappa is 1 for full agreement and 0 for chance.")
    table = background(
        session.run.item,
        ("label agreement", session.annotations.revision),
        lambda progress, _: session.annotations.label_agreement(progress=progress),
    )
    if table is None:
        return
    if table.empty:
        st.caption("No review has been labelled yet. Begin under Check findings.")
        return
    overall = table[table["property"] == _OVERALL].drop(columns="property")
    _show(overall, "Agreement on labels")
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("By property", type="tertiary", size="small"):
            _show(table[table["property"] != _OVERALL], "Agreement by property")
        download_table(table, "label-agreement")
    if set(table["second"]) == {_MODEL}:
        st.caption("No review has two people's labels yet. Ask a colleague to work blind.")


def _on_clusters(table: pd.DataFrame) -> None:
    st.markdown(
        "**On clusters**",
        help="The Rand index is high for almost any clustering. The adjusted one is 0 for chance.",
    )
    if table.empty:
        st.caption("Nobody has edited or approved a phrase or a cluster yet.")
        return
    _show(table, "Agreement on clusters")
    download_table(table, "cluster-agreement")


def _show(table: pd.DataFrame, alt: str) -> None:
    st.dataframe(table, hide_index=True, column_config=_COLUMNS, placeholder="–", alt=alt)


def _offer_settling(session: Session, sides: pd.DataFrame) -> None:
    question, review = sides[["question", "review"]].iloc[0]
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(question), width="stretch")
            for side in sides.itertuples():
                session.button(
                    f"{plain(side.answer)} :gray[({plain(side.annotators)})]",
                    f"settle_{side.id}",
                    partial(session.annotator.settle, side.id),
                )
        if pd.notna(review):
            st.caption(plain(masked(session.annotations.review(review).full_text)))


def find_intruders(session: Session) -> None:
    left = session.annotator.intruder_questions()
    answers = session.annotations.intruder_answers()
    own = answers[answers["annotator"] == session.annotator.name]
    pausing = st.session_state.get("intruder_results", False)
    if left and (own.empty or not pausing):
        _ask_for_intruder(session, left[0], len(own), len(own) + len(left))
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
            _show_intruder_results(results[results["cluster"].isin(own["cluster"])])
    if left and len(own):
        st.toggle("Pause, and see the results so far", key="intruder_results")


def _ask_for_intruder(session: Session, question: Any, done: int, total: int) -> None:
    st.progress(done / total, f"Question {done + 1} of {total}", width=520)
    st.markdown("Four of these phrases share a cluster. **Which is the intruder?**")
    with st.container(gap="xsmall"):
        for number, text in enumerate(question.choices, 1):
            pick = partial(session.annotator.pick_intruder, question, text)
            key = f"intruder_{done}_{number}"
            session.button(plain(text), key, pick, shortcut=str(number), width=520)


def _show_intruder_results(results: pd.DataFrame) -> None:
    st.caption("Where people miss the intruder, the cluster may mix two things, or be a duplicate.")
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
