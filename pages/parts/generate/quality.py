"""The choice between quick and written titles, and the written ones as they come."""

from collections import deque
from typing import NamedTuple
from weakref import WeakSet

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.workspace import Item, Job
from core.workspace.frontend import stoppable
from core.workspace.outlines import Outline, WrittenTitles
from core.workspace.written_titles import (
    GIGABYTES,
    decline_writer,
    download_writer,
    write_titles_of,
    writer_offer,
    written_titles,
)
from pages.common import OpenTitleModel, show_progress, show_warnings

_paused = WeakSet[Job]()  # stopped because nobody was looking, and not by the user
_downloads = deque[Job](maxlen=1)  # the latest, which every tab and document waits for


class Quality(NamedTuple):
    is_best: bool
    needs_download: bool = False


def pick_quality(header: DeltaGenerator, chosen: OpenTitleModel) -> Quality:
    if chosen.model is not None and chosen.model.methods[0] != "default":
        return Quality(False)
    offer = writer_offer()
    choice = header.segmented_control(
        "Titles",
        ["Quick", "Best"],
        default="Quick" if offer in ("off", "declined") else "Best",
        required=True,
        key="quality",
        bind="query-params",
        help="**Quick** titles are phrases from the text. With **Best**, a language model on this "
        "computer writes English titles, which replace them as they come.",
    )
    return Quality(choice == "Best", offer in ("new", "declined"))


def keep_writing(outline: Outline, quality: Quality) -> WrittenTitles | None:
    """Start the writer if it is wanted, show how far it is, and give its titles so far.

    A tab keeps one job running, so that the writer never works on sections that are out of sight.
    """
    item = outline.item
    name = item.personal(f"write {outline.shape}")
    job = item.job(name) if quality.is_best else None
    last = st.session_state.get("writing")
    if last and last is not job and last.running and not last.stopped:
        _paused.add(last)
        last.stop()

    def start() -> None:
        item.start(name, lambda progress, stop: write_titles_of(outline, stoppable(progress, stop)))

    if quality.is_best and (job is None or job in _paused):
        if _downloads and _downloads[0].running:
            show_progress(_downloads[0], stoppable=_may_download(item))
        elif quality.needs_download:
            _ask_before_download(item)
        else:
            start()
            job = item.job(name)
    running = st.session_state["writing"] = job if job and job.running else None
    written = written_titles(item) if quality.is_best else None  # after that, or one could be lost
    if running:
        show_progress(running, changed=lambda: written_titles(item) != written)
        if not running.running:
            st.rerun()
    elif job:
        show_progress(job)
        show_warnings(job.result or ())
        if job.stopped or job.error:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption("Titles that were not written yet are the quick ones.", width="content")
                st.button("Go on writing", key="go_on_writing", on_click=start)
    return written


def _may_download(item: Item) -> bool:
    return item.workspace.user is None or item.workspace.user.teacher


def _ask_before_download(item: Item) -> None:
    if not _may_download(item):
        st.caption("These are quick titles. A teacher can download the writer of better ones here.")
        return

    def start() -> None:
        job = item.start("download", lambda report, stop: download_writer(stoppable(report, stop)))
        _downloads.append(job)

    def decline() -> None:
        decline_writer()
        st.session_state["quality"] = "Quick"

    for ended in _downloads:
        show_progress(ended)
        show_warnings(ended.result or ())
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            "These are quick titles. A language model on this computer writes better ones. It is "
            f"a download of **{GIGABYTES:.1f} GB**, once. It needs 4.2 GB of disk and 1.5 GB of "
            "memory.",
            width="stretch",
        )
        st.button("Download the writer", key="download_writer", on_click=start)
        st.button("Keep the quick titles", key="decline_writer", type="tertiary", on_click=decline)
