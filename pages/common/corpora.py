"""Choosing, adding and filtering corpora, and correcting how their files were read."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any
from zlib import crc32

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError, Remedy, reviews
from core.reviews import Corpus
from core.workspace import Item
from core.workspace.corpora import add_corpus, load_corpus, must_stay, replace_corpus
from core.workspace.frontend import counted, in_natural_order, remedies_in, reword, shortened
from core.workspace.items import SOURCE
from core.workspace.samples import sample_corpus
from pages.common.choices import add_once, choose, pick, workspace
from pages.common.files import GivenFile, as_list, ask_for_file, choose_columns
from pages.common.messages import plain, show_error, show_warnings, showing_errors

_EXAMPLE = {
    "product": ["Amber Fork", "Taco Orbit"],
    "text": ["The soup was superb, but we waited an hour.", "Huge plates for very little money."],
    "pros": ["great food", "big portions; cheap"],
    "cons": ["slow service", ""],
}

_CORRECTIONS = {
    Remedy("sheet", "all"): "Read every sheet",
    Remedy("join_products"): "Join the products",
    Remedy("skip_repeats"): "Skip the repeats",
    Remedy("skip_repeats", False): "Count the repeats",
    Remedy("date_order", "dmy"): "Dates are day first",
    Remedy("date_order", "mdy"): "Dates are month first",
}
_ROLES_SHOWN = ("title", "text", "pros", "cons", "keyphrases", "product", "rating", "date")
_COLUMNS_NAMED = 6
_LONGEST_NAME = 30
_LAST_SENTENCE_OF_ADVICE = re.compile(r"(?<=\.) (?:You can|To|If it|Say) .*")

_Corrected = Callable[[Item], None]

_MOST_OPTIONS = 5000  # past these, a value can be typed
_KEPT: dict[str, Any] = {"persist_state": "session", "bind": "query-params"}  # through a reload too


@dataclass(frozen=True)
class OpenCorpus:
    item: Item

    @property
    def corpus(self) -> Corpus:
        return load_corpus(self.item)


def pick_corpus(header: DeltaGenerator, label: str | None = None) -> OpenCorpus:
    """The current corpus. With none, the page offers to add one, and ends."""
    if not workspace().items("corpus"):
        if item := offer_corpora():
            choose(item)
            st.rerun()
        st.stop()
    names = {item.id: item.name for item in workspace().items("corpus")}
    return OpenCorpus(workspace().get(pick(header, "corpus", names, label=label)))


def offer_corpora() -> Item | None:
    """The sample, or a file of the user's: saved, on the one run in which it is given."""
    with st.card("Start with some reviews"):
        with st.container(horizontal=True, vertical_alignment="center"):
            wants_sample = st.button(
                "Use the sample restaurants", key="sample_reviews", type="primary"
            )
            st.caption("Synthetic reviews of ten invented restaurants. Or bring your own:")
        item = ask_for_corpus("corpus")
        st.caption("One review a row, like this. Only the text is needed, under any column name.")
        st.table(_EXAMPLE, border="horizontal")
    return sample_corpus(workspace()) if wants_sample else item


def ask_for_corpus(key: str) -> Item | None:
    """Read and save a file of the user's. Where that fails, they may say how to read it."""
    if file := ask_for_file(key):
        try:
            with st.spinner("Reading the reviews"):
                corpus = reviews.read(file.content, name=file.name)
        except InputError as error:
            show_error(error)
            if remedies_in(str(error)) or _is_a_table(file):
                st.session_state.pop(f"{key}_columns_draft", None)  # which was another file's
                _ask_how_to_read(file, key)
        else:
            return _add(corpus, file)
    return workspace().find(st.session_state.pop(f"{key}_added", None))


def _add(corpus: Corpus, file: GivenFile, **details: Any) -> Item:
    view = workspace()
    return add_once(
        ("corpus", file, repr(details)),
        lambda: add_corpus(view, corpus, file.content, filename=file.name, **details),
    )


def _is_a_table(file: GivenFile) -> bool:
    try:
        return not reviews.preview(file.content, name=file.name).empty
    except InputError:
        return False


@st.dialog("Which column is which?", width="large")
def _ask_how_to_read(file: GivenFile, key: str) -> None:
    with showing_errors():
        if chosen := choose_columns(file, {}, f"{key}_columns"):
            corpus, options = chosen
            item = _add(corpus, file, read=options)
            st.session_state[f"{key}_added"] = item.id
            st.rerun()


def show_reading(item: Item, corrected: _Corrected) -> None:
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


def show_reading_warnings(item: Item, warnings: Iterable[str]) -> None:
    """A corpus with no file cannot be read another way, so its warnings offer no such remedy."""

    def without_remedy(warning: str) -> str:
        advice = _LAST_SENTENCE_OF_ADVICE.search(warning)
        return reword(warning[: advice.start()] if advice and remedies_in(advice[0]) else warning)

    show_warnings(warnings if "filename" in item.details else map(without_remedy, warnings))


