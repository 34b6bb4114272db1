"""What was read from a corpus's file, and the ways to correct it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from core import Remedy, reviews
from core.reviews import Corpus
from core.workspace import Item
from core.workspace.corpora import load_corpus, must_stay, replace_corpus
from core.workspace.frontend import counted, remedies_in
from core.workspace.items import SOURCE
from pages.common.choices import add_once, choose
from pages.common.columns import as_list, choose_columns
from pages.common.files import GivenFile
from pages.common.messages import plain, show_warnings, showing_errors

_CORRECTIONS = {
    Remedy("sheet", "all"): "Read every sheet",
    Remedy("join_products"): "Join the products",
    Remedy("skip_repeats"): "Skip the repeats",
    Remedy("skip_repeats", False): "Count the repeats",
    Remedy("date_order", "dmy"): "The day is first",
    Remedy("date_order", "mdy"): "The month is first",
}
_ROLES_SHOWN = ("title", "text", "pros", "cons", "keyphrases", "product", "rating", "date")
_COLUMNS_NAMED = 6
_LONGEST_NAME = 30

Corrected = Callable[[Item], None]


def show_reading(item: Item, corrected: Corrected) -> None:
    """For above a summary: a line on the file, and what the reader was unsure of."""
    if "filename" not in item.details:
        return
    corpus = load_corpus(item)
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.caption(plain(_describe(corpus)), width="stretch")
        offer_corrections(item, corrected)
        if st.button("Columns", key="correct_columns", icon=":material/edit:", size="small"):
            _correct_in_dialog(item, corrected)
    # The line above shows the choice of columns already.
    show_warnings(
        warning
        for warning in corpus.warnings
        if any(remedy.argument != "columns" for remedy in remedies_in(warning))
    )


def offer_corrections(item: Item, corrected: Corrected = choose) -> None:
    """A button for each warning that one click can settle."""
    if "filename" not in item.details:
        return
    asked = {r for warning in load_corpus(item).warnings for r in remedies_in(warning)}
    if Remedy("date_order") in asked:
        asked |= {Remedy("date_order", "dmy"), Remedy("date_order", "mdy")}
    for remedy, label in _CORRECTIONS.items():
        if remedy in asked and st.button(
            label, key=f"correct_{remedy.value or remedy.argument}", size="small"
        ):
            value = True if remedy.value is None else remedy.value
            options = {**item.details.get("read", {}), remedy.argument: value}
            with showing_errors():
                file = _file_of(item)
                _replace(
                    item, reviews.read(file.content, name=file.name, **options), options, corrected
                )


def show_columns(item: Item, corrected: Corrected = choose) -> None:
    if "filename" not in item.details:
        st.info("Samples and filtered corpora have no file of their own, so no columns to choose.")
        return
    with showing_errors():
        saved = item.details.get("read", {})
        if chosen := choose_columns(_file_of(item), saved, f"columns_{item.id}"):
            _replace(item, *chosen, corrected)
    st.caption(
        "This reading stays beside the new one, with its runs, annotations and evaluation."
        if must_stay(item)
        else "A new reading replaces this one, which goes to the bin on the Workspace page."
    )


@st.dialog("Which column is which?", width="large")
def _correct_in_dialog(item: Item, corrected: Corrected) -> None:
    show_columns(item, corrected)


def _replace(item: Item, corpus: Corpus, options: Mapping[str, Any], corrected: Corrected) -> None:
    replace = partial(replace_corpus, item, corpus, read=options)
    corrected(add_once((item, repr(options)), replace))
    st.rerun()


def _file_of(item: Item) -> GivenFile:
    return GivenFile(item.details["filename"], item.require(SOURCE))


def _describe(corpus: Corpus) -> str:
    def named(headers: list[str]) -> str:
        short = [f"“{h[:_LONGEST_NAME]}{'…' * (len(h) > _LONGEST_NAME)}”" for h in headers]
        more = len(short) - _COLUMNS_NAMED
        return ", ".join(short[:_COLUMNS_NAMED]) + f" and {more} more" * (more > 0)

    roles = {role: as_list(used) for role, used in corpus.columns.items()}
    uses = [f"{role} from {named(roles[role])}" for role in _ROLES_SHOWN if role in roles]
    line = f"Read {counted(len(corpus), 'review')}: {', '.join(uses)}."
    if "product" not in roles:
        line += " No column names a product."
    used = {header for headers in roles.values() for header in headers}
    if left := [header for header in corpus.headers if header not in used]:
        line += f" Kept only for filtering: {named(left)}."
    notes = counted(len(corpus.warnings), "note")
    return line + f" The Corpus page has {notes} on this file." * bool(corpus.warnings)
