"""Finding products by the properties that matter."""

import streamlit as st

from core.workspace.frontend import counted
from core.workspace.summaries import scoring_key
from pages.common import download_table
from pages.parts.products.pros_and_cons import PRODUCT
from pages.parts.products.selection import Selection, open_view

_ONE_PRODUCT = (
    "These reviews have one product, or name none. If a column names the products, choose it on "
    "the Corpus page."
)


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
            st.session_state[PRODUCT] = table["product"].iloc[rows[0]]
            open_view("Pros and cons")

    shares = {
        name: st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, step=0.01)
        for name in table.columns[3:]
        if searched
    }
    titles = {name: name.capitalize() for name in table if name not in shares}
    order = "best match" if searched else "most reviewed"
    rule = " Often means at least the share in all the reviews, and seldom at most half of it."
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
