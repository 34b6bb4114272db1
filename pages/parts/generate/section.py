"""One section: its title, its text, where it starts and why it has its title."""

from itertools import groupby
from textwrap import shorten

import streamlit as st

from core import charts, toc
from core.toc import Node, NodePath, section_number
from pages.common import ask_for_page, open_tab, show_chart
from pages.parts.generate.editing import OpenContents, edit
from pages.parts.generate.title import offer_titles

_PARAGRAPHS_A_PAGE = 40
_VIEW_HEIGHT = 240


def show_section(current: OpenContents, path: NodePath) -> None:
    offer_titles(current, path)
    views = ["Text", "Boundary", "Why this title"]
    with open_tab(views, "section_view") as view:
        if view == "Text":
            _show_text(current.contents.tree.at(path), f"text_{current.outline.item.id}_{path}")
        elif view == "Boundary":
            _offer_boundaries(current, path)
        else:
            _explain(current, path)


def _show_text(node: Node, key: str) -> None:
    paragraphs = [paragraph for _, part in node.walk() for paragraph in part.paragraphs()]
    with st.container(height=_VIEW_HEIGHT, border=False, key=key):
        body = st.container()
        shown = paragraphs[ask_for_page(len(paragraphs), _PARAGRAPHS_A_PAGE, f"{key}_page")]
        for is_code, run in groupby(shown, key=lambda paragraph: paragraph.is_code):
            if is_code:
                body.code("\n\n".join(paragraph.text for paragraph in run), language=None)
            else:
                body.text("\n\n".join(_said(p.speaker, p.text) for p in run))
        if not paragraphs:
            body.caption("This section has no text.")


def _said(speaker: str | None, text: str) -> str:
    return (f"{speaker}: " if speaker else "") + " ".join(text.split())


def _offer_boundaries(current: OpenContents, path: NodePath) -> None:
    outline, number = current.outline, section_number(path)
    tree = outline.tree
    openings = dict(toc.boundary_choices(tree, path))

    def move() -> None:
        shift = st.session_state["start"]
        name = f"moving {number}"
        edit(lambda: outline.reshape(lambda root: toc.move_boundary(root, path, shift), name))

    if len(openings) > 1:
        st.session_state["start"] = 0
        st.selectbox(
            "The section starts at this sentence. Choose an earlier or a later one.",
            list(openings),
            format_func=lambda shift: (
                f"{f'{shift:+}' if shift else 'As it is'}: {shorten(openings[shift], 120)}"
            ),
            key="start",
            on_change=move,
        )
    else:
        st.caption("This section's start cannot move: no sentence lies on its other side.")
    with st.container(horizontal=True):
        st.button(
            "Split in two",
            key="split",
            icon=":material/call_split:",
            help="Cuts it where its topic changes most.",
            disabled=bool(tree.at(path).children),
            on_click=edit,
            args=(
                lambda: outline.reshape(
                    lambda root: toc.split_section(root, path), f"splitting {number}"
                ),
            ),
        )
        st.button(
            "Merge with the one before",
            key="merge",
            icon=":material/merge:",
            help="Its pinned title is set aside, until a section starts here again.",
            disabled=path[-1] == 0,
            on_click=edit,
            args=(
                lambda: outline.reshape(
                    lambda root: toc.merge_with_previous(root, path), f"merging {number}"
                ),
                (*path[:-1], path[-1] - 1),
            ),
        )


def _explain(current: OpenContents, path: NodePath) -> None:
    reasons = current.contents.explain(path, brief=True)
    if reasons.empty:
        st.caption("No feature chose this title: it was written by hand, or had no rival.")
        return
    st.caption("What raised or lowered its score, against the section's other candidates.")
    show_chart(charts.feature_bars(reasons, most=8), reasons, "reasons", alt="The title's features")
