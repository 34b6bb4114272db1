"""Each product's pros and cons, and the search for products by them."""

from functools import partial

import pandas as pd
import streamlit as st

from core import charts
from core.workspace.frontend import counted, percent
from core.workspace.summaries import scoring_key
from pages.common import download_table, plain, show_chart
from pages.parts.products.selection import (
    Selection,
    ask_for_property,
    follow_click,
    open_view,
    show_quotes,
)

_PRODUCT = "product"  # the key of the product that Pros and cons shows
_PROPERTIES_AT_FIRST = 12
_FEW_REVIEWS = 10
_ONE_PRODUCT = (
    "These reviews have one product, or name none. If a column names the products, choose it on "
    "the Corpus page."
)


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
        key=_PRODUCT,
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
        f"**{share}** of the reviews ({found}), 95% interval {low} to {high}.{elsewhere} "
        f"{row.check.capitalize()}."
    )
    show_quotes(selection, row.cluster, product)


def show_search(selection: Selection) -> None:
    if len(selection.summary.products()) < 2:
        st.info(_ONE_PRODUCT)
        return
    names, found = selection.summary.names, list(selection.summary.properties()["cluster"])
    having, avoiding = (
        column.multiselect(
            label,
            found,
            format_func=names.__getitem__,
            placeholder="Choose properties",
            # In another model, the same id may be another property.
            key=f"{key}_{selection.run.item.id}_{hash(scoring_key(selection.model))}",
            persist_state="session",
        )
        for column, label, key in zip(
            st.columns(2),
            ("Reviews often say", "Reviews seldom say"),
            ("having", "avoiding"),
            strict=True,
        )
    )
    searched = bool(having or avoiding)
    table = (
        selection.summary.search(having, avoiding=avoiding, strict=True)
        if searched
        else selection.summary.products()
    )
    if table.empty:
        st.info("No product meets all of these criteria. Take one away.")
        return

    def open_product() -> None:
        if rows := st.session_state["matches"]["selection"]["rows"]:
            st.session_state[_PRODUCT] = table["product"].iloc[rows[0]]
            open_view("Pros and cons")

    shares = {
        name: st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, step=0.01)
        for name in table.columns[3:]
        if searched
    }
    titles = {name: name.capitalize() for name in table if name not in shares}
    order = "best match" if searched else "most reviewed"
    rule = (
        " “Often” is at least as often as in all the reviews, and “seldom” at most half as often."
    )
    st.caption(
        f"{counted(len(table), 'product')}, the {order} first. Tick one to open it."
        + rule * searched
    )
    st.dataframe(
        table.dropna(axis="columns", how="all"),
        height=min(350, 35 * len(table) + 38),
        hide_index=True,
        column_config=titles
        | shares
        | {"rating": st.column_config.NumberColumn("Rating", format="%.1f")},
        on_select=open_product,
        selection_mode="single-row",
        key="matches",
        alt="The products that match",
    )
    download_table(selection.download(table), "products")
