"""Background jobs as a page shows them."""

from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from core.workspace import Item, Job
from core.workspace.jobs import Work
from pages.common.messages import plain, show_error

SECONDS_BETWEEN_POLLS = 1.0

_SECONDS_BEFORE_A_BAR = 0.5


def background(item: Item, name: Hashable, work: Work) -> Any:
    """The result of `work`, done once for this item and name. None, with a bar, until then."""
    job = item.job(name)
    if job is None:
        job = item.start(name, work)
        job.wait(_SECONDS_BEFORE_A_BAR)
    if job.running:
        _poll(job, stoppable=True)
        return None
    if job.error:
        show_error(job.error)
    elif job.stopped:
        st.caption("This was stopped before the end.")
    if job.error or job.stopped:

        def try_again() -> None:
            item.start(name, work)

        st.button("Try again", key=f"again_{id(job)}", on_click=try_again)
    return job.result


def show_progress(job: Job, *, stoppable: bool = True, changed: Callable[[], bool] = bool) -> None:
    """A bar while the job runs, then its error if it has one.

    The page reruns when it ends, and whenever what the page shows of its work has `changed`.
    """
    if job.running:
        _poll(job, stoppable, changed)
    elif job.error:
        show_error(job.error)


def progress_bar(job: Job) -> None:
    share = min(job.done / job.total, 1.0) if job.total else 0.0
    count = f": {job.done:,} of {job.total:,}" if job.total else "…"
    if job.total and job.task.startswith("Download"):  # which counts bytes
        count = f": {share:.0%}"
    st.progress(share, "Stopping…" if job.stopped and share == 0 else plain(job.task) + count)


@st.fragment(run_every=SECONDS_BETWEEN_POLLS)
def _poll(job: Job, stoppable: bool, changed: Callable[[], bool] = bool) -> None:
    if not job.running or changed():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        progress_bar(job)
        if stoppable:
            st.button("Stop", key=f"stop_{id(job)}", on_click=job.stop, disabled=job.stopped)
