"""What goes with a high or a low rating, and the low ratings that nothing explains."""

from functools import partial

import streamlit as st

from core import charts
from core.workspace.frontend import percent
from pages.common import ask_for_page, download_table, plain, shortened, show_chart
from pages.parts.products.own import start_from
from pages.parts.products.selection import (
    Selection,
    ask_for_property,
    follow_click,
    list_choices,
    show_quotes,
)

_UNEXPLAINED_A_PAGE = 5
_LONGEST_UNEXPLAINED = 700  # characters
_NO_RATINGS = "These reviews have no ratings. If a column holds them, choose it on the Corpus page."


def show_drivers(selection: Selection) -> None:
    summary = selection.summary
    if "drivers" not in summary.notes:
        st.info(_NO_RATINGS)
        return
    table = summary.drivers()
    if table.empty:
        st.info("No effect can be measured: the ratings are all alike, or the reviews too few.")
        return
    left, right = st.columns([11, 9], gap="medium")
    with left:
        show_chart(
            charts.drivers(table),
            selection.download(table),
            "drivers",
            on_select=partial(follow_click, "drivers"),
            alt="Each property's share, against its effect on the rating",
        )
        st.caption(f"A faint point may be chance. {summary.notes['drivers']}")
    with right:
        if clear := list(table[table["clear"]].itertuples()):
            st.caption("Clear effects, starting with the one that lowers the mean rating most")
            list_choices(
                selection,
                [(row, f"{row.stars:+.1f} ★ in {percent(row.share)}") for row in clear],
                "drivers",
            )
        row = ask_for_property(selection, table, "drivers")
        st.caption(
            f"Reviews that say this differ in rating by **{row.stars:+z.2f} stars**, "
            f"95% interval {row.low:+z.2f} to {row.high:+z.2f}. "
            f"It is in {plain(percent(row.share))} of the reviews. "
            + (
                f"Without it the mean rating would move by **{row.gain:+z.2f}**."
                if row.clear
                else "This may be chance."
            )
        )
        show_quotes(selection, row.cluster)


def show_unexplained(selection: Selection) -> None:
    summary = selection.summary
    if "unexplained" not in summary.notes:
        st.info(_NO_RATINGS)
        return
    table = summary.unexplained()
    st.caption(summary.notes["unexplained"])
    listing = st.container(gap="xsmall")
    with st.container(horizontal=True, vertical_alignment="center"):
        page = ask_for_page(len(table), _UNEXPLAINED_A_PAGE, f"unexplained_{len(table)}")
        download_table(selection.download(table), "unexplained")
    for place, row in enumerate(table.iloc[page].itertuples()):
        text, action = listing.columns([5, 1], vertical_alignment="center")
        shown = shortened(row.text, _LONGEST_UNEXPLAINED)
        text.markdown(f":small[:orange[**{row.rating:g} ★**] {plain(shown)}]")
        action.button(
            "Make a property", key=f"start_{place}", on_click=start_from, args=(row.text,)
        )
