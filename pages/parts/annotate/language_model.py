"""Labels from the user's own language model, to tick and accept."""

import streamlit as st

from core import reviews
from core.workspace.frontend import counted, stoppable
from pages.common import plain, show_progress, show_warnings
from pages.common.language_model import MARK, offer_language_model
from pages.parts.annotate.session import Session

_SIDES = {"+": "Pro", "-": "Con"}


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
        session.button("Use the ticked", f"{key}_accept", accept)
    others = labels.table.dropna(subset="reason")[["label", "reason"]]
    if len(others):
        st.caption(f"No new label for {counted(len(others), 'cluster')}:")
        st.dataframe(others, hide_index=True, height=180, alt="Why each keeps its label")
