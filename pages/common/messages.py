"""Errors and warnings, with users' text kept as text."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from core import InputError
from core.workspace.frontend import escape_markdown
from pages.common.controls import with_controls

_MOST_WARNINGS_SHOWN_OPEN = 2


def plain(text: object) -> str:
    """`text` on one line, for any label or Markdown: it shows as typed."""
    return escape_markdown(" ".join(str(text).split()))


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
