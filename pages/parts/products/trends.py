"""Each property's share over time, and its changes."""

from typing import Any, get_args

import pandas as pd
import streamlit as st

from core import charts
from core.reviews import Review
from core.workspace.frontend import counted
from core.workspace.summaries import Period, change_in_short
from pages.common import plain, show_chart, showing_errors
from pages.parts.products.selection import (
    Selection,
    ask_for_property,
    listed_button,
    show_quotes,
)

ARROWS = {"rising": "↗", "new": "↗", "falling": "↘", "passed": "↷"}
_CHANGES_IN_SIGHT = 4


def show_trends(selection: Selection) -> None:
    summary = selection.summary
    if "trends" not in summary.notes:
        st.info(
            "These reviews have no dates. If a column holds them, choose it on the Corpus page."
        )
        return
    table, changes = summary.trends(), summary.changes()
    if table.empty:
        st.info("No property was found in the dated reviews.")
        return
    if len(changes) and "trends_property" not in st.session_state:
        _choose_change(next(changes.itertuples()))
    left, right = st.columns([11, 9], gap="medium")
    with left, st.container(horizontal=True):
        cluster = ask_for_property(selection, table, "trends").cluster
        product = _ask_for_trend_product(list(summary.products()["product"]))
        period: Period | None = st.selectbox(
            "Period",
            [None, *get_args(Period)],
            format_func=lambda name: f"By {name}" if name else "Automatic",
            key="period",
            label_visibility="collapsed",
            width=125,
        )
    own = changes[changes["cluster"] == cluster]
    is_shown = own["product"] == product if product else own["product"].isna()
    told = list(own[is_shown].itertuples())
    chosen = (row for row in told if row.since == st.session_state.get("trends_since"))
    change = next(chosen, told[0] if told else None)
    with left, showing_errors():
        for row in told or own.itertuples():
            st.markdown(f"**{plain(row.label)}** {plain(row.description)}.")
        if own.empty:
            st.markdown("No change in this property's share was found.")
        _show_trend(selection, summary.over_time(period, product), cluster, change)
    with right:
        _show_changes(selection, changes)
        st.caption(plain(summary.notes["changes"]))
        if change:
            show_quotes_of_change(selection, change)
        else:
            st.caption("Quotes")
            show_quotes(selection, cluster, product)


def show_quotes_of_change(selection: Selection, row: Any, key: str = "evidence") -> None:
    is_fall = row.direction == "falling"

    def is_of_the_time(review: Review) -> bool:
        day = review.date.isoformat() if review.date else ""
        return bool(
            row.compared_from <= day < row.since if is_fall else row.since <= day <= row.until
        )

    st.caption(
        f"Quotes from before {row.since}" if is_fall else f"Quotes from {row.since} to {row.until}"
    )
    product = row.product if pd.notna(row.product) else None
    show_quotes(selection, row.cluster, product, among=is_of_the_time, key=key)


def _ask_for_trend_product(products: list[str]) -> str | None:
    if len(products) == 1:
        return products[0]
    return st.selectbox(
        "Product",
        products,
        index=None,
        placeholder="All products",
        key="trends_product",
        label_visibility="collapsed",
        width=170,
    )


def _show_trend(selection: Selection, points: pd.DataFrame, cluster: str, change: Any) -> None:
    drawn = points[(points["cluster"] == cluster) & ~points["few"]]
    if drawn.empty:
        st.info("No dated review of this product has it.")
        return
    chart = charts.trend(
        points, cluster, since=change and change.since, until=change and change.until
    )
    show_chart(
        chart, selection.download(points), "trends", alt="Its share of each period's reviews"
    )
    mix = " The dashed line is what the share would be if only the mix of products had changed."
    st.caption(
        "The band is the 95% interval."
        + mix * (drawn["expected"].round(6).nunique() > 1)
        + " Periods with only a few reviews are not drawn." * bool(points["few"].any())
        + f" {selection.summary.notes['trends']}"
    )


def _choose_change(row: Any) -> None:
    st.session_state["trends_property"], st.session_state["trends_since"] = row.cluster, row.since
    st.session_state["trends_product"] = row.product if pd.notna(row.product) else None


def _show_changes(selection: Selection, changes: pd.DataFrame) -> None:
    if changes.empty:
        return
    st.caption(f"{counted(len(changes), 'change')} beyond chance")
    scrolls = len(changes) > _CHANGES_IN_SIGHT
    with st.container(gap=None, height=190 if scrolls else "content", border=scrolls):
        for row in changes.itertuples():
            figure = f"{ARROWS[row.direction]} {change_in_short(row)}"
            listed_button(
                selection.title(row),
                figure,
                f"trends_{row.Index}",
                on_click=_choose_change,
                args=(row,),
            )
