"""Charts of a summary: shares, drivers, trends and groups."""

import altair as alt
import numpy as np
import pandas as pd

from core.charts._labels import (
    CATEGORY_COLOURS,
    CON,
    MUTED,
    PRO,
    kind_colour,
    kinds_of,
    property_names,
    shortened,
)
from core.text.formatting import percent

_ROW_HEIGHT = 21
_LONGEST_LABEL = 48  # characters
_FIGURES_WIDTH = 44  # pixels between the labels and the bars

_LONGEST_POINT_LABEL = 28  # characters
_DRIVERS_HEIGHT = 400
_LINE, _LETTER = 0.04, 0.012  # a label's height, and a letter's width, as parts of the plot

_TREND_HEIGHT = 260
_DAY = 86_400_000  # milliseconds

_LONGEST_NAME = 36  # characters
_LINE_HEIGHT = 8
_PRODUCT_COLOURS = [colour for colour in CATEGORY_COLOURS if colour not in (PRO, CON)]

_LONGEST_GROUP = 30  # characters
_MARKS = {"more": " ▲", "less": " ▼", "": ""}


def pros_and_cons(properties: pd.DataFrame, *, most: int = 12) -> alt.LayerChart:
    """`properties` is as `Summary.properties` gives it. `most` limits the aspects.

    Lines are 95% intervals, and a diamond marks the share of all the reviews where it differs.
    """
    table = properties.assign(
        kind=kinds_of(properties), name=property_names(properties, _LONGEST_LABEL)
    )
    aspects = _leading_aspects(table, most)
    table = table[table["aspect"].isin(aspects)]
    table = table.assign(figure=list(map(percent, table["share"])))
    rows: list[str] = []
    was_nested = False
    for aspect, title in shortened(aspects, _LONGEST_LABEL).items():
        members = table.loc[table["aspect"] == aspect, "name"]
        if len(members) > 1:
            rows.append(f"{title}:")
        elif was_nested:
            rows.append(" " * len(rows))  # a blank row shows where an aspect's properties end
        rows += list(members)
        was_nested = len(members) > 1
    axis = alt.Axis(
        labelLimit=0,
        labelPadding=_FIGURES_WIDTH,
        labelFontWeight=alt.expr("slice(datum.value, -1) == ':' ? 'bold' : 'normal'"),
        labelOverlap=False,
        ticks=False,
    )
    base = alt.Chart(table).encode(
        y=alt.Y("name:N", scale=alt.Scale(domain=rows), title=None, axis=axis),
        tooltip=[
            alt.Tooltip("label:N", title="Property"),
            alt.Tooltip("reviews:Q", title="Reviews", format=","),
            alt.Tooltip("share:Q", title="Share", format=".1%"),
            alt.Tooltip("low:Q", title="95% interval from", format=".1%"),
            alt.Tooltip("high:Q", title="95% interval to", format=".1%"),
            alt.Tooltip("overall:Q", title="In all reviews", format=".1%"),
            *[alt.Tooltip("check:N", title="Check")] * ("check" in table),
        ],
    )

    def x(field: str) -> alt.X:
        percents = alt.Axis(format="%", tickCount=5)
        return alt.X(f"{field}:Q", title="Share of the reviews", axis=percents, stack=None)

    bars = base.mark_bar(size=15, cursor="pointer").encode(x("share"), kind_colour(table["kind"]))
    diamonds = base.mark_point(
        shape="diamond",
        filled=True,
        color="black",
        stroke="white",
        strokeWidth=1,
        size=55,
        opacity=1,
    )
    layers = [
        bars.add_params(alt.selection_point("chosen", fields=["cluster"], toggle=False)),
        base.mark_rule(color=MUTED, strokeWidth=2).encode(x=x("low"), x2="high:Q"),
        diamonds.encode(x=x("overall")).transform_filter("datum.share != datum.overall"),
        # At the foot of its own bar, where it cannot be taken for the diamond's.
        base.mark_text(color=MUTED, align="right", dx=-5).encode(x=alt.value(0), text="figure:N"),
    ]
    return alt.LayerChart(layer=layers, height=alt.Step(_ROW_HEIGHT))


def _leading_aspects(table: pd.DataFrame, most: int) -> list[str]:
    """Each kind is taken in turn, or the commoner pros would hide every complaint."""
    places = table.groupby("kind")["share"].rank(method="first", ascending=False)
    chosen = table.loc[places.sort_values(kind="stable").index, "aspect"].unique()[:most]
    totals = table.groupby("aspect")["share"].sum()[chosen]
    return list(totals.sort_values(ascending=False, kind="stable").index)


