"""What is rising, falling or new."""

from typing import get_args

import pandas as pd
import streamlit as st

from core import charts
from core.workspace.summaries import Period, change_in_words
from pages.common import plain, show_chart
from pages.parts.products.quotes import ask_for_property, list_choices, show_quotes
from pages.parts.products.selection import Selection

_ARROWS = {"rising": "↗", "falling": "↘"}


def show_trends(selection: Selection) -> None:
    summary = selection.summary
    if "trends" not in summary.notes:
        st.info(
            "These reviews have no dates. If a column holds them, choose it on the Corpus page."
        )
        return
    left, right = st.columns([11, 9], gap="medium")
    with left, st.container(horizontal=True):
        chooser = st.container()
        period: Period | None = st.selectbox(
            "Period",
            [None, *get_args(Period)],
            format_func=lambda name: f"By {name}" if name else "Period: automatic",
            key="period",
            label_visibility="collapsed",
            width=170,
        )
    table, points = summary.trends(period), summary.over_time(period)
    if table.empty:
        left.info("No property was found in the dated reviews.")
        return
    with chooser:
        row = ask_for_property(selection, table, "trends")
    since = row.since if pd.notna(row.since) else None
    with left:
        st.markdown(
            f"**{row.direction.capitalize()}**, {plain(change_in_words(row))}"
            if since
            else "No lasting change beyond chance."
        )
        chart = charts.trend(points, row.cluster, since=since)
        show_chart(
            chart, selection.download(points), "trends", alt="Its share of each period's reviews"
        )
        mix = " The dashed line is what the mix of products alone would give."
        st.caption(
            "The band is the 95% interval."
            + mix * (points.loc[~points["few"], "expected"].round(6).nunique() > len(table))
            + " Periods with only a few reviews are not drawn." * bool(points["few"].any())
            + f" {summary.notes['trends']}"
        )
    with right:
        _show_changes(table.dropna(subset="direction"))
        start = (
            points.loc[points["period"] == since, "start"].min()
            if row.direction == "rising"
            else None
        )
        later = None if start is None else lambda r: bool(r.date and r.date >= start.date())
        st.caption(f"Its quotes from {since} on" if later else "Its quotes")
        show_quotes(selection, row.cluster, among=later)


def _show_changes(changes: pd.DataFrame) -> None:
    if changes.empty:
        st.info("No property is rising or falling beyond chance.")
        return
    counts = changes["direction"].value_counts()
    st.caption(
        f"Beyond chance, {counts.get('rising', 0)} rising and {counts.get('falling', 0)} falling"
    )
    rows = changes.itertuples()
    list_choices(
        [(row, f"{_ARROWS[row.direction]} {change_in_words(row)}") for row in rows], "trends"
    )
