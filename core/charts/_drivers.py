"""How common each property is, against what it does to the rating."""

import altair as alt
import numpy as np
import pandas as pd

from core.charts._labels import kind_colour, kinds_of, property_names
from core.charts._theme import MUTED

_LONGEST_LABEL = 28  # characters
_HEIGHT = 400
_LINE, _LETTER = 0.04, 0.012  # a label's height, and a letter's width, as parts of the plot


def drivers(table: pd.DataFrame) -> alt.LayerChart:
    """`table` is as `Summary.drivers` gives it. The biggest drags are at the lower right.

    Lines are 95% intervals. A faint point may be chance, and has no label.
    """
    table = table.assign(kind=kinds_of(table), name=property_names(table, _LONGEST_LABEL))
    shares = table["share"].to_numpy()
    ends = [shares.min(initial=0.5) / 1.3, min(shares.max(initial=0.01) * 1.3, 1)]
    across = np.log(shares / ends[0]) / np.log(ends[1] / ends[0])
    table = table.assign(side=_label_sides(table, across))
    ticks = [step * power for power in (1e-5, 1e-4, 1e-3, 0.01, 0.1) for step in (1, 2, 5)]
    axis = alt.Axis(format="~%", values=ticks)
    stars = "Stars with it, the rest held equal"
    base = alt.Chart(table).encode(
        x=alt.X("share:Q", title="Share of the reviews (log scale)", axis=axis).scale(
            type="log", domain=ends, nice=False
        ),
        y=alt.Y("stars:Q", title=stars),
        tooltip=[
            alt.Tooltip("label:N", title="Property"),
            alt.Tooltip("share:Q", title="Share", format=".1%"),
            alt.Tooltip("stars:Q", title="Stars", format="+.2f"),
            alt.Tooltip("low:Q", title="At least", format="+.2f"),
            alt.Tooltip("high:Q", title="At most", format="+.2f"),
            alt.Tooltip("gain:Q", title="Gain in the mean without it", format="+.2f"),
        ],
    )
    coloured = base.encode(color=kind_colour(table["kind"]))
    points = coloured.mark_circle(
        size=90, cursor="pointer", opacity=alt.expr("datum.clear ? 1 : 0.3")
    )
    labels = base.transform_filter("datum.side != 0").mark_text(
        color=MUTED,
        align=alt.expr("datum.side > 0 ? 'left' : 'right'"),
        dx=alt.expr("datum.side * 8"),
    )
    layers = [
        base.mark_rule(opacity=0.3).encode(
            alt.Y("low:Q", title=stars), kind_colour(table["kind"]), y2="high:Q"
        ),
        points.add_params(alt.selection_point("chosen", fields=["cluster"], toggle=False)),
        labels.encode(text="name:N"),
        alt.Chart(table[:1]).mark_rule(color=MUTED).encode(y=alt.datum(0)),
    ]
    return alt.LayerChart(layer=layers, height=_HEIGHT)


def _label_sides(table: pd.DataFrame, across: np.ndarray) -> np.ndarray:
    """1 or -1 where a label fits beside its point, or else 0. The largest gains choose first."""
    up = table["stars"].to_numpy() / (np.ptp([0, *table["low"], *table["high"]]) or 1)
    clear, widths = table["clear"].to_numpy(bool), [_LETTER * (len(n) + 3) for n in table["name"]]
    # What each clear point takes up, with its label once it has one.
    left, right, sides = across.copy(), across.copy(), np.zeros(len(table), dtype=int)
    for row in np.argsort(-table["gain"].abs().to_numpy(), kind="stable"):
        near = clear & (np.abs(up - up[row]) < _LINE) & (np.arange(len(table)) != row)
        for side in (1, -1) if clear[row] else ():
            start, end = sorted([across[row], across[row] + side * widths[row]])
            if start > 0 and end < 1 and not (near & (left < end) & (right > start)).any():
                left[row], right[row], sides[row] = start, end, side
                break
    return sides
