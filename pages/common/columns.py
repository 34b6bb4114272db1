"""Saying how a file of reviews is read: its layout, and the role of each column."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from core import InputError, reviews
from core.reviews import Corpus, preview
from pages.common.files import GivenFile

_ROLES = {
    "text": "Review text",
    "pros": "Pros",
    "cons": "Cons",
    "keyphrases": "Keyphrases",
    "product": "Product",
    "rating": "Rating",
    "date": "Date",
    "id": "Id",
    "gold": "Gold labels",
}
_SIDES = {"pros": "Praise", "cons": "A complaint"}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}
_DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first"}


def choose_columns(
    file: GivenFile, saved: Mapping[str, Any], key: str
) -> tuple[Corpus, dict[str, Any]] | None:
    """The corpus and the options that read it, on the run in which the user accepts them."""
    table, roles = st.container(), st.container()
    actions = st.container(horizontal=True)
    accepted = actions.button("Read it this way", key=f"{key}_accept", type="primary")
    with actions.popover("File layout"):
        options = _ask_for_layout(saved, _look(file, {})[2], key)
    rows, found, _ = _look(file, options)
    if rows is None:
        preview(file.content, name=file.name, **options)  # raises the reason
        return None
    table.dataframe(rows, height=215, alt="The first rows of the file")
    with roles:
        columns = _ask_for_roles(list(rows), saved.get("columns", found), f"{key}_{options}")
        with st.grid(5, min_column_width=140):
            side = _optional("Every text is", _SIDES, saved.get("side"), f"{key}_side", "Either")
            language = st.text_input(
                "Language code", saved.get("language"), placeholder="Automatic", key=f"{key}_code"
            )
    if not accepted:
        return None
    options |= {"columns": columns, "side": side, "language": language or None}
    return reviews.read(file.content, name=file.name, **options), options


@st.cache_data(max_entries=8, show_spinner="Reading the file")
def _look(
    file: GivenFile, options: dict[str, Any]
) -> tuple[pd.DataFrame | None, dict[str, str], tuple[str, ...]]:
    """The first rows, the roles that the reader finds, and the sheets: as many as can be had."""
    rows = None
    try:
        rows = preview(file.content, name=file.name, **options)
        corpus = reviews.read(file.content, name=file.name, **options)
    except InputError:
        return rows, {}, ()
    return (
        rows.reindex(columns=corpus.headers, fill_value=""),
        dict(corpus.columns),
        corpus.sheets,
    )


def _ask_for_roles(
    headers: list[str], roles: Mapping[str, str | None], key: str
) -> dict[str, str | None]:
    with st.grid(5, min_column_width=140):
        return {
            role: _optional(
                label,
                {header: header for header in headers},
                roles.get(role),
                f"{key}_{role}",
                "None",
            )
            for role, label in _ROLES.items()
        }


def _ask_for_layout(saved: Mapping[str, Any], sheets: tuple[str, ...], key: str) -> dict[str, Any]:
    def ask(option: str, label: str, choices: Mapping[str, str]) -> str | None:
        return _optional(label, choices, saved.get(option), f"{key}_{option}", "Automatic")

    options = {
        "sheet": ask("sheet", "Sheet", {sheet: sheet for sheet in sheets}) if sheets else None,
        "separator": ask("separator", "Separator", _SEPARATORS),
        "date_order": ask("date_order", "Dates such as 01/02/2024", _DATE_ORDERS),
        "header_row": st.number_input(
            "Row of the column names (0 for none)",
            min_value=0,
            value=saved.get("header_row"),
            placeholder="Automatic",
            key=f"{key}_header_row",
        ),
        "encoding": st.text_input(
            "Encoding", saved.get("encoding"), placeholder="Automatic", key=f"{key}_encoding"
        ),
    }
    return {option: value for option, value in options.items() if value not in (None, "")}


def _optional(
    label: str, choices: Mapping[str, str], value: str | None, key: str, unset: str
) -> str | None:
    options = [None, *choices]
    return st.selectbox(
        label,
        options,
        options.index(value) if value in options else 0,
        format_func=lambda option: f"({unset.lower()})" if option is None else choices[option],
        key=key,
    )
