"""One property's share over time."""

import altair as alt
import numpy as np
import pandas as pd

from core.charts._labels import kind_colour, kinds_of
from core.charts._theme import MUTED

_HEIGHT = 260
_DAY = 86_400_000  # milliseconds


def trend(
    over_time: pd.DataFrame, cluster: str, *, since: str | None = None, until: str | None = None
) -> alt.LayerChart:
    """`over_time` is as `Summary.over_time` gives it. `since` marks the period of a change.

    With `until`, both are dates as in `Summary.changes`, and the time between them is shaded.

    The band is the 95% interval. Where the mix of products changed, a dashed line shows the share
    that the mix alone would give. Periods with too few reviews are left out.
    """
    table = over_time[(over_time["cluster"] == cluster) & ~over_time["few"]]
    table = table.assign(kind=kinds_of(table))
    title, colour = "Share of the reviews", kind_colour(table["kind"], legend=False)
    starts = list(table["start"].dt.as_unit("ms").astype("int64"))
    # Each tick is named as its period is, wherever in the world the browser is.
    names = dict(zip(map(str, starts), table["period"], strict=True))
    axis = alt.Axis(
        values=starts,
        labelExpr=f"{names}['' + datum.value]",
        labelOverlap=True,
        labelSeparation=14,
        grid=False,
    )
    x = alt.X("time:Q", title=None, axis=axis, scale=alt.Scale(zero=False, nice=False, padding=24))
    base = alt.Chart(table.drop(columns="start").assign(time=starts)).encode(x)
    tooltip = [
        alt.Tooltip("period:N", title="Period"),
        alt.Tooltip("share:Q", title="Share", format=".1%"),
        alt.Tooltip("reviews:Q", title="Of reviews", format=","),
    ]

    def y(field: str) -> alt.Y:
        return alt.Y(f"{field}:Q", title=title, axis=alt.Axis(format="~%", tickCount=5))

    layers = [
        base.mark_area(opacity=0.18).encode(y("low"), colour, y2="high:Q"),
        base.mark_line(point=True).encode(y("share"), colour, tooltip=tooltip),
    ]
    if table["expected"].round(6).nunique() > 1:
        layers.append(
            base.mark_line(color=MUTED, strokeDash=[4, 4], strokeWidth=1.5).encode(y("expected"))
        )
    if since and until and len(starts) > 1:
        # A point stands for its whole period, and so for the middle of it.
        half = np.diff(starts).min() / 2
        first, last = np.array([since, until], "datetime64[ms]").astype("int64") - half
        ends = np.clip([first, last + _DAY], starts[0] - half / 2, starts[-1] + half / 2)
        span = alt.Chart(pd.DataFrame([ends], columns=["time", "end"]))
        layers.append(span.mark_rect(color=MUTED, opacity=0.15).encode(x, x2="end:Q"))
    elif since is not None:
        changed = alt.FieldEqualPredicate(field="period", equal=since)
        layers.append(base.transform_filter(changed).mark_rule(color=MUTED))
    return alt.LayerChart(layer=layers, height=_HEIGHT)
