"""The reviews behind a figure."""

from collections.abc import Callable
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from core.reviews import Review
from pages.common import ask_for_page, plain
from pages.common.marking import Mark, marked
from pages.common.polarity import polarity_sign
from pages.parts.products.selection import Selection

_REVIEWS_A_PAGE = 4
_CHOICES_IN_SIGHT = 5
_CONTEXT = 70  # characters on each side of the evidence


def title_of(row: Any) -> str:
    """A property in Markdown, from its row in any of a summary's tables."""
    sign = ":green[**?**]" if row.kind == "request" else polarity_sign(row.polarity)
    return f"{sign} {plain(row.label)}".strip()


def listed_button(label: str, figure: str, key: str, **options: Any) -> bool:
    """A row of a list, with its figure on the right. `options` go to Streamlit."""
    text = f"{label} :gray[{plain(figure)}]" if figure else label
    return st.button(text, key=f"listed_{key}", type="tertiary", width="stretch", **options)


def list_choices(choices: list[tuple[Any, str]], key: str) -> None:
    """Rows of a table, each with a figure, as buttons that choose in `ask_for_property`."""

    def choose(cluster: str) -> None:
        st.session_state[f"{key}_property"] = cluster

    scrolls = len(choices) > _CHOICES_IN_SIGHT
    with st.container(gap=None, height=170 if scrolls else "content", border=scrolls):
        for place, (row, figure) in enumerate(choices):
            listed_button(
                title_of(row), figure, f"{key}_{place}", on_click=choose, args=(row.cluster,)
            )


def ask_for_property(selection: Selection, table: pd.DataFrame, key: str) -> Any:
    """The chosen row of `table`. A click in the chart named `key` chooses too."""
    rows = {row.cluster: row for row in table.itertuples()}
    cluster = st.selectbox(
        "Property",
        list(rows),
        format_func=selection.summary.names.__getitem__,
        key=f"{key}_property",
        label_visibility="collapsed",
    )
    return rows[cluster]


def follow_click(key: str) -> None:
    if clicked := st.session_state[f"chart_{key}"]["selection"].get("chosen"):
        st.session_state[f"{key}_property"] = clicked[0]["cluster"]


def show_quotes(
    selection: Selection,
    cluster: str,
    product: str | None = None,
    *,
    among: Callable[[Review], bool] | None = None,
    key: str = "evidence",
) -> None:
    reviews = {review.id: review for review in filter(among, selection.corpus)}
    mentions = selection.summary.mentions(cluster, product)
    mentions = mentions[mentions["review"].isin(reviews)] if among else mentions
    listing = st.container()
    page = ask_for_page(len(mentions), _REVIEWS_A_PAGE, f"{key}_{cluster}_{len(mentions)}")
    quotes = [_quote(reviews[row.review], row) for row in mentions.iloc[page].itertuples()]
    listing.html("".join(quotes) or "<p>No review here has it.</p>")


def _quote(review: Review, mention: Any) -> str:
    text, start, end = review.full_text, mention.start, mention.end
    if pd.notna(start):
        first = text.rfind(" ", 0, start - _CONTEXT) + 1 if start > _CONTEXT else 0
        first = max(first, start - 2 * _CONTEXT)
        after = text[end : end + _CONTEXT]
        after = after if end + _CONTEXT >= len(text) else after.rsplit(" ", 1)[0] + "…"
        before = "…" * bool(first) + text[first:start]
    else:
        before, after = "Listed: " if mention.evidence else "No one clause says it. ", ""
    excerpt = marked(
        before + mention.evidence + after,
        [Mark(len(before), len(before) + len(mention.evidence), mention.polarity)],
    )
    rating = None if review.rating is None else f"rated {review.rating:g}"
    about = [review.product, rating, review.date, f"review {review.id}"]
    lists = "".join(f"\n{p.polarity or '·'} {p.text}" for p in review.keyphrases)
    return (
        '<div style="border-top:1px solid #8884;padding:.45rem 0;font-size:.93rem;line-height:1.4">'
        f'{excerpt}<details><summary style="opacity:.7;font-size:.82rem;cursor:pointer">'
        f"{escape(' · '.join(str(part) for part in about if part))}</summary>"
        f'<div dir="auto" style="white-space:pre-wrap">{escape((text + lists).strip())}</div>'
        "</details></div>"
    )
