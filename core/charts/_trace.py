"""One quantity of a training run, sweep by sweep and chain by chain."""

import math

import altair as alt
import pandas as pd

from core._errors import InputError
from core.charts._theme import MUTED, category_scale

_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
_MOST_POINTS = 4000
_THOUSAND = 1000


def trace(
    traces: pd.DataFrame,
    quantity: str = "log_joint",
    *,
    until: int | None = None,
    legend: bool = True,
) -> alt.LayerChart:
    """Draw a column of `Training.traces()` up to the sweep `until`, with the phases marked.

    The chart's `description` is the key to the phases, for a caller who draws no `legend`.
    """
    traced = traces.columns.drop(["chain", "sweep", "phase"])
    if quantity not in traced:
        raise InputError(f"{quantity!r} is not traced. Choose one of: {', '.join(traced)}.")
    style = traces.attrs.get("quantities", {}).get(quantity, {})
    phases = traces.attrs.get("phases") or traces["phase"].unique()
    numerals = dict(zip(phases, _NUMERALS, strict=False))
    traces = _thinned(traces, until)
    shown = traces["sweep"] <= (math.inf if until is None else until)
    if (on_one_scale := shown & (traces["phase"] != style.get("apart"))).any():
        shown = on_one_scale
    # A sweep that is not shown keeps its row, without a value, so that the axis holds still.
    points = traces[["chain", "sweep", "phase"]].assign(
        numeral=traces["phase"].map(numerals), **{quantity: traces[quantity].where(shown)}
    )
    key = " · ".join(f"{numeral} {phase}" for phase, numeral in numerals.items())
    y = _y(traces[quantity], style.get("limits"))
    return _chart(points, quantity, y, style.get("title", quantity), key, legend)


def _thinned(traces: pd.DataFrame, until: int | None) -> pd.DataFrame:
    """Evenly spaced sweeps, with the ends of each phase, within Altair's limit on rows."""
    sweeps = traces["sweep"]
    ends = [until, *sweeps.groupby(traces["phase"]).agg(["min", "max"]).to_numpy().ravel()]
    return traces[(sweeps % (len(traces) // _MOST_POINTS + 1) == 0) | sweeps.isin(ends)]


def _chart(
    points: pd.DataFrame, quantity: str, y: alt.Y, title: str, key: str, legend: bool
) -> alt.LayerChart:
    x = alt.X(
        "sweep:Q",
        title=f"Sweep, in the phases {key}" if legend else None,
        scale=alt.Scale(nice=False, zero=False),
        axis=alt.Axis(grid=False, tickCount=4, tickMinStep=1),
    )
    chain = alt.Color("chain:N", scale=category_scale())
    lines = (
        alt.Chart()
        .mark_line(strokeWidth=1.4, opacity=0.8, invalid="break-paths-show-domains")
        .encode(
            x=x,
            y=y,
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
    return alt.LayerChart(
        data=points,
        layer=[borders, numerals, lines],
        title=alt.Title(title, offset=2, fontSize=13),
        height=180,
        description=key,
    )


def _y(values: pd.Series, limits: tuple[float, float] | None) -> alt.Y:
    is_count = pd.api.types.is_integer_dtype(values)
    style = "d" if is_count else "~s" if values.abs().max() >= _THOUSAND else "~g"
    return alt.Y(
        f"{values.name}:Q",
        title=None,
        scale=alt.Scale(domain=list(limits)) if limits else alt.Scale(zero=is_count),
        axis=alt.Axis(format=style, tickCount=4, tickMinStep=1 if is_count else alt.Undefined),
    )
