"""One quantity of a training run, sweep by sweep and chain by chain."""

import math
from typing import Any

import altair as alt
import pandas as pd

from core._errors import InputError
from core.charts._theme import MUTED, category_scale

QUANTITIES = {
    "log_joint": "Fit (log joint)",
    "coupling": "Words that follow the phrases (λ)",
    "moved": "Phrases moved",
    "occupied": "Occupied clusters",
}
PHASE_NUMERALS = {"phrases": "I", "text": "II", "joint": "III"}
PHASE_KEY = " · ".join(f"{numeral} {phase}" for phase, numeral in PHASE_NUMERALS.items())


def trace(
    traces: pd.DataFrame, quantity: str = "log_joint", *, until: int | None = None
) -> alt.LayerChart:
    """Draw a column of `Training.traces()` up to the sweep `until`, with the phases marked."""
    if quantity not in QUANTITIES:
        raise InputError(f"{quantity!r} is not traced. Choose one of: {', '.join(QUANTITIES)}.")
    return trace_design(quantity, trace_points(traces, quantity, until), legend=True)


def trace_points(traces: pd.DataFrame, quantity: str, until: int | None) -> pd.DataFrame:
    """A sweep that is not shown keeps its row, without a value, so that the axis holds still."""
    shown = traces["sweep"] <= (math.inf if until is None else until)
    with_text = shown & (traces["phase"] != "phrases")
    if quantity == "log_joint" and with_text.any():
        # The first phase's log joint leaves out the text, and would flatten all the rest.
        shown = with_text
    return traces[["chain", "sweep", "phase"]].assign(
        numeral=traces["phase"].map(PHASE_NUMERALS), **{quantity: traces[quantity].where(shown)}
    )


def trace_design(quantity: str, points: Any, *, legend: bool) -> alt.LayerChart:
    """Nothing here depends on the values of `points`, so a live chart need only swap its data."""
    x = alt.X(
        "sweep:Q",
        title=f"Sweep, in the phases {PHASE_KEY}" if legend else None,
        scale=alt.Scale(nice=False, zero=False),
        axis=alt.Axis(grid=False, tickCount=4, tickMinStep=1),
    )
    chain = alt.Color("chain:N", scale=category_scale())
    lines = (
        alt.Chart()
        .mark_line(strokeWidth=1.4, opacity=0.8, invalid="break-paths-show-domains")
        .encode(
            x=x,
            y=_y(quantity),
            color=chain.title("Chain") if legend else chain.legend(None),
            detail="phase:N",
            tooltip=["chain:N", "sweep:Q", "phase:N", alt.Tooltip(f"{quantity}:Q", format=",.3~f")],
        )
    )
    starts = alt.Chart().transform_aggregate(sweep="min(sweep)", groupby=["numeral"]).encode(x=x)
    borders = starts.mark_rule(color=MUTED, strokeDash=[2, 3])
    numerals = starts.mark_text(color=MUTED, align="left", baseline="bottom", fontSize=11).encode(
        y=alt.value(-2), text="numeral:N"
    )
    title = alt.Title(QUANTITIES[quantity], offset=2, fontSize=13)
    return alt.LayerChart(data=points, layer=[borders, numerals, lines], title=title, height=180)


def _y(quantity: str) -> alt.Y:
    scales: dict[str, dict[str, Any]] = {
        "log_joint": {"zero": False},
        "coupling": {"domain": [0, 1]},
    }
    style = {"coupling": ".1f", "log_joint": "~s"}.get(quantity, "d")
    step = 1 if style == "d" else alt.Undefined
    return alt.Y(
        f"{quantity}:Q",
        title=None,
        scale=alt.Scale(**scales.get(quantity, {})),
        axis=alt.Axis(format=style, tickCount=4, tickMinStep=step),
    )
