"""The user's own language model: its revision of the findings, or its labels alone, to accept."""

from functools import partial

import streamlit as st

from core import LanguageModel, reviews
from core.workspace import Access
from core.workspace.frontend import counted, stoppable
from pages.common import background, plain, show_progress, show_warnings
from pages.common.language_model import MARK, named_language_model, offer_language_model
from pages.parts.annotate.session import Session

_SIDES = {"+": "Pro", "-": "Con"}


def revise_findings(session: Session) -> None:
    st.markdown(
        "A language model of your own can reword the findings, add missing ones, merge duplicates, "
        "and check which reviews say each. It reads a sample, so a larger file costs no more. "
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
            help="It stops before a request that would exceed this. Questions that it has already "
            "answered are not sent again.",
        )
        may_ask = session.name and item.access >= Access.ANNOTATE
        label, kind = ("Revise the findings", "primary") if is_first else ("Continue", "secondary")
        if st.button(label, key="revise", type=kind, disabled=not may_ask):  # type: ignore[arg-type]
            item.start(
                name, lambda progress, stop: plan.run(budget, progress=stoppable(progress, stop))
            )
            st.rerun()
    if budget < plan.tokens:
        st.caption("The budget is below the plan's estimate, so the revision may stop early.")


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


def offer_labels(session: Session) -> None:
    if session.blind:  # it works on the clusters as everybody has edited them
        return
    item, name = session.run.item, ("language model", session.name)
    with st.expander("Your model", icon=MARK, key="language_model"):
        job, what = item.job(name), "each cluster's commonest phrases"
        busy = not session.name or bool(job and job.running)
        if asked := offer_language_model(item, what, "Ask for labels", busy):
            annotations = session.annotations
            job = item.start(
                name,
                lambda progress, stop: annotations.propose_labels(
                    asked, progress=stoppable(progress, stop)
                ),
            )
        if job:
            show_progress(job)
        if job and not job.running and job.result:
            _show_labels(session, job.result, f"labels_{id(job)}")


def _show_labels(session: Session, labels: "reviews.Labels", key: str) -> None:
    show_warnings(labels.warnings)
    now, boxes = session.clusters["label"], {}
    with st.container(gap="xxsmall"):
        for row in labels.table.dropna(subset="proposed").itertuples():
            change = plain(f"{_SIDES.get(row.polarity, 'Topic')}: {row.label} → {row.proposed}")
            if now.get(row.id) == row.proposed:
                st.caption(f"{MARK} {change} (in use)")
            elif now.get(row.id) == row.label:  # nobody has renamed or merged it since
                boxes[row.id] = f"{key}_{row.id}"
                st.checkbox(change, True, key=boxes[row.id])

    def accept() -> None:
        ticked = [cluster for cluster, box in boxes.items() if st.session_state[box]]
        session.annotator.accept(labels, ticked)

    if boxes:
        session.button("Use the ticked labels", f"{key}_accept", accept)
    others = labels.table.dropna(subset="reason")[["label", "reason"]]
    if len(others):
        st.caption(f"No new label for {counted(len(others), 'cluster')}:")
        st.dataframe(others, hide_index=True, height=180, alt="Why each keeps its label")
