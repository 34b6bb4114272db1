"""The same properties in several products."""

import altair as alt
import pandas as pd

from core.charts._labels import property_names, shortened
from core.charts._theme import CATEGORY_COLOURS, CON, MUTED, PRO

_LONGEST_NAME = 36  # characters
_LINE_HEIGHT = 8
_COLOURS = [colour for colour in CATEGORY_COLOURS if colour not in (PRO, CON)]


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
        color=alt.Color("name:N", sort=products, scale=alt.Scale(range=_COLOURS), legend=legend),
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
