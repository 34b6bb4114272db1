"""Phrases on a plane, where near means alike."""

from collections.abc import Collection

import altair as alt
import numpy as np
import pandas as pd

from core.charts._theme import MUTED, POLARITY_NAMES, polarity_scale

_SHAPES = {"Pro": "circle", "Con": "triangle-down", "Keyphrase": "square"}
_LABEL_SIZE = (0.15, 0.05)  # as shares of the map's width and height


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
            color=alt.Color("kind:N", scale=polarity_scale(), legend=legend),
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
        alt.Chart(_names(points))
        .mark_text(color=MUTED, fontWeight="bold", fontSize=12, dy=-13, limit=150)
        .encode(x=x, y=y, text="label:N")
    )
    return alt.LayerChart(layer=[marks, names], height=440).interactive()


def _names(points: pd.DataFrame) -> pd.DataFrame:
    """Each lit cluster at its most used phrase, the larger first, unless that place is taken."""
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
