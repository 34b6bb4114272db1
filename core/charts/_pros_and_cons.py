"""A product's pros and cons, as bars that grow apart."""

import altair as alt
import pandas as pd

from core.charts._theme import MUTED, POLARITY_NAMES, polarity_scale

_ROW_HEIGHT = 24


def pros_and_cons(properties: pd.DataFrame, *, most: int = 12) -> alt.LayerChart:
    """`properties` is as `Summary.properties` gives it. `most` limits the aspects, one a row.

    Lines are 95% intervals, and a diamond marks the share of all the reviews where it differs.
    """
    kinds = properties["polarity"].map(POLARITY_NAMES).fillna(POLARITY_NAMES[None])
    table = properties.assign(kind=kinds, side=(kinds != "Con") * 2 - 1)
    aspects = _leading_aspects(table, most)
    table = table[table["aspect"].isin(aspects)]
    ends = {
        f"{name}_at": table[name] * table["side"] for name in ("share", "low", "high", "overall")
    }
    table = table.assign(**ends)
    extents = table[["high_at", "overall_at"]].to_numpy()
    left, right = extents.min(initial=0), extents.max(initial=0)
    margin = 0.12 * (right - left)  # for the figures beside the bars
    domain = [left - margin * (left < 0), right + margin * (right > 0)]
    scale = alt.Scale(domain=domain, nice=False)
    axis = alt.Axis(
        labelExpr="abs(datum.value) > 1 ? '' : format(abs(datum.value), '.0%')", tickCount=6
    )
    base = alt.Chart(table).encode(
        y=alt.Y("aspect:N", sort=aspects, title=None, axis=alt.Axis(labelLimit=150)),
        tooltip=[
            alt.Tooltip("label:N", title="Property"),
            alt.Tooltip("reviews:Q", title="Reviews", format=","),
            alt.Tooltip("share:Q", title="Share", format=".0%"),
            alt.Tooltip("low:Q", title="At least", format=".0%"),
            alt.Tooltip("high:Q", title="At most", format=".0%"),
            alt.Tooltip("overall:Q", title="In all reviews", format=".0%"),
        ],
    )

    def x(field: str) -> alt.X:
        return alt.X(f"{field}:Q", title="Share of the reviews", scale=scale, axis=axis, stack=None)

    shown = [kind for kind in ("Con", "Pro", "Keyphrase") if kind in set(table["kind"])]
    legend = alt.Legend(orient="top", title=None, values=shown, offset=4)
    bars = base.mark_bar(size=17, cursor="pointer").encode(
        x=x("share_at"), color=alt.Color("kind:N", scale=polarity_scale(), legend=legend)
    )
    layers = [
        bars.add_params(alt.selection_point("chosen", fields=["cluster"], toggle=False)),
        base.mark_rule(color=MUTED, strokeWidth=2).encode(x=x("low_at"), x2="high_at:Q"),
        base.mark_point(
            shape="diamond",
            filled=True,
            color="black",
            stroke="white",
            strokeWidth=1,
            size=55,
            opacity=1,
        )
        .encode(x=x("overall_at"))
        .transform_filter("datum.share != datum.overall"),
        base.transform_calculate(label_at="datum.side * max(datum.high, datum.overall)")
        .mark_text(
            color=MUTED,
            align=alt.expr("datum.side > 0 ? 'left' : 'right'"),
            dx=alt.expr("datum.side * 6"),
        )
        .encode(x=x("label_at"), text=alt.Text("share:Q", format=".0%")),
    ]
    return alt.LayerChart(layer=layers, height=alt.Step(_ROW_HEIGHT))


def _leading_aspects(table: pd.DataFrame, most: int) -> list[str]:
    """Pros and cons are taken in turn, or the commoner pros would hide every complaint."""
    places = table.groupby("side")["share"].rank(method="first", ascending=False)
    chosen = table.loc[places.sort_values(kind="stable").index, "aspect"].unique()[:most]
    totals = table.groupby("aspect")["share"].sum()[chosen]
    return list(totals.sort_values(ascending=False, kind="stable").index)
