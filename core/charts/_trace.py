"""One quantity of a training run, sweep by sweep and chain by chain."""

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
    traces: pd.DataFrame,
    quantity: str = "log_joint",
    *,
    until: int | None = None,
    legend: bool = True,
) -> alt.LayerChart:
    """Draw a column of `Training.traces()` up to the sweep `until`, with the phases marked."""
    if quantity not in QUANTITIES:
        raise InputError(f"{quantity!r} is not traced. Choose one of: {', '.join(QUANTITIES)}.")
    extent = [int(traces["sweep"].min()), int(traces["sweep"].max())] if len(traces) else [0, 1]
    x = alt.X(
        "sweep:Q",
        title=f"Sweep, in the phases {PHASE_KEY}" if legend else None,
        scale=alt.Scale(domain=extent, nice=False, zero=False),
        axis=alt.Axis(grid=False, tickCount=4, tickMinStep=1),
    )
    lines = (
        alt.Chart(_points(traces, quantity, until))
        .mark_line(strokeWidth=1.4, opacity=0.8)
        .encode(
            x=x,
            y=_y(quantity),
            color=alt.Color(
                "chain:N",
                scale=category_scale(),
                legend=alt.Legend(title="Chain") if legend else None,
            ),
            detail="phase:N",
            tooltip=["chain:N", "sweep:Q", "phase:N", alt.Tooltip(f"{quantity}:Q", format=",.3~f")],
        )
    )
    starts = traces.groupby("phase", observed=True)["sweep"].min().reset_index()
    phases = alt.Chart(starts.assign(numeral=starts["phase"].map(PHASE_NUMERALS)))
    borders = phases.mark_rule(color=MUTED, strokeDash=[2, 3]).encode(x=x)
    numerals = phases.mark_text(color=MUTED, align="left", baseline="bottom", fontSize=11).encode(
        x=x, y=alt.value(-2), text="numeral:N"
    )
    title = alt.Title(QUANTITIES[quantity], offset=2, fontSize=13)
    return alt.LayerChart(layer=[borders, numerals, lines], title=title, height=175)


def _points(traces: pd.DataFrame, quantity: str, until: int | None) -> pd.DataFrame:
    shown = traces if until is None else traces[traces["sweep"] <= until]
    with_text = shown[shown["phase"] != "phrases"]
    if quantity == "log_joint" and len(with_text):
        # The first phase's log joint leaves out the text, and would flatten all the rest.
        shown = with_text
    return shown[["chain", "sweep", "phase", quantity]].dropna()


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
