"""The user's own language model as the reader: its plan, its run, and its revision to accept."""

from functools import partial

import streamlit as st

from core import LanguageModel, reviews
from core.workspace import Access
from core.workspace.frontend import stoppable
from pages.common import background, plain, show_progress, show_warnings
from pages.common.language_model import MARK, named_language_model
from pages.parts.annotate.session import Session

_SIDES = {"+": "Pro", "-": "Con"}


def revise_findings(session: Session) -> None:
    st.markdown(
        "A language model of your own can reword the findings, add missing ones, join twins, and "
        "check which reviews say each. It reads a sample, so a larger file costs no more. "
        "Nothing changes until you accept its work."
    )
    if (model := named_language_model()) is None:
        return
    if session.blind:
        st.info("This works on the findings as everybody has edited them. Turn off Work blind.")
        return
    item, name = session.run.item, ("revision", session.name)
    job = item.job(name)
    if job and job.running:
        show_progress(job)
        return
    if job and job.result:
        _show_revision(session, job.result, f"revision_{id(job)}")
        st.divider()
    _offer(session, model, name, is_first=job is None)
    if job:
        show_progress(job)


def _offer(session: Session, model: LanguageModel, name: tuple[str, str], is_first: bool) -> None:
    item, annotations = session.run.item, session.annotations
    plan: reviews.Plan | None = background(
        item,
        ("plan", model, annotations.revision),
        lambda progress, stop: annotations.plan_revision(model, progress=stoppable(progress, stop)),
    )
    if plan is None:
        return
    st.markdown(f"{MARK} **{plain(plan.description)}**")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budget = st.number_input(
            "Budget, in tokens",
            min_value=1000,
            value=plan.budget,
            step=10_000,
            key=f"budget_{item.id}",
            width=200,
            help="It stops before a request that would go over this. What it has answered before "
            "is not sent again, and costs nothing.",
        )
        may_ask = session.name and item.access >= Access.ANNOTATE
        label, kind = ("Revise the findings", "primary") if is_first else ("Go on", "secondary")
        if st.button(label, key="revise", type=kind, disabled=not may_ask):  # type: ignore[arg-type]
            item.start(
                name, lambda progress, stop: plan.run(budget, progress=stoppable(progress, stop))
            )
            st.rerun()
    if budget < plan.tokens:
        st.caption("That is less than the plan, so it may stop early.")


def _show_revision(session: Session, revision: "reviews.Revision", key: str) -> None:
    st.markdown(f"**{plain(revision.description)}**")
    st.caption(plain(f"{revision.trial} This took {revision.tokens:,} tokens."))
    show_warnings(revision.warnings)
    table = revision.table.assign(side=revision.table["polarity"].map(_SIDES))
    st.dataframe(
        table[["side", "label", "note", "check"]].fillna(""),
        hide_index=True,
        column_config={"side": "Side", "label": "Finding", "note": "Change", "check": "Check"},
        alt="What becomes of each finding",
    )
    if session.annotator.has_accepted(revision):
        st.success("This revision is in use. History can undo it.", icon=":material/done_all:")
    else:
        accept = partial(session.annotator.accept_revision, revision)
        session.button("Use this revision", f"{key}_accept", accept, type="primary")
