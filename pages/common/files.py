"""Giving a page a file (uploaded, pasted or from the data folder), and saying how to read it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError, reviews
from core.reviews import Corpus
from core.workspace.access import data_folder, list_data_files, read_data_file
from core.workspace.corpora import LANGUAGE_NAMES
from pages.common.messages import showing_errors

_PASTED = "Pasted text"

_FORMATS = {
    "reviews": "A CSV, spreadsheet or JSON file of reviews, with or without their pros and cons.",
    "document": "Markdown, Word, PDF, EPUB, HTML, LaTeX, plain text, subtitles or a transcript.",
}
_PASTE_HINTS = {
    "reviews": "Rows copied from a spreadsheet, or one review a line",
    "document": "Any long text, with or without headings",
}

_ROLES = {
    "text": "Review text",
    "pros": "Pros",
    "cons": "Cons",
    "keyphrases": "Keyphrases",
    "title": "Title",
    "product": "Product",
    "rating": "Rating",
    "date": "Date",
    "id": "Id",
    "gold": "Gold labels",
}
_TAKE_SEVERAL = ("text", "pros", "cons", "keyphrases")
_SIDES = {"pros": "All praise", "cons": "All complaints"}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar"}
_DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first"}
_SWITCHES = {
    "skip_repeats": ("Skip repeated reviews", True),
    "join_products": ("Join products that differ in case or spaces", False),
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
    return GivenFile(_PASTED, text.encode(errors="replace"))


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


class _Preview(NamedTuple):
    """A file's first rows and its columns' roles under some layout, or why it has none."""

    rows: pd.DataFrame | None = None
    roles: Mapping[str, Any] = {}
    error: str = ""


class _Draft:
    """Choices that are not saved yet. They outlive their widgets, which a new layout redraws."""

    def __init__(self, saved: Mapping[str, Any], key: str) -> None:
        roles = {f"column {role}": used for role, used in saved.get("columns", {}).items()}
        self._key = key
        self.choices: dict[str, Any] = st.session_state.setdefault(
            f"{key}_draft", {**saved, **roles}
        )

    def widget(self, name: str, value: Any) -> dict[str, Any]:
        """The arguments that make a widget show `value`, and remember a change to it."""
        key = f"{self._key}_{name}"
        st.session_state[key] = value
        return {"key": key, "on_change": lambda: self.choices.update({name: st.session_state[key]})}

    def select(self, name: str, label: str, options: Mapping[str, str], unset: str) -> str | None:
        value = self.choices.get(name)
        return _select(
            label, options, unset, self.widget(name, value if value in options else None)
        )


def choose_columns(
    file: GivenFile, saved: Mapping[str, Any], key: str
) -> tuple[Corpus, dict[str, Any]] | None:
    """The corpus and the options that read it, on the run in which the user accepts them."""
    draft = _Draft(saved, key)
    table, roles = st.container(), st.container()
    actions = st.container(horizontal=True, vertical_alignment="center")
    accepted = actions.button("Read it this way", key=f"{key}_accept", type="primary")
    with actions.popover("File layout"):
        layout = _ask_for_layout(draft, _sheets(file))
    found = _preview(file, layout)
    if found.rows is None:
        raise InputError(found.error)
    table.dataframe(found.rows, height=145, alt="The first rows of the file")
    with roles:
        several, single = st.grid(4, min_column_width=140), st.grid(8, min_column_width=100)
        columns = _ask_for_roles(draft, list(found.rows), found.roles, several, single)
        with single:
            about: dict[str, Any] = {
                "side": draft.select("side", "The texts are", _SIDES, "Mixed"),
                "language": draft.select("language", "Language", LANGUAGE_NAMES, "Automatic"),
            }
    for name, (label, usual) in _SWITCHES.items():
        is_on = actions.checkbox(label, **draft.widget(name, draft.choices.get(name, usual)))
        about[name] = None if is_on == usual else is_on
    if not accepted:
        return None
    options = layout | {name: value for name, value in about.items() if value is not None}
    options["columns"] = columns
    return reviews.read(file.content, name=file.name, **options), options


def as_list(used: Any) -> list[str]:
    """The columns of a role, which are given as one, several or none."""
    return [used] if isinstance(used, str) else list(used or ())


@st.cache_data(max_entries=8, show_spinner="Reading the file")
def _preview(file: GivenFile, layout: dict[str, Any]) -> _Preview:
    rows = None
    try:
        rows = reviews.preview(file.content, name=file.name, **layout)
        corpus = reviews.read(file.content, name=file.name, **layout)
    except InputError as error:
        return _Preview(rows, error=str(error))
    return _Preview(rows.reindex(columns=corpus.headers, fill_value=""), dict(corpus.columns))


@st.cache_data(max_entries=8, show_spinner=False)
def _sheets(file: GivenFile) -> tuple[str, ...]:
    try:
        return tuple(reviews.preview(file.content, 1, name=file.name).attrs["sheets"])
    except InputError:
        return ()


def _ask_for_roles(
    draft: _Draft,
    headers: list[str],
    found: Mapping[str, Any],
    several: DeltaGenerator,
    single: DeltaGenerator,
) -> dict[str, Any]:
    """A role has the user's columns where this layout has them too, and else the reader's."""
    columns: dict[str, Any] = {}
    for role, label in _ROLES.items():
        name = f"column {role}"
        used = as_list(draft.choices.get(name, found.get(role)))
        used = used if set(used) <= set(headers) else as_list(found.get(role))
        if role in _TAKE_SEVERAL:
            widget = draft.widget(name, used)
            columns[role] = several.multiselect(label, headers, placeholder="(none)", **widget)
            continue
        with single:
            widget = draft.widget(name, used[0] if used else None)
            columns[role] = _select(label, {header: header for header in headers}, "None", widget)
    if not (columns["date"] or "date" in found):
        del columns["date"]  # so that dates which need their order are still reported
    return columns


def _ask_for_layout(draft: _Draft, sheets: tuple[str, ...]) -> dict[str, Any]:
    names = {sheet: sheet for sheet in sheets}
    layout = {
        "sheet": draft.select("sheet", "Sheet", names, "Automatic") if sheets else None,
        "separator": draft.select("separator", "Separator", _SEPARATORS, "Automatic"),
        "date_order": draft.select(
            "date_order", "Dates such as 01/02/2024", _DATE_ORDERS, "Automatic"
        ),
        "header_row": st.number_input(
            "Header row",
            help="The number of the row that holds the column names. Type 0 if no row does.",
            min_value=0,
            value=None,
            placeholder="Automatic",
            **draft.widget("header_row", draft.choices.get("header_row")),
        ),
        "encoding": st.text_input(
            "Encoding",
            placeholder="Automatic",
            **draft.widget("encoding", draft.choices.get("encoding", "")),
        ),
    }
    return {option: value for option, value in layout.items() if value not in (None, "")}


def _select(
    label: str, options: Mapping[str, str], unset: str, widget: Mapping[str, Any]
) -> str | None:
    return st.selectbox(
        label,
        list(options),
        index=None,
        format_func=options.__getitem__,
        placeholder=f"({unset.lower()})",
        **widget,
    )
