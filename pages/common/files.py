"""The three ways to give a page a file: upload it, paste it, or take it from the data folder."""

from pathlib import Path
from typing import NamedTuple

import streamlit as st

from core import InputError
from core.workspace.data_folder import data_folder, list_data_files, read_data_file
from pages.common.messages import showing_errors

PASTED = "Pasted text"

_FORMATS = {
    "reviews": "A CSV, spreadsheet or JSON file of reviews, with or without their pros and cons.",
    "document": "Markdown, Word, PDF, EPUB, HTML, LaTeX, plain text, subtitles or a transcript.",
}
_PASTE_HINTS = {
    "reviews": "Rows copied from a spreadsheet, or one review a line",
    "document": "Any long text, with or without headings",
}


class GivenFile(NamedTuple):
    name: str
    content: bytes


def ask_for_file(key: str, what: str = "reviews") -> GivenFile | None:
    """A file, on the one run of the page in which it is given. `what` is reviews or document."""
    folder = data_folder()
    tabs = st.tabs(["Upload", "Paste", *(["Data folder"] if folder else [])])
    with tabs[0]:
        given = uploaded(key, _FORMATS.get(what, f"A file of {what}."))
    with tabs[1], showing_errors():
        given = _pasted(key, _PASTE_HINTS.get(what)) or given
    if folder:
        with tabs[2], showing_errors():
            given = _from_data_folder(key, folder) or given
    return given


def uploaded(key: str, label: str) -> GivenFile | None:
    """An uploader that hands its file over once.

    A new key empties the box. It is set before the box is drawn, or the browser would keep the old
    box, whose next file nobody would read.
    """
    state = st.session_state
    uploads = state.get(f"{key}_uploads", 0)
    box = f"{key}_upload_{uploads}"

    def take() -> None:
        if file := state[box]:
            state[f"{key}_given"] = GivenFile(file.name, file.getvalue())
            state[f"{key}_uploads"] = uploads + 1

    st.file_uploader(label, key=box, on_change=take)
    given: GivenFile | None = state.pop(f"{key}_given", None)
    return given


def _pasted(key: str, hint: str | None) -> GivenFile | None:
    with st.form(f"{key}_paste", border=False):
        text = st.text_area(
            "Text", key=f"{key}_text", placeholder=hint, label_visibility="collapsed"
        )
        if not st.form_submit_button("Use this text", key=f"{key}_use_text"):
            return None
    if not text.strip():
        raise InputError("The box is empty. Paste some text into it.")
    return GivenFile(PASTED, text.encode(errors="replace"))


def _from_data_folder(key: str, folder: Path) -> GivenFile | None:
    names = list_data_files(folder)
    if not names:
        st.caption("The data folder has no files.")
        return None
    with st.form(f"{key}_folder", border=False):
        name = st.selectbox("File", names, key=f"{key}_file", label_visibility="collapsed")
        if not st.form_submit_button("Open this file", key=f"{key}_open_file"):
            return None
    return GivenFile(name, read_data_file(folder, name))