def drivers(table: pd.DataFrame) -> alt.LayerChart:
    """`table` is as `Summary.drivers` gives it. The biggest drags are at the lower right.

    Lines are 95% intervals. A faint point may be chance, and has no label.
    """
    table = table.assign(kind=kinds_of(table), name=property_names(table, _LONGEST_POINT_LABEL))
    shares = table["share"].to_numpy()
    ends = [shares.min(initial=0.5) / 1.3, min(shares.max(initial=0.01) * 1.3, 1)]
    across = np.log(shares / ends[0]) / np.log(ends[1] / ends[0])
    table = table.assign(side=_label_sides(table, across))
    ticks = [step * power for power in (1e-5, 1e-4, 1e-3, 0.01, 0.1) for step in (1, 2, 5)]
    axis = alt.Axis(format="~%", values=ticks)
    stars = "Difference in rating (stars), other things equal"
    base = alt.Chart(table).encode(
        x=alt.X("share:Q", title="Share of the reviews (log scale)", axis=axis).scale(
            type="log", domain=ends, nice=False
        ),
        y=alt.Y("stars:Q", title=stars),
        tooltip=[
            alt.Tooltip("label:N", title="Property"),
            alt.Tooltip("share:Q", title="Share", format=".1%"),
            alt.Tooltip("stars:Q", title="Stars", format="+.2f"),
            alt.Tooltip("low:Q", title="95% interval from", format="+.2f"),
            alt.Tooltip("high:Q", title="95% interval to", format="+.2f"),
            alt.Tooltip("gain:Q", title="Change in mean rating without it", format="+.2f"),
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
    return alt.LayerChart(layer=layers, height=_DRIVERS_HEIGHT)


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
        alt.Tooltip("reviews:Q", title="Out of (reviews)", format=","),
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
    return alt.LayerChart(layer=layers, height=_TREND_HEIGHT)


def product_comparison(comparison: pd.DataFrame, *, most: int = 10) -> alt.LayerChart:
    """`comparison` is as `Summary.compare` or `groups` gives it. `most` limits the properties."""
    table = comparison[comparison["cluster"].isin(comparison["cluster"].unique()[:most])]
    table = table.rename(columns={"group": "product"})
    marked = (table["differs"] != "").groupby(table["cluster"]).transform("any")
    names = zip(property_names(table, _LONGEST_NAME), marked, strict=True)
    short = shortened(table["product"], _LONGEST_NAME)
    table = table.assign(
        property=[name + " ∗" * mark for name, mark in names], name=table["product"].map(short)
    )
    products = list(short.values())
    legend = alt.Legend(orient="top", title=None, labelLimit=0, columns=3)
    rows = alt.Axis(labelLimit=0, grid=True, tickBand="extent", gridColor=MUTED, gridOpacity=0.3)
    base = alt.Chart(table).encode(
        y=alt.Y("property:N", sort=None, title=None, axis=rows, scale=alt.Scale(padding=0.45)),
        yOffset=alt.YOffset("name:N", sort=products),
        color=alt.Color(
            "name:N", sort=products, scale=alt.Scale(range=_PRODUCT_COLOURS), legend=legend
        ),
        tooltip=[
            alt.Tooltip("product:N", title="Product"),
            alt.Tooltip("label:N", title="Property"),
            alt.Tooltip("reviews:Q", title="Reviews", format=","),
            alt.Tooltip("share:Q", title="Share", format=".1%"),
        ],
    )
    percent = alt.Axis(format="%", tickCount=8, orient="top", grid=False)
    title = "Share of the reviews, with its 95% interval (∗ differs beyond chance)"
    intervals = base.mark_rule(strokeWidth=2).encode(
        x=alt.X("low:Q", title=title, axis=percent), x2="high:Q"
    )
    points = base.mark_point(filled=True, size=70, opacity=1).encode(
        x="share:Q", shape=alt.Shape("name:N", sort=products, legend=legend)
    )
    return alt.LayerChart(layer=[intervals, points], height=alt.Step(_LINE_HEIGHT))


def group_shares(groups: pd.DataFrame, cluster: str) -> alt.LayerChart:
    """`groups` is as `Summary.groups` gives it. A solid bar differs from the rest beyond chance."""
    table = groups[groups["cluster"] == cluster]
    names = table["group"].map(shortened(table["group"], _LONGEST_GROUP)) + table["differs"].map(
        _MARKS
    )
    table = table.assign(kind=kinds_of(table), name=names)
    title = "Share, with its 95% interval (▲ ▼ differ from the rest beyond chance)"
    base = alt.Chart(table).encode(
        y=alt.Y("name:N", sort=None, title=None, axis=alt.Axis(labelLimit=0, labelOverlap=False)),
        tooltip=[
            alt.Tooltip("group:N", title="Group"),
            alt.Tooltip("share:Q", title="Share", format=".1%"),
            alt.Tooltip("size:Q", title="Out of (reviews)", format=","),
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
