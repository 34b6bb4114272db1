"""One property in every group."""

import altair as alt
import pandas as pd

from core.charts._labels import kind_colour, kinds_of, shortened
from core.charts._theme import MUTED

_ROW_HEIGHT = 21
_LONGEST_NAME = 30  # characters
_MARKS = {"more": " ▲", "less": " ▼", "": ""}


def group_shares(groups: pd.DataFrame, cluster: str) -> alt.LayerChart:
    """`groups` is as `Summary.groups` gives it. A solid bar differs from the rest beyond chance."""
    table = groups[groups["cluster"] == cluster]
    names = table["group"].map(shortened(table["group"], _LONGEST_NAME)) + table["differs"].map(
        _MARKS
    )
    table = table.assign(kind=kinds_of(table), name=names)
    title = "Share, with its 95% interval (▲ ▼ differ from the rest beyond chance)"
    base = alt.Chart(table).encode(
        y=alt.Y("name:N", sort=None, title=None, axis=alt.Axis(labelLimit=0, labelOverlap=False)),
        tooltip=[
            alt.Tooltip("group:N", title="Group"),
            alt.Tooltip("share:Q", title="Share", format=".1%"),
            alt.Tooltip("size:Q", title="Of reviews", format=","),
            alt.Tooltip("rest:Q", title="In the rest", format=".1%"),
        ],
    )
    bars = base.mark_bar(size=15, opacity=alt.expr("datum.differs ? 1 : 0.35")).encode(
        alt.X("share:Q", title=title, axis=alt.Axis(format="~%", tickCount=5)),
        kind_colour(table["kind"], legend=False),
    )
    lines = base.mark_rule(color=MUTED, strokeWidth=2).encode(
        alt.X("low:Q", title=title), x2="high:Q"
    )
    return alt.LayerChart(layer=[bars, lines], height=alt.Step(_ROW_HEIGHT))
