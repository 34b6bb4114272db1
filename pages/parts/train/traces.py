"""The four traces of a run, with one key for them all."""

from itertools import cycle
from typing import Any

import altair as alt
import streamlit as st

from core import reviews
from core.charts._theme import CATEGORIES
from core.charts._trace import PHASE_KEY, QUANTITIES, trace_design, trace_points
from pages.common import download_table

_POINTS_A_PHASE = 300


def show_traces(training: "reviews.Training", until: int | None) -> None:
    grid = st.grid(2, min_column_width=200, gap=(None, "small"))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(_key(training.settings.chains), width="stretch")
        download_table(training.traces, "traces", "Traces")
    hidden = st.slider(
        "Hide the start of the run, to see the rest closer", 0, 90, 0, 5, "%d%%", key="hidden_start"
    )
    traces = training.traces(most=_POINTS_A_PHASE)
    shown = traces[traces["sweep"] >= traces["sweep"].max() * hidden / 100]
    for quantity, title in QUANTITIES.items():
        points = trace_points(shown, quantity, until)
        grid.vega_lite_chart(
            points, _design(quantity), key=f"trace_{quantity}", alt=f"{title}, sweep by sweep"
        )


@st.cache_data(show_spinner=False)
def _design(quantity: str) -> dict[str, Any]:
    """Built once, as Altair takes longer over a chart than all the rest of a redraw."""
    design = trace_design(quantity, alt.NamedData("points"), legend=False).to_dict()
    return {part: value for part, value in design.items() if part not in ("data", "config")}


def _key(chains: int) -> str:
    lines = (
        f':color[**━ {chain}**]{{foreground="{colour}"}}'
        for chain, colour in zip(range(1, chains + 1), cycle(CATEGORIES))
    )
    return f"Chain {' '.join(lines)} &emsp; Sweep by sweep, in the phases {PHASE_KEY}"
