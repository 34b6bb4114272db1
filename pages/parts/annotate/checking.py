"""Does this review say this finding? One key an answer, the commonest findings first."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.reviews import Question
from core.workspace.summaries import A_ROUND
from pages.common import background, plain
from pages.common.marking import Mark, marked
from pages.common.polarity import polarity_sign
from pages.parts.annotate.clusters import open_cluster
from pages.parts.annotate.labelling import label_reviews
from pages.parts.annotate.session import Session

_ONE_FINDING, _WHOLE_REVIEWS = _WAYS = ("One finding at a time", "Whole reviews")
_CHOSEN, _WANTED = "finding", "finding_wanted"
_LISTED = 15
_BEFORE_THE_MARK = 500  # characters, so that it is in sight


def follow_link() -> None:
    """One that names a finding opens this tab, whichever was open last."""
    if finding := st.query_params.pop(_CHOSEN, None):
        st.session_state.update({"task": "Check findings", "way": _ONE_FINDING, _WANTED: finding})


def check_findings(session: Session) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    way = row.segmented_control(
        "How to check",
        _WAYS,
        default=_ONE_FINDING,
        required=True,
        key="way",
        bind="query-params",
        persist_state="session",
        label_visibility="collapsed",
    )
    if way == _WHOLE_REVIEWS:
        label_reviews(session)
        return
    order = background(
        session.run.item,
        ("findings to check", session.run.current.sampling_version, session.annotations),
        lambda progress, _: session.annotator.findings_to_check(progress=progress),
    )
    if order is None:
        return
    checks = session.annotator.checks().set_index("id", drop=False).loc[order]
    checks["done"] = checks["answers"] - checks["model_labelled"]  # people check a model's too
    wanted = st.session_state.pop(_WANTED, None) or st.session_state.get(_CHOSEN)
    st.session_state[_CHOSEN] = wanted if wanted in order else None
    chosen = row.selectbox(
        "Which finding",
        order,
        index=None,
        format_func=lambda finding: checks.at[finding, "label"],
        key=_CHOSEN,
        placeholder="The commonest first, or choose one",
        label_visibility="collapsed",
        width=330,
    )
    left, right = st.columns([3, 2], gap="medium")
    with left:
        question = _next_question(session, checks, chosen)
        if question is None:
            session.finished("questions", "Every review has been asked about.")
        else:
            _ask(session, question, checks.loc[question.id])
    asked = question.id if question else None
    with right:
        _offer_mending(session, checks[checks["failed"] & (checks["id"] != asked)])
        _list_checks(checks, asked)


def _next_question(session: Session, checks: pd.DataFrame, chosen: str | None) -> Question | None:
    """A finding keeps its turn for a round, as it is quicker to judge one statement many times."""
    rounds = checks["done"] // A_ROUND + pd.RangeIndex(len(checks)) // _LISTED
    turns = rounds[~checks["failed"] | (checks["done"] < A_ROUND)].sort_values(kind="stable")
    skipped = session.skipped("questions")
    for finding in [chosen] if chosen else turns.index:
        left = A_ROUND - checks.at[finding, "done"] % A_ROUND
        passed = sum(key.startswith(f"{finding} ") for key in skipped)
        drawn = session.annotator.questions(left + passed, findings=[finding])
        by_key = {f"{finding} {question.review}": question for question in drawn}
        if key := session.next_of("questions", by_key):
            return by_key[key]
    return None


def _ask(session: Session, question: Question, check: pd.Series) -> None:
    key = f"{question.id} {question.review}"
    st.caption(f"Does this review say so? Answer {check['done'] % A_ROUND + 1} of {A_ROUND}.")
    st.subheader(f"{polarity_sign(question.polarity)} {plain(question.label)}", anchor=False)
    with st.container(border=True, height=230):
        _show_review(question)
    with st.container(horizontal=True):
        for label, yes in (("Yes", True), ("No", False)):
            answer = partial(session.annotator.answer, question, yes)
            session.button(label, f"{label}_{key}", answer, shortcut=label[0], width=110)
        skip = session.skipped("questions").add
        st.button("Skip", key=f"skip_{key}", on_click=skip, args=(key,), shortcut="S")
    st.caption(
        "Judge the whole review: the mark is only the nearest clause. Some of these reviews are "
        "counted and some are not, and you are not told which."
    )


def _show_review(question: Question) -> None:
    first = question.text.rfind(" ", 0, max(question.start - _BEFORE_THE_MARK, 0)) + 1
    mark = Mark(question.start - first, question.end - first, question.polarity)
    text = marked(question.text[first:], [mark])
    st.html(f'<div style="white-space:pre-wrap;font-size:1.05rem">{"…" * bool(first)}{text}</div>')
    if first:
        with st.expander("Its beginning"):
            st.text(question.text[:first])


def _list_checks(checks: pd.DataFrame, asked: str | None) -> None:
    is_shown = (pd.RangeIndex(len(checks)) < _LISTED) | (checks["answers"] > 0)
    shown = checks[is_shown | (checks["id"] == asked)]
    # While a finding is asked about, its tally would tell which reviews are counted.
    table = shown.assign(check=shown["check"].where(shown["id"] != asked, "being checked"))
    columns: dict[str, Any] = {
        "label": st.column_config.TextColumn("Finding", width=200),
        "check": st.column_config.TextColumn(
            "Check", help="Of the checked reviews that the model had counted by itself"
        ),
    }
    st.dataframe(
        table[list(columns)],
        hide_index=True,
        column_config=columns,
        height=330,
        row_height=28,
        alt="How each finding has fared",
    )


def _offer_mending(session: Session, failed: pd.DataFrame) -> None:
    if failed.empty:
        return
    with st.popover(f"Mend what failed ({len(failed)})", icon=":material/build:"):
        st.caption(
            "These have left the first page. If the reviews say something wider or other, reword "
            "the finding. If they say two things, split it."
        )
        for row in failed.itertuples():
            _mend(session, row)


def _mend(session: Session, row: Any) -> None:
    key, is_cluster = f"reword_{row.id}", row.id in session.titles

    def again() -> None:
        name = st.session_state.get(key, row.label)
        session.annotator.check_again(row.id, name=None if name == row.label else name)
        st.session_state[_WANTED] = row.id

    def split() -> None:
        open_cluster(row.id)
        st.session_state["task"] = "Edit clusters"

    with st.container(horizontal=True, vertical_alignment="bottom", width=640):
        st.text_input(
            f"{row.right} of {row.asked} right",
            row.label,
            key=key,
            max_chars=80,
            disabled=not is_cluster,
            help=None if is_cluster else "Change it on the Products page, under Your properties.",
        )
        session.button("Check it again", f"again_{row.id}", again)
        if is_cluster:
            st.button("Split it", key=f"split_{row.id}", on_click=split)
