"""One section: its title and alternatives, its text, where it starts and why it has its title."""

from itertools import groupby
from textwrap import shorten

import streamlit as st

from core import InputError, charts, toc
from core.toc import Node, NodePath, section_number
from pages.common import ask_for_page, open_tab, plain, show_chart
from pages.parts.generate.editing import OpenContents, edit

_PARAGRAPHS_A_PAGE = 40
_VIEW_HEIGHT = 240

_MOST_ALTERNATIVES = 5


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


def offer_titles(current: OpenContents, path: NodePath) -> None:
    outline, node = current.outline, current.contents.tree.at(path)
    number = section_number(path)
    # A key of its own, so that a half-typed title can never land on another section.
    typed = f"title_{outline.item.id}_{outline.shape}_{number}".replace(".", "_")
    shown = _lately_shown(typed, node.title, is_pinned=path in outline.pins)

    def pin(title: str) -> None:
        try:
            outline.pin({path: title}, f"the title of {number}")
        except InputError as error:
            raise InputError(f"{error} You wrote “{title}”." if title else str(error)) from None

    def pin_from(key: str) -> None:
        if (title := st.session_state[key]) is not None:
            edit(lambda: pin(title))

    def pin_typed() -> None:
        if st.session_state[typed] not in shown:
            pin_from(typed)

    def pin_shown() -> None:
        if st.session_state[typed] in shown:  # otherwise the field has just pinned it
            pin_from(typed)

    about = [f"Title of section {number}", node.place, f"{len(node.full_text().split()):,} words"]
    st.session_state.update({typed: node.title, "alternative": None})
    with st.container(horizontal=True, vertical_alignment="bottom", key="title"):
        st.text_input(" · ".join(filter(None, about)), key=typed, on_change=pin_typed)
        # Two buttons, as leaving the field pins its text, and one would change under the mouse.
        st.button(
            "Pin",
            key="pin",
            icon=":material/keep:",
            help="A pinned title stays, and the others are chosen around it.",
            disabled=path in outline.pins,
            on_click=pin_shown,
        )
        st.button(
            "Unpin",
            key="unpin",
            disabled=path not in outline.pins,
            on_click=edit,
            args=(lambda: pin(""),),
        )
    if labels := _alternatives(current, path):
        st.pills(
            "Alternatives",
            list(labels),
            format_func=lambda title: plain(labels[title]),
            key="alternative",
            wrap=True,
            on_change=pin_from,
            args=("alternative",),
        )
    if outline.aside:
        _offer_titles_set_aside(current, path)


def _lately_shown(field: str, title: str, *, is_pinned: bool) -> set[str]:
    """The field's title, and those that the writer has just replaced there.

    The browser may still send one of them with a poll, which is no edit.
    """
    last_field, earlier = st.session_state.get("lately_shown", (field, set()))
    shown = {title, *earlier} if last_field == field and not is_pinned else {title}
    may_be_replaced = st.session_state.get("writing") and not is_pinned
    st.session_state["lately_shown"] = field, shown if may_be_replaced else set()
    return shown


def _alternatives(current: OpenContents, path: NodePath) -> dict[str, str]:
    """Each with its label."""
    heading = " ".join(current.outline.tree.at(path).title.split())
    candidates = current.contents.alternatives(path)
    others = candidates.query("not chosen and not rewording")["title"]
    offered = [title for title in others if title.lower() != heading.lower()][:_MOST_ALTERNATIVES]
    labels = {title: f"Earlier: {title}" for title in current.outline.written_titles(path)}
    labels |= {heading: f"Author's: {heading}"} | {title: title for title in offered}
    for title, origin in zip(candidates["title"], candidates["origin"], strict=True):
        if origin and title in labels:
            labels[title] = f"{origin}: {title}"
    own = current.contents.tree.at(path).title
    return {title: label for title, label in labels.items() if title not in ("", own)}


def _offer_titles_set_aside(current: OpenContents, path: NodePath) -> None:
    outline, number = current.outline, section_number(path)
    st.session_state["set_aside"] = None
    st.selectbox(
        f":orange[Set aside: {len(outline.aside):,}.] A title returns when its section does.",
        list(dict.fromkeys(each.title for each in outline.aside)),
        placeholder=f"Or choose one for section {number}",
        key="set_aside",
        on_change=edit,
        args=(
            lambda: outline.pin({path: st.session_state["set_aside"]}, f"the title of {number}"),
        ),
    )
