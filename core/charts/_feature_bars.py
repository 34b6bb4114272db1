"""What speaks for and against a title."""

import altair as alt
import pandas as pd

from core.charts._theme import CON, PRO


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
