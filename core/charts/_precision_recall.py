"""What precision each recall costs, for one property."""

import altair as alt
import pandas as pd

from core.charts._theme import ACCENT


def precision_recall(curve: pd.DataFrame, threshold: float) -> alt.LayerChart:
    """`curve` is as `Tuning.curve` gives it. A dot marks where `threshold` stands."""
    share, percent = alt.Scale(domain=[0, 1]), alt.Axis(format="%", tickCount=5)
    encoding = {
        "x": alt.X("recall:Q", title="Recall", scale=share, axis=percent),
        "y": alt.Y("precision:Q", title="Precision", scale=share, axis=percent),
        "tooltip": [
            alt.Tooltip("threshold:Q", format=".3~g"),
            alt.Tooltip("precision:Q", format=".0%"),
            alt.Tooltip("recall:Q", format=".0%"),
        ],
    }
    line = alt.Chart(curve).mark_line(color=ACCENT).encode(order="threshold:Q", **encoding)
    here = curve[curve["threshold"] >= threshold].nsmallest(1, "threshold")
    dot = alt.Chart(here).mark_circle(color=ACCENT, size=160, opacity=1).encode(**encoding)
    return alt.LayerChart(layer=[line, dot], height=245)
