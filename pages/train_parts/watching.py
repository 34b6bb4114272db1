"""One run: its controls, its verdict, its traces and its clusters at any sweep."""

import streamlit as st

from core import charts, reviews
from core.charts._trace import QUANTITIES
from core.workspace import Item
from core.workspace.runs import load_training, run_status
from pages.common import download_table, show_warnings, showing_errors
from pages.train_parts.controls import show_controls
from pages.train_parts.forming import show_clusters_at
from pages.train_parts.verdict import show_verdict

_SECONDS_BETWEEN_REDRAWS = 1.5
_POINTS_A_PHASE = 300


def show_run(run: Item) -> None:
    if run_status(run) == "training":
        _show_live(run)
    else:
        _show(run, live=False)


@st.fragment(run_every=_SECONDS_BETWEEN_REDRAWS)
def _show_live(run: Item) -> None:
    if run.workspace.find(run.id) is None or run_status(run) != "training":
        st.rerun()
    with showing_errors():
        _show(run, live=True)


def _show(run: Item, live: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show_controls(run)
    training = load_training(run)
    if training is None or not training.sweep:
        if "options" not in run.details:
            st.info("This model was trained elsewhere, so it has no traces to show.")
        return
    left, right = st.columns([5, 3], gap="medium")
    with right:
        sweep = _ask_for_sweep(run, training.sweep, live)
        show_clusters_at(training, sweep, key=f"chain_{run.id}")
    with left:
        _show_traces(training, sweep)
    show_verdict(training.diagnosis())
    show_warnings(training.warnings)


def _ask_for_sweep(run: Item, last: int, live: bool) -> int | None:
    if live or last < 2:
        st.markdown(f"**The clusters at sweep {last:,}**")
        return None
    return st.slider("Replay: the clusters at sweep", 1, last, last, key=f"replay_{run.id}_{last}")


def _show_traces(training: "reviews.Training", until: int | None) -> None:
    grid = st.grid(2, min_column_width=200, gap="xsmall")
    traces = training.traces(most=_POINTS_A_PHASE)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Zoom in: hide the first", width="content")
        hidden = st.slider(
            "Hide the first", 0, 90, 0, 5, "%d%%", key="hidden_start", label_visibility="collapsed"
        )
        download_table(training.traces, "traces", "Traces")
    shown = traces[traces["sweep"] >= traces["sweep"].max() * hidden / 100]
    for quantity, title in QUANTITIES.items():
        chart = charts.trace(shown, quantity, until=until)
        grid.altair_chart(chart, key=f"trace_{quantity}", alt=f"{title}, sweep by sweep")
