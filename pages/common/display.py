"""What many pages draw: tabs, pages of a list, charts, downloads, progress bars and lessons."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from inspect import cleandoc
from math import ceil
from typing import Any

import pandas as pd
import streamlit as st

from core.workspace import Item, Job
from core.workspace.frontend import to_csv
from core.workspace.jobs import Work
from pages.common.messages import plain, show_error

SECONDS_BETWEEN_POLLS = 1.0

_SECONDS_BEFORE_A_BAR = 0.5


@contextmanager
def open_tab(names: Iterable[str], key: str) -> Iterator[str]:
    """Draw the tabs, and enter the open one, whose name is given.

    The open tab outlasts a reload, and a run of the page that shows only a progress bar.
    """
    labels = list(names)
    last = f"{key}_last"
    is_forgotten = key not in st.session_state and key not in st.query_params
    if is_forgotten and st.session_state.get(last) in labels:
        st.session_state[key] = st.session_state[last]
    tabs = st.tabs(labels, key=key, on_change="rerun", bind="query-params")
    chosen = next((place for place, tab in enumerate(tabs) if tab.open), 0)
    st.session_state[last] = labels[chosen]
    with tabs[chosen]:
        yield labels[chosen]


def ask_for_page(count: int, size: int, key: str) -> slice:
    """The chosen `size` of `count` things. Another `key` starts again at the first page."""
    pages = ceil(count / size)
    page = st.pagination(pages, key=key) if pages > 1 else 1
    return slice((page - 1) * size, page * size)


def show_chart(chart: Any, data: pd.DataFrame, name: str, **options: Any) -> Any:
    """`name` is the stem of the download, and unique on the page. `options` go to Streamlit."""
    with st.container(gap=None):
        shown = st.altair_chart(chart, **{"width": "stretch", "key": f"chart_{name}", **options})
        with st.container(horizontal_alignment="right"):
            download_table(data, name)
    return shown


def download_table(
    frame: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str = "Data"
) -> None:
    """A table that is slow to make can be given as a function, which is called on the click."""
    download(
        label,
        lambda: to_csv(frame() if callable(frame) else frame),
        f"{name}.csv",
        type="tertiary",
        size="small",
    )


def download(label: str, content: Callable[[], bytes], filename: str, **options: Any) -> None:
    """`content` is made on the click. `options` go to Streamlit."""
    usual: dict[str, Any] = {"key": f"download_{filename}", "icon": ":material/download:"}
    st.download_button(label, content, filename, on_click="ignore", **usual | options)


def how_it_works(explanation: str, python: str) -> None:
    """`explanation` is Markdown with LaTeX. `python` does what the page does."""
    with st.expander("How this works", icon=":material/lightbulb:"):
        st.markdown(cleandoc(explanation))
        st.caption("The same in Python")
        st.code(cleandoc(python), language="python")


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
