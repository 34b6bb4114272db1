"""One section: its title, the other candidates, its text and where it starts."""

from itertools import groupby
from textwrap import shorten

import streamlit as st

from core import charts, toc
from core.toc import Node, NodePath, section_number
from pages.common import ask_for_page, plain, show_chart
from pages.parts.generate.editing import OpenContents, edit

_MOST_ALTERNATIVES = 5
_PARAGRAPHS_A_PAGE = 40
_VIEW_HEIGHT = 240


def show_section(current: OpenContents, path: NodePath) -> None:
    _offer_titles(current, path)
    views = ["Text", "Boundary", "Why this title"]
    text, boundary, why = st.tabs(views, key="section_view", on_change="rerun")
    if text.open:
        with text:
            _show_text(current.contents.tree.at(path), f"text_{current.outline.item.id}_{path}")
    if boundary.open:
        with boundary:
            _offer_boundaries(current, path)
    if why.open:
        with why:
            _explain(current, path)


def _offer_titles(current: OpenContents, path: NodePath) -> None:
    outline, node = current.outline, current.contents.tree.at(path)
    number, is_pinned = section_number(path), path in outline.pins
    # A key of its own, so that a half-typed title can never land on another section.
    typed = f"title_{outline.item.id}_{outline.shape}_{number}".replace(".", "_")

    def pin(title: str | None) -> None:
        edit(lambda: outline.pin({path: title or ""}, f"the title of {number}"))

    about = [
        f"Title of section {number}",
        node.place,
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
    others = current.contents.alternatives(path).query("not chosen and not rewording")["title"]
    offered = [title for title in others if title.lower() != heading.lower()][:_MOST_ALTERNATIVES]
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
    paragraphs = [paragraph for _, part in node.walk() for paragraph in part.paragraphs()]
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
