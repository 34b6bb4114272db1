"""How a title model improved as it trained."""

import altair as alt
import pandas as pd

from core.charts._theme import ACCENT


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
