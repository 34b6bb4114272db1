"""How alike phrases are, pair by pair."""

import altair as alt
import pandas as pd

from core.charts._theme import sequential_scale

_HEIGHT = 312
_LOWEST_ROW = 13


def similarity_heat_map(similarity: pd.DataFrame) -> alt.Chart:
    """Draw the square table of `Model.similarity()`, in its order. Clusters show as blocks."""
    return heat_map(similarity, "phrase", "similarity", sequential_scale((0, 1)))


def heat_map(table: pd.DataFrame, item: str, measure: str, scale: alt.Scale) -> alt.Chart:
    order = list(table.index)
    pairs = table.rename_axis(index=item, columns="other").stack().rename(measure).dropna()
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
