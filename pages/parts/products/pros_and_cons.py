"""One product's pros and cons, beside the reviews that prove the chosen one."""

from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from core import charts
from core.reviews import Review
from core.workspace.frontend import counted
from pages.common import show_chart
from pages.common.paging import ask_for_page
from pages.parts.products.marking import Mark, marked
from pages.parts.products.selection import Selection

PRODUCT = "product"

_ASPECTS_AT_FIRST = 11
_FEW_REVIEWS = 10
_REVIEWS_A_PAGE = 4
_CONTEXT = 70  # characters on each side of the evidence


def show_pros_and_cons(selection: Selection) -> None:
    left, right = st.columns([11, 9], gap="medium")
    with left:
        product = _ask_for_product(selection)
        properties = selection.summary.properties(product)
        if properties.empty:
            st.info("No property was found in these reviews.")
            return
        _show_bars(properties)
    with right:
        _show_evidence(selection, product, properties)


def _ask_for_product(selection: Selection) -> str | None:
    products = selection.summary.products()
    if len(products) == 1:
        return None
    names = {
        p.product: f"{p.product} ({counted(p.reviews, 'review')}"
        + (")" if pd.isna(p.rating) else f", rated {p.rating:.1f})")
        for p in products.itertuples()
    }
    product: str | None = st.selectbox(
        "Product",
        list(names),
        index=None,
        placeholder=f"All {len(names):,} products together. Choose one…",
        format_func=names.__getitem__,
        key=PRODUCT,
        persist_state="session",
        label_visibility="collapsed",
    )
    if product and (count := products.set_index("product")["reviews"][product]) < _FEW_REVIEWS:
        st.caption(f"With so few reviews ({count}), the shares are rough.")
    return product


def _show_bars(properties: pd.DataFrame) -> None:
    def follow_click() -> None:
        if clicked := st.session_state["chart_pros_and_cons"]["selection"].get("chosen"):
            st.session_state["property"] = clicked[0]["cluster"]

    count = properties["aspect"].nunique()
    most = count if st.session_state.get("all_aspects") else _ASPECTS_AT_FIRST
    show_chart(
        charts.pros_and_cons(properties, most=most),
        properties,
        "pros_and_cons",
        on_select=follow_click,
        alt="The share of the reviews that praise, and that complain of, each aspect",
    )
    st.caption(
        "Click a bar for its evidence. A line is the 95% interval"
        + (
            ", and ◆ the share in all the reviews."
            if (properties["share"] != properties["overall"]).any()
            else "."
        )
    )
    if count > _ASPECTS_AT_FIRST:
        st.toggle(f"Show all {count} aspects", key="all_aspects")


def _show_evidence(selection: Selection, product: str | None, properties: pd.DataFrame) -> None:
    names, rows = selection.summary.names, properties.set_index("cluster")
    cluster = st.selectbox(
        "Property",
        list(rows.index),
        format_func=names.__getitem__,
        key="property",
        label_visibility="collapsed",
    )
    row, mentions = rows.loc[cluster], selection.summary.mentions(cluster, product)
    elsewhere = f" In all the reviews: {row.overall:.0%}." if product else ""
    st.caption(
        f"**{row.share:.0%}** of the reviews ({row.reviews:,}), "
        f"likely {row.low:.0%} to {row.high:.0%}.{elsewhere}"
    )
    listing = st.container()
    page = ask_for_page(len(mentions), _REVIEWS_A_PAGE, f"evidence_{cluster}_{len(mentions)}")
    reviews = {review.id: review for review in selection.corpus}
    quotes = [_quote(reviews[m.review], m, row.polarity) for m in mentions.iloc[page].itertuples()]
    listing.html("".join(quotes))


def _quote(review: Review, mention: Any, polarity: object) -> str:
    text, start, end = review.text, mention.start, mention.end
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
        [Mark(len(before), len(before) + len(mention.evidence), polarity)],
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
