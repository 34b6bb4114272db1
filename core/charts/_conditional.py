"""One draw of a Gibbs sampler: its factors, and the conditional that is their product."""

import altair as alt
import pandas as pd

from core.charts._theme import ACCENT, MUTED


def conditional(table: pd.DataFrame, drawn: str | None = None, *, most: int = 8) -> alt.FacetChart:
    """Draw the likeliest rows of a `Draw.conditional`, with the `drawn` value marked."""
    shown = table[(table.index < most) | (table["value"] == drawn)].drop(columns="cumulative")
    first, *others, _ = factors = list(shown.columns[1:])
    titles = [first, *(f"× {name}" for name in others), "→ probability"]
    long = shown.rename(columns=dict(zip(factors, titles, strict=True))).melt(
        "value", None, "of", "share"
    )
    long["drawn"] = long["value"] == drawn
    long["label"] = [
        f"{share:.2f}" if share >= 0.005 else f"{share:.0e}" for share in long["share"]
    ]
    base = alt.Chart(long, width=480 // len(titles), height=alt.Step(24)).encode(
        x=alt.X("share:Q", scale=alt.Scale(domain=[0, 1.3], nice=False), axis=None),
        y=alt.Y("value:N", title=None, sort=list(shown["value"]), axis=alt.Axis(labelLimit=200)),
        color=alt.condition(alt.datum.drawn, alt.value(ACCENT), alt.value(MUTED)),
    )
    figures = base.mark_text(align="left", dx=4).encode(text="label:N")
    header = alt.Header(labelFontSize=14, labelAnchor="start")
    chart: alt.FacetChart = (base.mark_bar() + figures).facet(
        column=alt.Column("of:N", title=None, sort=titles, header=header), spacing=8
    )
    return chart
