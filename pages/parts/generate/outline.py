"""The table of contents, as a list in which a click opens a section."""

import streamlit as st

from core.toc import NodePath, section_number
from pages.common import ask_for_page, plain
from pages.common.language_model import MARK
from pages.parts.generate.editing import OpenContents

_HEIGHT = 480
_MOST_UNFOLDED = 80
_ROWS_A_PAGE = 200
_INDENT_PIXELS = 18
_STYLE = """
.st-key-outline [role="radiogroup"] { gap: 0; }
.st-key-outline [role="radiogroup"] label { padding-block: 2px; }
.st-key-outline .stMarkdownColoredText { margin-inline: 0.3em; font-size: 0.9em; }
"""


def pick_section(current: OpenContents) -> NodePath:
    """The open section, which a reload keeps."""
    nodes = {path: node for path, node in current.contents.tree.walk() if path}
    by_number = {section_number(path): path for path in nodes}
    if (
        st.session_state.setdefault("outline_of", current.outline.item.id)
        != current.outline.item.id
    ):
        st.session_state.update(outline_of=current.outline.item.id, open_section=(0,))
    from_url = by_number.get(st.query_params.get("section", ""), (0,))
    wanted = st.session_state.get("open_section", from_url)
    opened = max(path for path in nodes if path <= wanted)  # an edit may have removed it
    st.session_state["open_section"] = opened
    st.query_params["section"] = section_number(opened)

    is_folded = len(nodes) > _MOST_UNFOLDED
    shown = [path for path in nodes if not is_folded or path[:-1] == opened[: len(path) - 1]]

    proposed = set(current.contents.to_frame().query("origin != ''")["path"])

    def label(number: str) -> str:
        path = by_number[number]
        node, title = nodes[path], plain(nodes[path].title)
        hides_more = is_folded and node.children and path != opened[: len(path)]
        marks = [
            ":material/keep:" * (path in current.outline.pins),
            MARK * (path in proposed),
            f":gray[{node.place}]" * bool(node.place),
            f":gray[(+{len(node.children)})]" * bool(hides_more),
        ]
        is_chapter = len(path) == 1 and node.children
        return " ".join(
            [f":gray[{number}]", f"**{title}**" if is_chapter else title, *marks]
        ).strip()

    box = st.container(height=_HEIGHT)
    shown = shown[ask_for_page(len(shown), _ROWS_A_PAGE, "outline_page")]
    st.session_state["outline"] = section_number(opened) if opened in shown else None
    box.radio(
        "Contents",
        [section_number(path) for path in shown],
        format_func=label,
        key="outline",
        on_change=lambda: st.session_state.update(
            open_section=by_number.get(st.session_state["outline"], opened)
        ),
        label_visibility="collapsed",
        width="stretch",
    )
    indents = "".join(
        f'.st-key-outline [role="radiogroup"] > :nth-child({row}) '
        f"{{ margin-left: {_INDENT_PIXELS * (len(path) - 1)}px; }}"
        for row, path in enumerate(shown, 1)
    )
    st.html(f"<style>{_STYLE}{indents}</style>")
    return opened
