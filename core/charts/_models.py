"""Charts of a model: how it trained, and what it learned."""

import math
from collections.abc import Collection

import altair as alt
import numpy as np
import pandas as pd

from core._errors import InputError
from core.charts._labels import ACCENT, CATEGORY_COLOURS, CON, MUTED, NEUTRAL, POLARITY_NAMES, PRO

_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
_MOST_POINTS = 4000

_HEAT_MAP_HEIGHT = 312
_LOWEST_ROW = 13

_LEAST_LIMIT = 0.2  # of the colour scale, so that faint correlations look faint

_SHAPES = {"Pro": "circle", "Con": "triangle-down", "Keyphrase": "square"}
_LABEL_SIZE = (0.15, 0.05)  # as shares of the map's width and height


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
    y = _trace_axis(traces[quantity], style.get("limits"))
    return _trace_layers(points, quantity, y, style.get("title", quantity), key, legend)


def _thinned(traces: pd.DataFrame, until: int | None) -> pd.DataFrame:
    """Evenly spaced sweeps, with the ends of each phase, within Altair's limit on rows."""
    sweeps = traces["sweep"]
    ends = [until, *sweeps.groupby(traces["phase"]).agg(["min", "max"]).to_numpy().ravel()]
    return traces[(sweeps % (len(traces) // _MOST_POINTS + 1) == 0) | sweeps.isin(ends)]


def _trace_layers(
    points: pd.DataFrame, quantity: str, y: alt.Y, title: str, key: str, legend: bool
) -> alt.LayerChart:
    x = alt.X(
        "sweep:Q",
        title=f"Sweep, in the phases {key}" if legend else None,
        scale=alt.Scale(nice=False, zero=False),
        axis=alt.Axis(grid=False, tickCount=4, tickMinStep=1),
    )
    chain = alt.Color("chain:N", scale=alt.Scale(range=list(CATEGORY_COLOURS)))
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


def _trace_axis(values: pd.Series, limits: tuple[float, float] | None) -> alt.Y:
    is_count = pd.api.types.is_integer_dtype(values)
    style = "d" if is_count else "~s" if values.abs().max() >= 1000 else "~g"
    return alt.Y(
        f"{values.name}:Q",
        title=None,
        scale=alt.Scale(domain=list(limits)) if limits else alt.Scale(zero=is_count),
        axis=alt.Axis(format=style, tickCount=4, tickMinStep=1 if is_count else alt.Undefined),
    )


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


def similarity_heat_map(similarity: pd.DataFrame) -> alt.Chart:
    """Draw the square table of `Model.similarity()`, in its order. Clusters show as blocks."""
    return _heat_map(similarity, "phrase", "similarity", alt.Scale(scheme="viridis", domain=[0, 1]))


def _heat_map(table: pd.DataFrame, item: str, measure: str, scale: alt.Scale) -> alt.Chart:
    order = list(table.index)
    pairs = table.rename_axis(index=item, columns="other").stack().rename(measure).dropna()
    row = max(_LOWEST_ROW, _HEAT_MAP_HEIGHT // max(len(order), 8))
    chart: alt.Chart = (
        alt.Chart(pairs.reset_index(), height=alt.Step(row))
        .mark_rect()
        .encode(
            x=alt.X(
                "other:N",
                sort=order,
                title=None,
                axis=alt.Axis(labelAngle=-45, labelLimit=110, labelOverlap=False, labelFontSize=11),
            ),
            y=alt.Y(
                f"{item}:N",
                sort=order,
                title=None,
                axis=alt.Axis(
                    labelLimit=190, labelFlush=False, labelOverlap=False, labelFontSize=11
                ),
            ),
            color=alt.Color(f"{measure}:Q", scale=scale, title=measure.title()),
            tooltip=[f"{item}:N", "other:N", alt.Tooltip(f"{measure}:Q", format=".2f")],
        )
    )
    return chart


def correlation_heat_map(correlations: pd.DataFrame, clusters: pd.DataFrame) -> alt.Chart:
    """Draw `Model.correlations()` for some rows of `Model.clusters()`, in their order."""
    ids = clusters["id"].tolist()
    names = (clusters["polarity"].fillna("") + " " + clusters["label"]).str.strip()
    names = names.mask(names.duplicated(), names + " (" + clusters["id"] + ")").tolist()
    table = correlations.loc[ids, ids].set_axis(names).set_axis(names, axis="columns")
    # A property's correlation with itself says nothing, and would wash out the rest.
    table = table.mask(np.eye(len(ids), dtype=bool))
    limit = float(np.nanmax(np.r_[table.abs().to_numpy().ravel(), _LEAST_LIMIT]))
    scale = alt.Scale(scheme="purplegreen", domain=[-limit, limit])
    return _heat_map(table, "property", "correlation", scale)


def phrase_map(
    phrases: pd.DataFrame, clusters: pd.DataFrame, *, highlight: Collection[str] | None = None
) -> alt.LayerChart:
    """Draw `Model.phrase_map()`, named from `Model.clusters()`. `highlight` holds phrase ids."""
    points = phrases.assign(
        kind=phrases["polarity"].map(POLARITY_NAMES).fillna(POLARITY_NAMES[None]),
        label=phrases["cluster"].map(clusters.set_index("id")["label"]),
        lit=True if highlight is None else phrases["id"].isin(highlight),
    )
    kinds = [kind for kind in _SHAPES if kind in set(points["kind"])]
    x = alt.X("x:Q", axis=None, scale=alt.Scale(zero=False, padding=40))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(zero=False, padding=20))
    colours = alt.Scale(domain=list(_SHAPES), range=[PRO, CON, NEUTRAL])
    legend = alt.Legend(title=None, values=kinds, orient="top")
    pointed = alt.selection_point(
        name="pointed", fields=["cluster"], on="pointerover", clear="pointerout", empty=False
    )
    marks = (
        alt.Chart(points)
        .mark_point(filled=True)
        .encode(
            x=x,
            y=y,
            color=alt.Color("kind:N", scale=colours, legend=legend),
            shape=alt.Shape(
                "kind:N",
                scale=alt.Scale(domain=list(_SHAPES), range=list(_SHAPES.values())),
                legend=legend,
            ),
            size=alt.Size("count:Q", scale=alt.Scale(type="sqrt", range=[15, 400]), legend=None),
            opacity=alt.when(pointed)
            .then(alt.value(1))
            .when("datum.lit")
            .then(alt.value(0.55))
            .otherwise(alt.value(0.08)),
            tooltip=["text:N", "kind:N", alt.Tooltip("label:N", title="cluster"), "count:Q"],
        )
        .add_params(pointed)
    )
    names = (
        alt.Chart(_cluster_labels(points))
        .mark_text(color=MUTED, fontWeight="bold", fontSize=12, dy=-13, limit=150)
        .encode(x=x, y=y, text="label:N")
    )
    return alt.LayerChart(layer=[marks, names], height=440).interactive()


def _cluster_labels(points: pd.DataFrame) -> pd.DataFrame:
    """A label for each highlighted cluster, at its most used phrase, unless that place is taken."""
    lit = points[points["lit"]].dropna(subset="label")
    heads = lit.sort_values("count", ascending=False).drop_duplicates("cluster")
    room = (points[["x", "y"]].max() - points[["x", "y"]].min()).to_numpy() * _LABEL_SIZE
    places = heads[["x", "y"]].to_numpy()
    kept: list[int] = []
    for row, place in enumerate(places):
        if not (np.abs(places[kept] - place) < room).all(axis=1).any():
            kept.append(row)
    names = heads.iloc[kept][["cluster", "x", "y", "label"]]
    # A name sits above the phrases around it, so as not to be hidden among them.
    around = names.merge(lit, on="cluster", suffixes=("_name", ""))
    apart = np.abs(around[["x", "y"]].to_numpy() - around[["x_name", "y_name"]].to_numpy())
    tops = around[(apart <= room).all(axis=1)].groupby("cluster")["y"].max()
    return names.assign(y=names["cluster"].map(tops))


def learning_curve(curve: pd.DataFrame) -> alt.Chart | alt.ConcatChart:
    """Draw `TitleModel.learning_curve()`, with a panel for each part and measure."""
    panels = [
        _panel(points, part, measure)
        for (part, measure), points in curve.groupby(["part", "measure"], sort=False)
    ]
    return panels[0] if len(panels) == 1 else alt.ConcatChart(concat=panels, columns=2)


def _panel(points: pd.DataFrame, part: str, measure: str) -> alt.Chart:
    title = alt.Title(part[:1].upper() + part[1:], subtitle=measure, subtitleColor=ACCENT)
    chart: alt.Chart = (
        alt.Chart(points[["iteration", "value"]], title=title, height=260)
        .mark_line(color=ACCENT, point=alt.OverlayMarkDef(color=ACCENT, size=14))
        .encode(
            x=alt.X(
                "iteration:Q", title="Pass", axis=alt.Axis(tickCount=5, tickMinStep=1, format="d")
            ),
            y=alt.Y("value:Q", title=None, axis=alt.Axis(tickCount=4)),
            tooltip=["iteration:Q", alt.Tooltip("value:Q", title=measure, format=".3f")],
        )
    )
    return chart


def feature_bars(features: pd.DataFrame, *, most: int = 14) -> alt.Chart:
    """Draw the largest of `Contents.explain()`, `TitleModel.weights()` or one title of a beam."""
    column = "contribution" if "contribution" in features else "weight"
    largest = features.loc[features[column].abs().sort_values(kind="stable").index[::-1][:most]]
    shown = largest[[name for name in ("feature", "value", column) if name in features]]
    chart: alt.Chart = (
        alt.Chart(shown.sort_values(column, ascending=False), height=alt.Step(20))
        .mark_bar()
        .encode(
            x=alt.X(f"{column}:Q", title=column.capitalize(), axis=alt.Axis(tickCount=5)),
            y=alt.Y("feature:N", title=None, sort="-x", axis=alt.Axis(labelLimit=300)),
            color=alt.condition(alt.datum[column] < 0, alt.value(CON), alt.value(PRO)),
            tooltip=[
                "feature:N",
                *(alt.Tooltip(f"{name}:Q", format=".3~f") for name in shown.columns[1:]),
            ],
        )
    )
    return chart
