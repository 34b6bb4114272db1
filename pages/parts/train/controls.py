"""What can be done with a run: slow down, pause, resume, stop and keep, run longer."""

from functools import partial

import streamlit as st

from core.workspace import Access, Item, runs
from core.workspace.frontend import counted
from pages.common import add_once, choose, go_to
from pages.common.progress import progress_bar
from pages.common.runs import explain_halt

SLOW_MOTION = "Ten sweeps a second at most, to watch. The model comes out the same."
_ENDINGS = {
    "converged": "It ended when the chains converged.",
    "budget": "It used all the sweeps that it was given.",
    "stopped": "It was stopped early.",
}


def show_controls(run: Item) -> None:
    status, job = runs.run_status(run), runs.training_job(run)
    run = run.workspace.get(run.id)
    if status == "finished":
        _show_finished(run)
        return
    if job and status == "training":
        progress_bar(job)
    else:
        explain_halt(run)
    if run.access < Access.MANAGE:
        return
    if job and status == "training":
        _offer_slow_motion(run)
        if st.button("Pause", key="pause", icon=":material/pause:", disabled=job.stopped):
            runs.pause(run)
    elif st.button("Resume", key="resume", icon=":material/play_arrow:", type="primary"):
        runs.resume(run)
        st.rerun()
    if (
        status != "failed"
        and "update" not in run.details
        and st.button(
            "Stop and keep", key="keep", help="End here, and make the model from the sweeps so far."
        )
    ):
        runs.stop_and_keep(run)
        st.rerun()


def _offer_slow_motion(run: Item) -> None:
    key = "slow_motion"
    st.session_state[key] = run.details["slow"]
    st.toggle(
        "Slow motion",
        key=key,
        help=SLOW_MOTION,
        on_change=lambda: runs.set_slow_motion(run, st.session_state[key]),
    )


def _show_finished(run: Item) -> None:
    details = run.details
    sweeps = f" after {counted(details['sweep'], 'sweep')}" if "sweep" in details else ""
    clusters = counted(details["clusters"], "cluster")
    st.markdown(f"Finished: **{clusters}**{sweeps}. {_ENDINGS[details['ending']]}", width="stretch")
    if sweeps:
        with st.popover("Run longer"), st.form("longer", border=False):
            more = st.number_input("More sweeps", 1, 100_000, 200, 100, key="more_sweeps")
            st.caption(
                "The result is a new run, with all the annotations. This one stays as it is."
            )
            if st.form_submit_button("Go on", key="run_longer", type="primary"):
                choose(add_once((run, more), partial(runs.run_longer, run, more)))
                st.rerun()
    if st.button("See the clusters", key="see_clusters", type="primary"):
        go_to("clusters")
