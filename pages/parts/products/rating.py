"""What goes with a low rating, and the low ratings that no property explains."""

from functools import partial

import streamlit as st

from core import charts
from core.workspace.frontend import percent
from pages.common import ask_for_page, download_table, plain, show_chart
from pages.parts.products.own import start_from
from pages.parts.products.quotes import ask_for_property, follow_click, list_choices, show_quotes
from pages.parts.products.selection import Selection

_NO_RATINGS = "These reviews have no ratings. If a column holds them, choose it on the Corpus page."
_REVIEWS_A_PAGE = 5
_LONGEST_SHOWN = 700  # characters


def show_drivers(selection: Selection) -> None:
    summary = selection.summary
    if "drivers" not in summary.notes:
        st.info(_NO_RATINGS)
        return
    table = summary.drivers()
    if table.empty:
        st.info("No effect can be measured: that takes ratings that differ, and enough reviews.")
        return
    left, right = st.columns([11, 9], gap="medium")
    with left:
        show_chart(
            charts.drivers(table),
            selection.download(table),
            "drivers",
            on_select=partial(follow_click, "drivers"),
            alt="Each property's share, against the stars that go with it",
        )
        st.caption(f"A faint point may be chance. {summary.notes['drivers']}")
    with right:
        if clear := list(table[table["clear"]].itertuples()):
            st.caption("Beyond chance, the biggest drag on the mean first")
            list_choices(
                [(row, f"{row.stars:+.1f} ★ in {percent(row.share)}") for row in clear], "drivers"
            )
        row = ask_for_property(selection, table, "drivers")
        st.caption(
            f"**{row.stars:+z.2f} stars** go with it, likely {row.low:+z.2f} to {row.high:+z.2f}. "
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
        page = ask_for_page(len(table), _REVIEWS_A_PAGE, f"unexplained_{len(table)}")
        download_table(selection.download(table), "unexplained")
    for place, row in enumerate(table.iloc[page].itertuples()):
        text, action = listing.columns([5, 1], vertical_alignment="center")
        shown = row.text[:_LONGEST_SHOWN] + "…" * (len(row.text) > _LONGEST_SHOWN)
        text.markdown(f":small[:orange[**{row.rating:g} ★**] {plain(shown)}]")
        action.button(
            "Start a property", key=f"start_{place}", on_click=start_from, args=(row.text,)
        )
