"""The four traces of a run, with one key for them all."""

from itertools import cycle

import streamlit as st

from core import charts, reviews
from core.charts._theme import CATEGORIES
from core.charts._trace import PHASE_KEY, QUANTITIES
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
        chart = charts.trace(shown, quantity, until=until, legend=False)
        grid.altair_chart(chart, key=f"trace_{quantity}", alt=f"{title}, sweep by sweep")


def _key(chains: int) -> str:
    lines = (
        f':color[**━ {chain}**]{{foreground="{colour}"}}'
        for chain, colour in zip(range(1, chains + 1), cycle(CATEGORIES))
    )
    return f"Chain {' '.join(lines)} &emsp; Sweep by sweep, in the phases {PHASE_KEY}"
