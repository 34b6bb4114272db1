"""One run: its controls, its convergence, its traces, its clusters at any sweep, and its draws."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from core import charts, reviews
from core.reviews import Diagnosis
from core.workspace import Access, Item, runs
from core.workspace.frontend import counted
from core.workspace.runs import load_training, run_status
from pages.common import (
    add_once,
    choose,
    download_table,
    go_to,
    plain,
    shortened,
    show_warnings,
    showing_errors,
)
from pages.common.display import progress_bar
from pages.common.messages import polarity_sign
from pages.common.runs import explain_halt

_SECONDS_BETWEEN_REDRAWS = 1.5

SLOW_MOTION = "At most ten sweeps a second, so that you can watch. The model is the same."
_ENDINGS = {
    "converged": "It ended when the chains converged.",
    "budget": "It used all the sweeps that it was given.",
    "stopped": "It was stopped early.",
}

_VERDICT_ICONS = {
    "converged": ":green[:material/check_circle:]",
    "stuck": ":orange[:material/warning:]",
}

_POINTS_A_PHASE = 300

_CLUSTERS_SHOWN = 30
_PHRASES_A_CLUSTER = 4
_MOVES_SHOWN = 30

_STARTS = {"The first sweep": True, "The latest sweep": False}
_STEPS = "stepped_chain"
_MOST_STEPS_AT_ONCE = 100
_LONGEST_CONTEXT = 300


def show_run(run: Item) -> None:
    if run_status(run) == "training":
        _show_live(run)
    else:
        _show_state(run, live=False)


@st.fragment(run_every=_SECONDS_BETWEEN_REDRAWS)
def _show_live(run: Item) -> None:
    if run.workspace.find(run.id) is None or run_status(run) != "training":
        st.rerun()
    with showing_errors():
        _show_state(run, live=True)


def _show_state(run: Item, live: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        _show_controls(run)
    training = load_training(run)
    if training is None:
        if "update" in run.details:
            st.info("This run adds reviews to an earlier one, so it has no traces of its own.")
        elif "options" not in run.details:
            st.info("This model was trained elsewhere, so it has no traces to show.")
        elif run_status(run) == "finished":
            st.info(
                "An earlier release trained this run with another sampler, so it has no traces to "
                "show. “Run longer” trains it again, and keeps the annotations."
            )
        elif live:
            st.caption("The traces appear here once the reviews have been read.")
        return
    _show_verdict(training.diagnosis())
    show_warnings([*training.warnings, *run.details.get("inheritance", ())])
    left, right = st.columns([5, 3], gap="medium")
    with right:
        sweep = _ask_for_sweep(run, training.sweep, live)
        _show_clusters_at(training, sweep, key=f"chain_{run.id}")
    if training.sweep:
        with left:
            _show_traces(training, sweep)


def _ask_for_sweep(run: Item, last: int, live: bool) -> int | None:
    if live or last < 2:
        st.markdown(f"**The clusters at sweep {last:,}**")
        return None
    return st.slider("Replay: the clusters at sweep", 1, last, last, key=f"replay_{run.id}_{last}")


def _show_controls(run: Item) -> None:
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


def _show_verdict(diagnosis: Diagnosis) -> None:
    mark = _VERDICT_ICONS.get(diagnosis.verdict, ":gray[:material/pending:]")
    table = diagnosis.to_frame()
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="verdict"):
        st.markdown(f"{mark} {diagnosis.message}", width="stretch")
        if len(table):
            worst = (
                f"R-hat {_figure(table['r_hat'].max(), 2)} · ESS {_figure(table['ess'].min(), 0)}"
            )
            with st.popover(worst, key="mixing", size="small"):
                _show_diagnostics(table)


def _figure(value: float, decimals: int) -> str:
    return "–" if pd.isna(value) else f"{value:,.{decimals}f}"


def _show_diagnostics(table: pd.DataFrame) -> None:
    st.dataframe(
        table,
        width=420,
        hide_index=True,
        column_config={
            "quantity": "Quantity",
            "r_hat": st.column_config.NumberColumn("R-hat", format="%.2f"),
            "ess": st.column_config.NumberColumn("ESS", format="%.0f"),
        },
        placeholder="–",
        alt="R-hat and effective sample size",
    )
    st.caption(
        f"R-hat is near 1 when the chains agree, and {Diagnosis.HIGHEST_R_HAT} is enough. ESS is "
        f"how many independent draws the sweeps are worth, and {Diagnosis.LOWEST_ESS} are enough. "
        "Neither is defined for a quantity that never changes.",
        width=420,
    )


def _show_traces(training: "reviews.Training", until: int | None) -> None:
    grid = st.grid(2, min_column_width=200, gap=(None, "small"))
    with st.container(horizontal=True, vertical_alignment="center"):
        key = st.empty()
        download_table(training.traces, "traces", "Traces")
    hidden = st.slider(
        "Zoom in by hiding the first sweeps", 0, 90, 0, 5, "%d%%", key="hidden_start"
    )
    traces = training.traces(most=_POINTS_A_PHASE)
    shown = traces[traces["sweep"] >= traces["sweep"].max() * hidden / 100]
    for quantity, style in traces.attrs["quantities"].items():
        chart = charts.trace(shown, quantity, until=until, legend=False)
        design = _specification(chart, quantity, style, chart.layer[-1].encoding.y.to_dict())
        alt_text = f"{style['title']}, sweep by sweep"
        grid.vega_lite_chart(chart.data, design, key=f"trace_{quantity}", alt=alt_text)
        key.caption(_legend(training.settings.chains, chart.description), width="stretch")


@st.cache_data(show_spinner=False)
def _specification(_chart: alt.LayerChart, *identity: object) -> dict[str, Any]:
    """Written out once, as Altair takes longer over that than all the rest of a redraw."""
    design = _chart.to_dict()
    left_out = {"data", "datasets", "config", "description"}
    return {part: design[part] for part in design.keys() - left_out}


def _legend(chains: int, phases: str) -> str:
    lines = (
        f':color[**━ {chain}**]{{foreground="{colour}"}}'
        for chain, colour in zip(range(1, chains + 1), cycle(charts.CATEGORY_COLOURS))
    )
    return f"Chain {' '.join(lines)} &emsp; Sweep by sweep, in the phases {phases}"


def _show_clusters_at(training: "reviews.Training", sweep: int | None, key: str) -> None:
    above = st.container(gap="xxsmall")
    chain = _ask_for_chain(training.settings.chains, key)
    phrases, moves = training.clusters_at(sweep, chain), training.splits_and_merges(chain)
    with above:
        listing = st.container(height=170 if len(moves) else 280, gap="xsmall", key="forming")
        _show_moves(moves if sweep is None else moves[moves["sweep"] <= sweep])
    if phrases.empty:
        listing.caption("No phrase is used often enough for the chains to sample it.")
        return
    by_use = phrases.sort_values("count", ascending=False, kind="stable")
    clusters = by_use.groupby("cluster", sort=False)
    lines = []
    for cluster in clusters["count"].sum().nlargest(_CLUSTERS_SHOWN).index:
        members = clusters.get_group(cluster)
        label = members["label"].iloc[:1] if "label" in members else []
        first, *others = list(dict.fromkeys([*label, *members["text"]]))[:_PHRASES_A_CLUSTER]
        sign = polarity_sign(members["polarity"].iloc[0])
        rest = f" :small[:gray[{plain(' · '.join(others))}]]" if others else ""
        lines.append(f"{sign} **{plain(first)}** ({len(members)}){rest}")
    listing.markdown("  \n".join(lines))


def _show_moves(moves: pd.DataFrame) -> None:
    if moves.empty:
        return
    lines, splits = [], moves["after"].map(len) > moves["before"].map(len)
    for move in moves[::-1].head(_MOVES_SHOWN).itertuples():
        before, after = (" + ".join(map(plain, side)) for side in (move.before, move.after))
        mark = ":green-badge[split]" if splits[move.Index] else ":violet-badge[merged]"
        lines.append(f":gray[{move.sweep:,}] {mark} {before} → **{after}**")
    counts = f"{counted(sum(splits), 'split')} and {counted(sum(~splits), 'merge')}"
    st.caption(f"{counts}, the latest first")
    st.container(height=110, key="moves").markdown("  \n".join(f":small[{line}]" for line in lines))


def _ask_for_chain(chains: int, key: str) -> int:
    if chains == 1:
        return 1
    return st.segmented_control(
        "Chain",
        range(1, chains + 1),
        default=1,
        required=True,
        format_func="Chain {}".format,
        label_visibility="collapsed",
        key=key,
    )


@dataclass
class _Steps:
    key: tuple[str, str, str]
    draws: Iterator["reviews.Draw"]
    latest: "reviews.Draw | None" = None
    made: int = 0
    moved: int = 0

    def step(self, count: int) -> None:
        for draw in islice(self.draws, count):
            self.latest, self.made = draw, self.made + 1
            self.moved += draw.before not in (None, draw.drawn)


def step_through(run: Item) -> None:
    if (training := load_training(run)) is None:
        st.info(
            "There are no draws to show yet. An uploaded model, or an older release's, has none."
        )
        return
    row = st.container(horizontal=True, vertical_alignment="bottom")
    start = row.segmented_control(
        "Start from", list(_STARTS), default="The first sweep", required=True, key="step_from"
    )
    unknowns = training.draws(from_start=_STARTS[start])
    if not unknowns:
        st.info("This run makes no draws that can be shown. Train a thesis method to see some.")
        return
    unknown = row.segmented_control(
        "Draw for each", list(unknowns), default=next(iter(unknowns)), required=True
    )
    steps: _Steps | None = st.session_state.get(_STEPS)
    if steps is None or steps.key != (run.id, start, unknown):
        steps = st.session_state[_STEPS] = _Steps((run.id, start, unknown), unknowns[unknown])
        steps.step(1)
    row.button("Next draw", key="next_draw", type="primary", on_click=steps.step, args=(1,))
    most = _MOST_STEPS_AT_ONCE
    row.button(f"Make {most} draws", key="many_draws", on_click=steps.step, args=(most,))
    row.button("Start over", key="step_again", on_click=st.session_state.pop, args=(_STEPS, None))
    if steps.latest is None:
        st.info("This run has no variable of that kind. Choose another.")
        return
    _show_draw(steps.latest, steps)


def _show_draw(draw: "reviews.Draw", steps: _Steps) -> None:
    left, right = st.columns([7, 3], gap="medium")
    with left:
        st.markdown(f"**Draw {steps.made:,}: “{plain(draw.subject)}”**, given all the rest")
        st.altair_chart(
            charts.conditional(draw.conditional, draw.drawn),
            width="content",
            alt="The factors of the conditional, and their product",
        )
        st.latex(draw.formula)
    row = draw.conditional.set_index("value").loc[draw.drawn]
    with right:
        st.markdown(
            f"The random number **{draw.chance:.3f}** falls between "
            f"{abs(row.cumulative - row.probability):.3f} and {row.cumulative:.3f}, "
            f"which is the range that picks **{plain(draw.drawn)}**."
        )
        if draw.before is not None:
            what = "stays" if draw.before == draw.drawn else f"leaves “{plain(draw.before)}”"
            st.markdown(f"It {what}. Moves so far: {steps.moved:,} of {steps.made:,}.")
        if draw.context:
            st.caption(f"In the review: {plain(shortened(draw.context, _LONGEST_CONTEXT))}")
        st.caption(
            f"Each column sums to 1 over all {len(draw.conditional)} values, of which the "
            "likeliest are shown. These draws are made on a copy of the run."
        )
