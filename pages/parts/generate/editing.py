"""The open document's sections, titles and edits."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import streamlit as st

from core import Progress, toc
from core.toc import NodePath
from core.workspace.frontend import stoppable
from core.workspace.jobs import Work
from core.workspace.outlines import Outline, WrittenTitles
from pages.common import OpenDocument, OpenTitleModel, background, show_progress
from pages.common.messages import attempt, show_refusal
from pages.parts.generate.quality import Quality, keep_writing

_DIVIDING = "divide"
_SECONDS_BEFORE_A_BAR = 0.5


class OpenContents(NamedTuple):
    outline: Outline
    contents: toc.Contents
    asked: WrittenTitles | None  # what `contents` holds from the user's own model


def open_contents(
    opened: OpenDocument, chosen: OpenTitleModel, quality: Quality
) -> OpenContents | None:
    """None, with a progress bar or a message, until the quick titles are ready."""
    item = opened.item
    show_refusal()
    if job := item.job(_DIVIDING):
        if job.running or st.session_state.pop("dividing", False):
            show_progress(job)
        if job.running:
            st.session_state["dividing"] = True
            return None
    outline = Outline.of(item)
    if not outline.tree.children:
        background(item, "first sections", _stoppable(partial(outline.divide, None, None)))
        outline = Outline.of(item)
        if not outline.tree.children:
            return None

    name = ("generate", outline.shape, chosen.key)
    generate = partial(toc.generate, outline.tree, model=chosen.model)
    contents = background(item, name, _stoppable(lambda progress: generate(progress=progress)))
    if contents is None:
        return None
    with st.container():  # holds the bar's place, so that the widgets below keep theirs
        written = keep_writing(outline, quality)
    asked = outline.latest_proposals
    key = repr((item.id, name, sorted(outline.pins.items()), written, asked))
    edited = _with_edits(key, lambda: outline.applied_to(contents, *filter(None, [written, asked])))
    return OpenContents(outline, edited, asked)


@st.cache_resource(max_entries=8, show_spinner=False)
def _with_edits(key: str, _apply: Callable[[], toc.Contents]) -> toc.Contents:
    return _apply()


def edit(change: Callable[[], None], then_open: NodePath | None = None) -> None:
    """For a widget's callback. If the change succeeds, the section `then_open` is shown."""

    def change_and_open() -> None:
        change()
        if then_open is not None:
            st.session_state["open_section"] = then_open

    attempt(change_and_open)


def divide(outline: Outline, segments: int, depth: int | None) -> None:
    _start_dividing(outline, partial(outline.divide, segments, depth))


def choose_fineness(outline: Outline, segments: int) -> None:
    _start_dividing(outline, partial(outline.choose_fineness, segments))


def _start_dividing(outline: Outline, task: Callable[[Progress], object]) -> None:
    st.session_state["dividing"] = True
    outline.item.start(_DIVIDING, _stoppable(task)).wait(_SECONDS_BEFORE_A_BAR)


def _stoppable(task: Callable[[Progress], object]) -> Work:
    return lambda progress, stop: task(stoppable(progress, stop))
