"""A section's title, to rewrite or pin, and the others that it could have."""

import streamlit as st

from core import InputError
from core.toc import NodePath, section_number
from pages.common import plain
from pages.parts.generate.editing import OpenContents, edit

_MOST_ALTERNATIVES = 5


def offer_titles(current: OpenContents, path: NodePath) -> None:
    outline, node = current.outline, current.contents.tree.at(path)
    number = section_number(path)
    # A key of its own, so that a half-typed title can never land on another section.
    typed = f"title_{outline.item.id}_{outline.shape}_{number}".replace(".", "_")

    def pin(title: str) -> None:
        try:
            outline.pin({path: title}, f"the title of {number}")
        except InputError as error:
            raise InputError(f"{error} You wrote “{title}”." if title else str(error)) from None

    def pin_from(key: str) -> None:
        if (title := st.session_state[key]) is not None:
            edit(lambda: pin(title))

    def pin_shown() -> None:
        if st.session_state[typed] == node.title:  # otherwise the field has just pinned it
            pin_from(typed)

    about = [f"Title of section {number}", node.place, f"{len(node.full_text().split()):,} words"]
    st.session_state.update({typed: node.title, "alternative": None})
    with st.container(horizontal=True, vertical_alignment="bottom", key="title"):
        st.text_input(" · ".join(filter(None, about)), key=typed, on_change=pin_from, args=(typed,))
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
