"""One product's pros and cons, beside the reviews that prove the chosen one."""

from functools import partial

import pandas as pd
import streamlit as st

from core import charts
from core.workspace.frontend import counted, percent
from pages.common import plain, show_chart
from pages.parts.products.quotes import ask_for_property, follow_click, show_quotes
from pages.parts.products.selection import Selection

PRODUCT = "product"

_PROPERTIES_AT_FIRST = 12
_FEW_REVIEWS = 10


def show_pros_and_cons(selection: Selection) -> None:
    left, right = st.columns([11, 9], gap="medium")
    with left:
        product = _ask_for_product(selection)
        properties = selection.summary.properties(product)
        if properties.empty:
            st.info("No property was found in these reviews.")
            return
        _show_bars(selection, properties)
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


def _show_bars(selection: Selection, properties: pd.DataFrame) -> None:
    # Each side is taken in turn, or the commoner pros would hide every complaint.
    places = properties.groupby(["polarity", "kind"], dropna=False).cumcount()
    leading = properties.loc[places.sort_values(kind="stable").index[:_PROPERTIES_AT_FIRST]]
    shown = properties if st.session_state.get("all_properties") else leading.sort_index()
    show_chart(
        charts.pros_and_cons(shown, most=len(shown)),
        selection.download(properties),
        "pros_and_cons",
        on_select=partial(follow_click, "pros_and_cons"),
        alt="The share of the reviews that have each property",
    )
    has_diamonds = (properties["share"] != properties["overall"]).any()
    diamonds = ", and ◆ the share in all the reviews" * bool(has_diamonds)
    st.caption(f"Click a bar for its quotes. A line is the 95% interval{diamonds}.")
    if len(properties) > _PROPERTIES_AT_FIRST:
        st.toggle(f"Show all {len(properties)} properties", key="all_properties")


def _show_evidence(selection: Selection, product: str | None, properties: pd.DataFrame) -> None:
    row = ask_for_property(selection, properties, "pros_and_cons")
    share, low, high, overall = (
        plain(percent(s)) for s in (row.share, row.low, row.high, row.overall)
    )
    elsewhere = f" In all the reviews: {overall}." if product else ""
    found = f"{'found in ' * row.corrected}{row.reviews:,}"
    st.caption(
        f"**{share}** of the reviews ({found}), likely {low} to {high}.{elsewhere} "
        f"{row.check.capitalize()}."
    )
    show_quotes(selection, row.cluster, product)
