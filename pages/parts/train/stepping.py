"""Stepping a copy of a run's first chain, one draw at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import streamlit as st

from core import charts, reviews
from core.workspace import Item
from core.workspace.runs import load_training
from pages.common import plain

_STARTS = {"The start": True, "The latest sweep": False}
_KEY = "stepped_chain"
_MOST_STEPS_AT_ONCE = 100
_LONGEST_CONTEXT = 300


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
            "There is no chain to step yet. An uploaded model, or an older release's, has none."
        )
        return
    row = st.container(horizontal=True, vertical_alignment="bottom")
    start = row.segmented_control(
        "Go on from", list(_STARTS), default="The start", required=True, key="step_from"
    )
    unknowns = training.draws(from_start=_STARTS[start])
    if not unknowns:
        st.info("This run makes no draws that can be shown. Train a thesis method to see some.")
        return
    unknown = row.segmented_control(
        "Draw for each", list(unknowns), default=next(iter(unknowns)), required=True
    )
    steps: _Steps | None = st.session_state.get(_KEY)
    if steps is None or steps.key != (run.id, start, unknown):
        steps = st.session_state[_KEY] = _Steps((run.id, start, unknown), unknowns[unknown])
        steps.step(1)
    row.button("Next draw", key="next_draw", type="primary", on_click=steps.step, args=(1,))
    most = _MOST_STEPS_AT_ONCE
    row.button(f"Make {most} draws", key="many_draws", on_click=steps.step, args=(most,))
    row.button("Start over", key="step_again", on_click=st.session_state.pop, args=(_KEY, None))
    if steps.latest is None:
        st.info("This run has nothing of that kind to draw.")
        return
    _show(steps.latest, steps)


def _show(draw: "reviews.Draw", steps: _Steps) -> None:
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
            f"which is the share of **{plain(draw.drawn)}**."
        )
        if draw.before is not None:
            what = "stays" if draw.before == draw.drawn else f"leaves “{plain(draw.before)}”"
            st.markdown(f"It {what}. Moves so far: {steps.moved:,} of {steps.made:,}.")
        if draw.context:
            cut = "…" * (len(draw.context) > _LONGEST_CONTEXT)
            st.caption(f"In the review: {plain(draw.context[:_LONGEST_CONTEXT])}{cut}")
        st.caption(
            f"Each column sums to 1 over all {len(draw.conditional)} values, of which the "
            "likeliest are shown. You step a copy, so the run stays as it is."
        )
