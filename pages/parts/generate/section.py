"""One section: its title, the other candidates, its text and where it starts."""

from itertools import groupby
from textwrap import shorten

import streamlit as st

from core import charts
from core.toc._document.tree import Node, NodePath, place_label, section_number
from core.toc._export.sections import paragraphs_of
from core.toc._methods.default.relations import LOCAL_SCORE, subject_of
from core.toc._methods.default.titler import AVERAGE_CANDIDATE
from core.toc._segmentation import editing as boundaries
from pages.common import ask_for_page, plain, show_chart
from pages.parts.generate.desk import Desk, edit

_MOST_ALTERNATIVES = 5
_PARAGRAPHS_A_PAGE = 40
_VIEW_HEIGHT = 240


def show_section(desk: Desk, path: NodePath) -> None:
    _offer_titles(desk, path)
    views = ["Text", "Boundary", "Why this title"]
    text, boundary, why = st.tabs(views, key="section_view", on_change="rerun")
    if text.open:
        with text:
            _show_text(desk.contents.tree.at(path), f"text_{desk.outline.item.id}_{path}")
    if boundary.open:
        with boundary:
            _offer_boundaries(desk, path)
    if why.open:
        with why:
            _explain(desk, path)


def _offer_titles(desk: Desk, path: NodePath) -> None:
    outline, node = desk.outline, desk.contents.tree.at(path)
    number, is_pinned = section_number(path), path in outline.pins
    # A key of its own, so that a half-typed title can never land on another section.
    typed = f"title_{outline.item.id}_{outline.shape}_{number}".replace(".", "_")

    def pin(title: str | None) -> None:
        edit(lambda: outline.pin({path: title or ""}, f"the title of {number}"))

    about = [
        f"Title of section {number}",
        place_label(node),
        f"{len(node.full_text().split()):,} words",
    ]
    st.session_state.update({typed: node.title, "alternative": None})
    with st.container(horizontal=True, vertical_alignment="bottom", key="title"):
        st.text_input(
            " · ".join(filter(None, about)),
            key=typed,
            on_change=lambda: pin(st.session_state[typed]),
        )
        st.button(
            "Unpin" if is_pinned else "Pin",
            key="pin",
            icon=":material/keep_off:" if is_pinned else ":material/keep:",
            help="A pinned title stays, and the others are chosen around it.",
            on_click=lambda: pin(None if is_pinned else st.session_state[typed]),
        )
    heading = " ".join(outline.tree.at(path).title.split())
    unlike = {subject_of(node.title): node.title, subject_of(heading): heading}
    known = len(unlike)
    for title in desk.contents.alternatives(path)["title"]:
        unlike.setdefault(subject_of(title), title)  # an article or a plural is quickly typed
    offered = list(unlike.values())[known:][:_MOST_ALTERNATIVES]
    options = [heading] * (heading not in ("", node.title)) + offered
    if options:
        st.pills(
            "Alternatives",
            options,
            format_func=lambda title: plain(f"Author's: {title}" if title == heading else title),
            key="alternative",
            wrap=True,
            on_change=lambda: pin(st.session_state["alternative"]),
        )


def _show_text(node: Node, key: str) -> None:
    paragraphs = paragraphs_of(Node(text=node.full_text()))
    with st.container(height=_VIEW_HEIGHT, border=False, key=key):
        body = st.container()
        shown = paragraphs[ask_for_page(len(paragraphs), _PARAGRAPHS_A_PAGE, f"{key}_page")]
        for is_code, run in groupby(shown, key=lambda paragraph: paragraph.is_code):
            if is_code:
                body.code("\n\n".join(paragraph.text for paragraph in run), language=None)
            else:
                body.text("\n\n".join(" ".join(paragraph.text.split()) for paragraph in run))
        if not paragraphs:
            body.caption("This section has no text.")


def _offer_boundaries(desk: Desk, path: NodePath) -> None:
    outline, number = desk.outline, section_number(path)
    tree = outline.tree
    openings = dict(boundaries.boundary_choices(tree, path))

    def move() -> None:
        shift = st.session_state["start"]
        name = f"moving {number}"
        edit(
            lambda: outline.reshape(lambda root: boundaries.move_boundary(root, path, shift), name)
        )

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
            args=(lambda: outline.reshape(lambda root: _split(root, path), f"splitting {number}"),),
        )
        st.button(
            "Merge with the one before",
            key="merge",
            icon=":material/merge:",
            disabled=path[-1] == 0,
            on_click=edit,
            args=(
                lambda: outline.reshape(
                    lambda root: boundaries.merge_with_previous(root, path), f"merging {number}"
                ),
                (*path[:-1], path[-1] - 1),
            ),
        )


def _split(root: Node, path: NodePath) -> Node:
    """The first half keeps the title."""
    return boundaries.split_section(root, path).with_titles({path: root.at(path).title})


def _explain(desk: Desk, path: NodePath) -> None:
    reasons = desk.contents.explain(path)
    reasons = reasons[~reasons["feature"].isin([LOCAL_SCORE, AVERAGE_CANDIDATE])]
    if reasons.empty:
        st.caption("No feature chose this title: it was written by hand, or had no rival.")
        return
    st.caption("What raised or lowered its score, against the section's other candidates.")
    show_chart(charts.feature_bars(reasons, most=8), reasons, "reasons", alt="The title's features")
