"""How alike phrases are, pair by pair."""

import altair as alt
import pandas as pd

from core.charts._theme import sequential_scale

_HEIGHT = 312
_LOWEST_ROW = 13


def similarity_heat_map(similarity: pd.DataFrame) -> alt.Chart:
    """Draw the square table of `Model.similarity()`, in its order. Clusters show as blocks."""
    order = list(similarity.index)
    pairs = similarity.rename_axis(index="phrase", columns="other").stack().rename("similarity")
    row = max(_LOWEST_ROW, _HEIGHT // max(len(order), 8))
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
                "phrase:N",
                sort=order,
                title=None,
                axis=alt.Axis(
                    labelLimit=190, labelFlush=False, labelOverlap=False, labelFontSize=11
                ),
            ),
            color=alt.Color("similarity:Q", scale=sequential_scale((0, 1)), title="Similarity"),
            tooltip=["phrase:N", "other:N", alt.Tooltip("similarity:Q", format=".2f")],
        )
    )
    return chart
