"""How fine the sections are, the user's own language model, undo, and export."""

from pathlib import PurePath

import streamlit as st

from core import toc
from core.workspace.frontend import counted, stoppable
from core.workspace.items import SOURCE
from core.workspace.outlines import Outline
from pages.common import OpenDocument, plain, show_progress, show_warnings, showing_errors
from pages.common.documents import offer_reading_again
from pages.common.language_model import MARK, offer_language_model
from pages.parts.generate.editing import OpenContents, choose_fineness, divide, edit

_MOST_LEVELS = 4

_ASKING = "language model"


def show_toolbar(current: OpenContents, opened: OpenDocument) -> None:
    outline = current.outline
    count = sum(1 for _ in outline.tree.walk()) - 1
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Sections", icon=":material/tune:", key="sections"):
            _offer_sections(current, opened)
        offer_finenesses(outline)
        offer_proposals(outline)
        st.button(
            "Undo",
            key="undo",
            icon=":material/undo:",
            help=plain(f"Undo {outline.last_edit}") if outline.last_edit else None,
            disabled=outline.last_edit is None,
            on_click=edit,
            args=(outline.undo,),
        )
        st.caption(
            f"{counted(count, 'section')}, {len(outline.pins):,} pinned. "
            "Edits are saved as you go.",
            width="stretch",
        )
        if (opened.item.folder / SOURCE).exists():
            with st.popover("File layout", type="tertiary", key="document_layout"):
                offer_reading_again(opened)
        export = st.popover(
            "Export", icon=":material/download:", type="primary", key="export", on_change="rerun"
        )
    show_asking(current)
    if export.open:
        with export:
            _offer_export(current, opened)


def _offer_sections(current: OpenContents, opened: OpenDocument) -> None:
    outline, tree = current.outline, current.outline.tree
    count, levels = (f"{name}_{outline.item.id}_{outline.shape}" for name in ("count", "levels"))
    depth = min(max(len(path) for path, _ in tree.walk()), _MOST_LEVELS)
    with st.form("divide", border=False):
        st.number_input("Sections at the top level", 1, value=len(tree.children), key=count)
        st.segmented_control(
            "Levels", range(1, _MOST_LEVELS + 1), default=depth, required=True, key=levels
        )
        st.form_submit_button(
            "Divide the text anew",
            key="divide_anew",
            help="A pin stays if a section still starts there. The others are set aside.",
            on_click=lambda: divide(outline, st.session_state[count], st.session_state[levels]),
        )
    st.button(
        "Use the document's own sections" if opened.document.children else "Use the first sections",
        key="restore",
        type="tertiary",
        disabled=outline.is_as_first_divided,
        on_click=edit,
        args=(outline.restore,),
    )
    if written := outline.written_titles():
        with st.expander("Every title that was ever pinned"):
            st.text("\n".join(written))
    headings = {
        path: node.title
        for path, node in tree.walk()
        if path and node.title and path not in outline.pins
    }
    if headings:
        st.button(
            "Keep the author's headings",
            key="keep_headings",
            type="tertiary",
            help="Pins them, wherever you have pinned no title of your own.",
            on_click=edit,
            args=(lambda: outline.pin(headings, "keeping the headings"),),
        )


def _offer_export(current: OpenContents, opened: OpenDocument) -> None:
    name = st.radio(
        "Format",
        [
            name
            for name, format in toc.EXPORT_FORMATS.items()
            if format.suits(current.contents.tree)
        ],
        format_func=lambda name: toc.EXPORT_FORMATS[name].label,
        key="export_format",
    )
    with showing_errors():
        show_warnings(toc.export_warnings(current.contents, name))
        st.download_button(
            "Download",
            toc.export(current.contents, name, source=opened.source if name == "pdf" else None),
            f"{PurePath(opened.filename).stem} contents{toc.EXPORT_FORMATS[name].suffix}",
            toc.EXPORT_FORMATS[name].media_type,
            key="download_contents",
            on_click="ignore",
        )


def offer_finenesses(outline: Outline) -> None:
    offered = {each.segments: each for each in outline.finenesses}
    if len(offered) < 2:
        return

    def divide_as_chosen() -> None:
        if st.session_state["fineness"] is not None:
            choose_fineness(outline, st.session_state["fineness"])

    st.session_state["fineness"] = outline.fineness if outline.fineness in offered else None
    st.segmented_control(
        "Numbers of sections that suit this text",
        list(offered),
        format_func=lambda count: f"{offered[count].name.capitalize()}: {count:,}",
        key="fineness",
        label_visibility="collapsed",
        on_change=divide_as_chosen,
    )


def offer_proposals(outline: Outline) -> None:
    job = outline.item.job(_ASKING)
    with st.popover("Your model", icon=MARK, key="language_model"), st.container(width=380):
        what, busy = (
            "the text of each section, or excerpts of a long one,",
            bool(job and job.running),
        )
        if model := offer_language_model(outline.item, what, "Ask for titles", busy):
            st.session_state["asking_for_titles"] = True
            outline.item.start(
                _ASKING, lambda progress, stop: outline.ask(model, stoppable(progress, stop))
            )
        st.caption(
            f"Its titles go through the same checks as ours, and are marked {MARK}. "
            "Pinned titles stay, and Undo takes its titles away."
        )


def show_asking(current: OpenContents) -> None:
    """A bar while it is asked, and then once the reason if it failed."""
    outline = current.outline
    job = outline.item.job(_ASKING)
    if job and (st.session_state.pop("asking_for_titles", False) or job.running):
        if job.running:
            st.session_state["asking_for_titles"] = True
        elif Outline.of(outline.item).proposals != outline.proposals:  # it ended during this run
            st.rerun()
        show_progress(job, changed=lambda: outline.latest_proposals != current.asked)
