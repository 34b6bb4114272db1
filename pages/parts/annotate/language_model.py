"""Labels from the user's own language model, to tick and accept."""

from functools import partial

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
    rows = {row.id: row for row in labels.table.itertuples()}
    now, ticked = session.clusters["label"], []
    for cluster, proposed in labels.names.items():
        change = (
            f"{_SIDES.get(rows[cluster].polarity, 'Topic')}: {rows[cluster].label} → {proposed}"
        )
        if now.get(cluster) == proposed:
            st.caption(f"{MARK} {plain(change)} (in use)")
        elif now.get(cluster) == rows[cluster].label and st.checkbox(
            plain(change), True, key=f"{key}_{cluster}"
        ):
            ticked.append(cluster)
    if labels.names:
        accept = partial(session.annotator.accept, labels, ticked)
        session.button("Use the ticked", f"{key}_accept", accept, disabled=not ticked)
    others = labels.table.dropna(subset="reason")[["label", "reason"]]
    if len(others):
        st.caption(f"No new label for {counted(len(others), 'cluster')}:")
        st.dataframe(others, hide_index=True, height=180, alt="Why each keeps its label")
