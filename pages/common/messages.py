"""Errors and warnings, with users' text kept as text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from core import InputError
from core.workspace.frontend import escape_markdown
from pages.common.controls import with_controls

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
        with st.expander(f"{len(lines)} things to know", icon=":material/warning:"):
            st.warning("\n\n".join(lines))
    elif lines:
        st.warning("\n\n".join(lines), icon=":material/warning:")
