"""Choosing between products: side by side, or by the properties that matter."""

import streamlit as st

from core import charts
from pages.common import download_table, show_chart
from pages.parts.products.pros_and_cons import PRODUCT
from pages.parts.products.selection import Selection

VIEW = "products_view"

_MOST_COMPARED = 5
_LINES_COMPARED = 30
_ONE_PRODUCT = (
    "These reviews have one product, or name none. If a column names the products, choose it on "
    "the Corpus page."
)


def show_comparison(selection: Selection) -> None:
    names = list(selection.summary.products()["product"])
    if len(names) < 2:
        st.info(_ONE_PRODUCT)
        return
    chosen = st.multiselect(
        "Products to compare",
        names,
        names[:2],
        max_selections=_MOST_COMPARED,
        key=f"compared_{hash(frozenset(names))}",
        persist_state="session",
        label_visibility="collapsed",
    )
    if len(chosen) < 2:
        st.info("Choose two products or more.")
        return
    table = selection.summary.compare(chosen)
    clear = table.loc[table["differs"] != "", "cluster"].nunique()
    st.caption(
        f"They differ beyond chance in {clear} of {table['cluster'].nunique()} properties. "
        "The clearest differences come first."
    )
    if not table.empty:
        chart = charts.product_comparison(table, most=max(clear, _LINES_COMPARED // len(chosen)))
        show_chart(chart, table, "comparison", alt="Each property's share in each product")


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
            key=key,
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
        selection.summary.search(having, avoiding=avoiding)
        if searched
        else selection.summary.products()
    )
    if table.empty:
        st.info("No product has all of these properties. Take one away.")
        return

    def open_product() -> None:
        if rows := st.session_state["matches"]["selection"]["rows"]:
            st.session_state[PRODUCT] = table["product"].iloc[rows[0]]
            st.session_state[VIEW] = "Pros and cons"

    shares = {
        name: st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, step=0.01)
        for name in table.columns[3:]
        if searched
    }
    titles = {name: name.capitalize() for name in table if name not in shares}
    order = "best match" if searched else "most reviewed"
    st.caption(f"{len(table):,} products, the {order} first. Tick one to open it.")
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
    download_table(table, "products")
