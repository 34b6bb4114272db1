"""A product's properties as bars, under their aspects."""

import altair as alt
import pandas as pd

from core.charts._labels import kind_colour, kinds_of, property_names, shortened
from core.charts._theme import MUTED
from core.text.percentages import percent

_ROW_HEIGHT = 21
_LONGEST_LABEL = 48  # characters
_FIGURES_WIDTH = 44  # pixels between the labels and the bars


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
            alt.Tooltip("low:Q", title="At least", format=".1%"),
            alt.Tooltip("high:Q", title="At most", format=".1%"),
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