def offer_corrections(item: Item, corrected: _Corrected = choose) -> None:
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


def show_columns(item: Item, corrected: _Corrected = choose) -> None:
    if "filename" not in item.details:
        st.info(
            "Columns can be chosen only for reviews that came from one file. These are the "
            "built-in sample, a filtered copy, or several exports joined together."
        )
        return
    with showing_errors():
        saved = item.details.get("read", {})
        if chosen := choose_columns(_file_of(item), saved, f"columns_{item.id}"):
            _replace(item, *chosen, corrected)
    st.caption(
        "This makes a new corpus. The current one stays, with its runs and all the work on them."
        if must_stay(item)
        else "This makes a new corpus. The current one goes to the bin, on the Workspace page."
    )


@st.dialog("Which column is which?", width="large")
def _correct_in_dialog(item: Item, corrected: _Corrected) -> None:
    show_columns(item, corrected)


def _replace(item: Item, corpus: Corpus, options: Mapping[str, Any], corrected: _Corrected) -> None:
    replace = partial(replace_corpus, item, corpus, read=options)
    corrected(add_once((item, repr(options)), replace))
    st.rerun()


def _file_of(item: Item) -> GivenFile:
    return GivenFile(item.details["filename"], item.require(SOURCE))


def _describe(corpus: Corpus) -> str:
    def named(headers: list[str]) -> str:
        short = [f"“{shortened(h, _LONGEST_NAME)}”" for h in headers]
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


def filter_corpus(item: Item, corpus: Corpus, key: str) -> Corpus:
    """The item's reviews that pass the user's filters, or `corpus` itself where none is set."""
    # Another corpus has other products and ranges, so it gets widgets of its own.
    lasting_name = f"{item.details.get('linked_as', item.id)} {len(corpus)}"
    key = f"{key}_{crc32(lasting_name.encode(errors='replace')) % 16**4:x}"
    with st.popover("Filter", icon=":material/filter_list:", key=key), st.container(width=340):
        conditions = {
            "products": _ask_for_values("Product", (r.product for r in corpus), f"{key}_products"),
            "ratings": _ask_for_ratings(corpus, f"{key}_ratings"),
            "dates": _ask_for_dates(corpus, f"{key}_dates"),
            "fields": _ask_for_fields(corpus, f"{key}_fields"),
        }
        if not any(r.product or r.rating is not None or r.date or r.fields for r in corpus):
            st.caption("These reviews have no product, rating, date or other column.")
    chosen: dict[str, Any] = {name: value for name, value in conditions.items() if value}
    if not chosen:
        return corpus
    passed = corpus.filter(**chosen)
    # The filters are out of sight once the popover closes, and they outlast a change of page.
    st.badge(f"{len(passed):,} of {len(corpus):,} reviews", color="primary")
    return passed


def values_of(column: Iterable[str | None]) -> list[str]:
    """The commonest, for a list to choose from."""
    counts = Counter(filter(None, column))
    return in_natural_order(dict(counts.most_common(_MOST_OPTIONS)))


def _ask_for_values(label: str, values: Iterable[str | None], key: str) -> list[str]:
    options = values_of(values)
    if not options:
        return []
    return st.multiselect(
        plain(label),
        options,
        placeholder="Any",
        accept_new_options=len(options) == _MOST_OPTIONS,
        key=key,
        **_KEPT,
    )


def _ask_for_ratings(corpus: Corpus, key: str) -> tuple[float, float] | None:
    ratings = sorted({review.rating for review in corpus if review.rating is not None})
    if len(ratings) < 2:
        return None
    whole = (ratings[0], ratings[-1])
    chosen = st.select_slider("Rating", ratings, whole, format_func="{:g}".format, key=key, **_KEPT)
    return None if chosen == whole else chosen


def _ask_for_dates(corpus: Corpus, key: str) -> tuple[date | None, date | None] | None:
    days = {review.date for review in corpus if review.date}
    if len(days) < 2:
        return None
    first, last = (
        column.date_input(label, None, min(days), max(days), key=f"{key}_{label}", **_KEPT)
        for column, label in zip(st.columns(2), ("From", "To"), strict=True)
    )
    return (first, last) if first or last else None


def _ask_for_fields(corpus: Corpus, key: str) -> dict[str, list[str]]:
    columns = list(dict.fromkeys(column for review in corpus for column in review.fields))
    if not columns:
        return {}
    chosen = st.multiselect(
        "Other columns", columns, placeholder="Choose a column", key=key, **_KEPT
    )
    wanted = {
        column: _ask_for_values(column, (r.fields.get(column) for r in corpus), f"{key}_{column}")
        for column in chosen
    }
    return {column: values for column, values in wanted.items() if values}
