"""One run: its controls, its verdict, its traces and its clusters at any sweep."""

import streamlit as st

from core.workspace import Item
from core.workspace.runs import load_training, run_status
from pages.common import show_warnings, showing_errors
from pages.parts.train.controls import show_controls
from pages.parts.train.draft import show_clusters_at
from pages.parts.train.traces import show_traces
from pages.parts.train.verdict import show_verdict

_SECONDS_BETWEEN_REDRAWS = 1.5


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
    if training is None:
        if "update" in run.details:
            st.info("This run adds reviews to an earlier one, so it has no traces of its own.")
        elif "options" not in run.details:
            st.info("This model was trained elsewhere, so it has no traces to show.")
        elif run_status(run) == "finished":
            st.info(
                "An earlier release trained this run, with a sampler that is gone, so it has no "
                "traces to show. “Run longer” fits it anew, and keeps the annotations."
            )
        elif live:
            st.caption("The traces appear here once the reviews have been read.")
        return
    show_verdict(training.diagnosis())
    show_warnings([*training.warnings, *run.details.get("inheritance", ())])
    left, right = st.columns([5, 3], gap="medium")
    with right:
        sweep = _ask_for_sweep(run, training.sweep, live)
        show_clusters_at(training, sweep, key=f"chain_{run.id}")
    if training.sweep:
        with left:
            show_traces(training, sweep)


def _ask_for_sweep(run: Item, last: int, live: bool) -> int | None:
    if live or last < 2:
        st.markdown(f"**The clusters at sweep {last:,}**")
        return None
    return st.slider("Replay: the clusters at sweep", 1, last, last, key=f"replay_{run.id}_{last}")
