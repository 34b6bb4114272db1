"""Comparing products, or the values of any other column."""

import pandas as pd
import streamlit as st

from core import charts
from core.reviews import Review
from core.workspace.frontend import percent
from pages.common import plain, show_chart
from pages.common.corpora import values_of
from pages.parts.products.selection import (
    Selection,
    ask_for_property,
    list_choices,
    show_quotes,
)

_MOST_COMPARED = 5
_MOST_DIFFERENCES_LISTED = 60


def show_comparison(selection: Selection) -> None:
    summary = selection.summary
    if not summary.columns:
        st.info(
            "These reviews have one product, or name none, and no other column to compare by. "
            "Columns are chosen on the Corpus page."
        )
        return
    # Nearly everything differs between ratings, so they make a dull first view.
    columns = sorted(summary.columns, key=lambda column: column == "rating")
    with st.container(horizontal=True):
        column = st.selectbox(
            "Compare by",
            columns,
            format_func="By {}".format,
            key="compare_by",
            persist_state="session",
            label_visibility="collapsed",
            width=220,
        )
        values = values_of(_group_of(review, column) for review in selection.corpus)
        chosen = st.multiselect(
            "Groups to compare",
            values,
            placeholder="Each is compared with the rest. Or choose a few…",
            max_selections=_MOST_COMPARED,
            key=f"compared_{hash(tuple(values))}",
            persist_state="session",
            label_visibility="collapsed",
        )
    if len(chosen) == 1:
        st.info("Choose at least one more to compare it with.")
        return
    table = summary.groups(column, chosen or None)
    if table.empty:
        st.info("No property was found in these reviews.")
    elif table["group"].nunique() < 2:
        st.info(f"No group is large enough by itself. Choose some above. {summary.notes['groups']}")
    else:
        _show_differences(selection, table, column)


def _group_of(review: Review, column: str) -> str | None:
    if column == "rating" and review.rating is not None:
        return f"{review.rating:g}"
    if column == "product" and review.product:
        return review.product
    return review.fields.get(column) or review.fields.get(column.removesuffix(" (kept)"))


def _show_differences(selection: Selection, table: pd.DataFrame, column: str) -> None:
    clear, groups = table[table["differs"] != ""], table["group"].nunique()
    count, every = clear["cluster"].nunique(), table["cluster"].nunique()
    left, right = st.columns([11, 9], gap="medium")
    if count:
        left.caption(f"They differ beyond chance in {count} of {every} properties.")
    else:
        left.info(f"No difference beyond chance, in any of the {every} properties.")
    drawing = left.container()
    shown = (
        table
        if left.toggle("Also show differences that may be chance", key="show_chance")
        else clear
    )
    left.caption(selection.summary.notes["groups"])
    if shown.empty:
        return
    with right:
        if groups > _MOST_COMPARED:
            gaps = [
                (r, f"{r.group}: {percent(r.share)}, the rest {percent(r.rest)}")
                for r in clear.itertuples()
            ]
            list_choices(selection, gaps[:_MOST_DIFFERENCES_LISTED], "groups")
        row = ask_for_property(selection, shown.drop_duplicates("cluster"), "groups")
        _show_group_quotes(selection, clear, row.cluster, column)
    with drawing:
        if groups > _MOST_COMPARED:
            chart = charts.group_shares(table, row.cluster)
        else:
            chart = charts.product_comparison(table, most=shown["cluster"].nunique())
        show_chart(chart, selection.download(table), "comparison", alt="The shares in each group")


def _show_group_quotes(
    selection: Selection, clear: pd.DataFrame, cluster: str, column: str
) -> None:
    """From the groups that have it more, if there are any but the pooled ones."""
    values = {_group_of(review, column) for review in selection.corpus}
    more = clear.loc[(clear["cluster"] == cluster) & (clear["differs"] == "more"), "group"]
    named = [group for group in more if group in values]
    st.caption(f"Quotes in {plain(', '.join(named))}" if named else "Quotes")
    among = (lambda review: _group_of(review, column) in named) if named else None
    show_quotes(selection, cluster, among=among)
