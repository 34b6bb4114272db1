"""Users' text kept as text, in Markdown and HTML, and the errors and warnings that quote it."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from typing import NamedTuple

import streamlit as st

from core import InputError, Remedy
from core.charts import POLARITY_COLOURS
from core.workspace.frontend import escape_markdown, reword

_MOST_WARNINGS_SHOWN_OPEN = 2
# Streamlit finds these after it has read the escapes, so only an element inside them stops it.
_INSIDE_STREAMLIT_MARKUP = re.compile(
    r"""
      (?<=\S)(?=\\@) | (?<=www)(?=\\\.) | (?=\\://)  # addresses
    | (?<=\\:)(?=(?:[\w/+-]|\\_){1,60}\\?:)          # :smile: and :material/home:
    | (?<=[-<>~])(?=(?:-|=|-?\\>)(?:\s|$))           # ->, -- and <=
    """,
    re.VERBOSE | re.IGNORECASE,
)
_EMPTY_ELEMENT = ":gray[]"

_REFUSAL = "refusal"

_BADGES = {"+": ":blue-badge[\\+ pro]", "-": ":orange-badge[− con]"}
_SIGNS = {"+": ":blue[**\\+**]", "-": ":orange[**−**]"}

# The line under a mark tells pros from cons without colour.
_LINES = {"+": "solid", "-": "wavy", None: "dotted"}


class Control(NamedTuple):
    label: str
    inside: str | None = None  # the label of the popover, tab or expander that holds it


CONTROLS: dict[str, Control | None] = {
    "columns": Control("Columns"),
    "coupling": Control("Hold λ at", "All settings"),
    "date_order": Control("Dates such as 01/02/2024", "File layout"),
    "depth": Control("Levels", "Sections"),
    "encoding": Control("Encoding", "File layout"),
    "format": Control("Format", "Export"),
    "header_row": Control("Header row", "File layout"),
    "join_products": Control("Join products that differ in case or spaces", "Columns"),
    "method": Control("Method"),
    "min_count": Control("Fewest uses of a phrase", "All settings"),
    "quality": Control("Titles"),
    "segments": Control("Sections at the top level", "Sections"),
    "separator": Control("Separator", "File layout"),
    "sheet": Control("Sheet", "File layout"),
    "skip_repeats": Control("Skip repeated reviews", "Columns"),
    "test": None,
    "title_words": None,
}
"""By the remedy's argument. None where no page has the setting: then no control is named."""


def with_controls(message: str) -> str:
    return reword(message, _wording)


def _wording(remedy: Remedy) -> str | None:
    control = CONTROLS[remedy.argument]
    if control is None:
        return None
    place = f" under “{control.inside}”" if control.inside else ""
    value = "off" if remedy.value is False else remedy.value
    return f"“{control.label}”{place}" + ("" if value is None else f": {value}")


def plain(text: object) -> str:
    """`text` on one line, for any label or Markdown: it shows as typed."""
    escaped = escape_markdown(" ".join(str(text).split()))
    return _INSIDE_STREAMLIT_MARKUP.sub(_EMPTY_ELEMENT, escaped)


def show_error(message: object) -> None:
    st.error(plain(with_controls(str(message))), icon=":material/error:")


@contextmanager
def showing_errors() -> Iterator[None]:
    """Show bad input as its message, and carry on after the block."""
    try:
        yield
    except InputError as error:
        show_error(error)


def show_warnings(warnings: Iterable[str]) -> None:
    lines = [plain(with_controls(warning)) for warning in dict.fromkeys(warnings)]
    if len(lines) > _MOST_WARNINGS_SHOWN_OPEN:
        with st.expander(f"{len(lines)} warnings", icon=":material/warning:"):
            st.warning("\n\n".join(lines))
    elif lines:
        st.warning("\n\n".join(lines), icon=":material/warning:")


def attempt(action: Callable[[], object]) -> None:
    """For a widget's callback, which cannot draw. `show_refusal` then shows any bad input."""
    try:
        action()
    except InputError as error:
        st.session_state[_REFUSAL] = str(error)


def show_refusal() -> None:
    if refusal := st.session_state.pop(_REFUSAL, None):
        show_error(refusal)


def polarity_badge(polarity: object) -> str:
    return _BADGES.get(str(polarity), "")


def polarity_sign(polarity: object) -> str:
    return _SIGNS.get(str(polarity), "")


class Mark(NamedTuple):
    start: int
    end: int
    polarity: object
    strength: float = 0.6
    title: str = ""


def marked(text: str, marks: Iterable[Mark]) -> str:
    """`marks` are in order, and do not overlap."""
    parts, done = [], 0
    for mark in marks:
        side = mark.polarity if isinstance(mark.polarity, str) else None
        colour, line = POLARITY_COLOURS[side], _LINES[side]
        style = (
            f"background:{colour}{round(20 + 70 * mark.strength):02x};color:inherit;"
            f"text-decoration:underline {line} {colour} 1px;text-underline-offset:3px"
        )
        inner = escape(text[mark.start : mark.end])
        parts += [
            escape(text[done : mark.start]),
            f'<mark style="{style}" title="{escape(mark.title)}">{inner}</mark>',
        ]
        done = mark.end
    return f'<span dir="auto">{"".join(parts)}{escape(text[done:])}</span>'
