"""The traces of a run, with one key for them all."""

from itertools import cycle
from typing import Any

import altair as alt
import streamlit as st

from core import charts, reviews
from pages.common import download_table

_POINTS_A_PHASE = 300


def show_traces(training: "reviews.Training", until: int | None) -> None:
    grid = st.grid(2, min_column_width=200, gap=(None, "small"))
    with st.container(horizontal=True, vertical_alignment="center"):
        key = st.empty()
        download_table(training.traces, "traces", "Traces")
    hidden = st.slider(
        "Hide the start of the run, to see the rest closer", 0, 90, 0, 5, "%d%%", key="hidden_start"
    )
    traces = training.traces(most=_POINTS_A_PHASE)
    shown = traces[traces["sweep"] >= traces["sweep"].max() * hidden / 100]
    for quantity, style in traces.attrs["quantities"].items():
        chart = charts.trace(shown, quantity, until=until, legend=False)
        design = _design(chart, quantity, style, chart.layer[-1].encoding.y.to_dict())
        alt_text = f"{style['title']}, sweep by sweep"
        grid.vega_lite_chart(chart.data, design, key=f"trace_{quantity}", alt=alt_text)
        key.caption(_key(training.settings.chains, chart.description), width="stretch")


@st.cache_data(show_spinner=False)
def _design(_chart: alt.LayerChart, *identity: object) -> dict[str, Any]:
    """Written out once, as Altair takes longer over that than all the rest of a redraw."""
    design = _chart.to_dict()
    left_out = {"data", "datasets", "config", "description"}
    return {part: design[part] for part in design.keys() - left_out}


def _key(chains: int, phases: str) -> str:
    lines = (
        f':color[**━ {chain}**]{{foreground="{colour}"}}'
        for chain, colour in zip(range(1, chains + 1), cycle(charts.CATEGORY_COLOURS))
    )
    return f"Chain {' '.join(lines)} &emsp; Sweep by sweep, in the phases {phases}"
