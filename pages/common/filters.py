"""Narrowing a corpus by product, rating, date or any kept column."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import Any
from zlib import crc32

import streamlit as st
from natsort import natsorted, ns

from core.reviews import Corpus
from core.workspace import Item
from pages.common.messages import plain

_MOST_OPTIONS = 5000  # past these, a value can be typed
_KEPT: dict[str, Any] = {"persist_state": "session", "bind": "query-params"}  # through a reload too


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
    """The commonest, for a list to choose from. 4.9 comes before 4.10, as versions do."""
    counts = Counter(filter(None, column))
    return natsorted(dict(counts.most_common(_MOST_OPTIONS)), alg=ns.IGNORECASE)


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
