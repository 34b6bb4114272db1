"""Narrowing a corpus by product, rating, date or any kept column."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import Any

import streamlit as st

from core.reviews import Corpus
from pages.common.messages import plain

_MOST_OPTIONS = 5000  # past these, a value can be typed


def filter_corpus(corpus: Corpus, key: str) -> Corpus:
    """The reviews that pass the user's filters, or `corpus` itself where none is set."""
    # Another corpus has other products and ranges, so it gets widgets of its own.
    key = f"{key}_{corpus.name}_{len(corpus)}"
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


def _ask_for_values(label: str, values: Iterable[str | None], key: str) -> list[str]:
    counts = Counter(value for value in values if value)
    if not counts:
        return []
    return st.multiselect(
        plain(label),
        [value for value, _ in counts.most_common(_MOST_OPTIONS)],
        placeholder="Any",
        accept_new_options=len(counts) > _MOST_OPTIONS,
        key=key,
        persist_state="session",
    )


def _ask_for_ratings(corpus: Corpus, key: str) -> tuple[float, float] | None:
    ratings = sorted({review.rating for review in corpus if review.rating is not None})
    if len(ratings) < 2:
        return None
    whole = (ratings[0], ratings[-1])
    chosen = st.select_slider(
        "Rating", ratings, whole, format_func="{:g}".format, key=key, persist_state="session"
    )
    return None if chosen == whole else chosen


def _ask_for_dates(corpus: Corpus, key: str) -> tuple[date | None, date | None] | None:
    days = {review.date for review in corpus if review.date}
    if len(days) < 2:
        return None
    first, last = (
        column.date_input(
            label, None, min(days), max(days), key=f"{key}_{label}", persist_state="session"
        )
        for column, label in zip(st.columns(2), ("From", "To"), strict=True)
    )
    return (first, last) if first or last else None


def _ask_for_fields(corpus: Corpus, key: str) -> dict[str, list[str]]:
    columns = list(dict.fromkeys(column for review in corpus for column in review.fields))
    if not columns:
        return {}
    chosen = st.multiselect(
        "Other columns", columns, placeholder="Choose a column", key=key, persist_state="session"
    )
    wanted = {
        column: _ask_for_values(column, (r.fields.get(column) for r in corpus), f"{key}_{column}")
        for column in chosen
    }
    return {column: values for column, values in wanted.items() if values}
