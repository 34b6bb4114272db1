"""Precision and recall against a property's threshold."""

import altair as alt
import pandas as pd

from core.charts._theme import ACCENT, MUTED, NEUTRAL

_MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_LOWEST_ON_A_LOG_SCALE = 1e-4


def threshold_curves(curve: pd.DataFrame, threshold: float) -> alt.LayerChart:
    """`curve` is as `Tuning.curve` gives it. A rule marks `threshold`."""
    # Scores often crowd near zero, with a few far above.
    crowded = curve["threshold"].median() < curve["threshold"].max() / 10
    scale = alt.Scale(type="log", clamp=True, nice=False) if crowded else alt.Scale(nice=False)
    if crowded:
        scale.domain = [max(min(*curve["threshold"], threshold), _LOWEST_ON_A_LOG_SCALE), 1]
    long = curve.rename(columns=_MEASURES).melt("threshold", list(_MEASURES.values()), "measure")
    names, legend = list(_MEASURES.values()), alt.Legend(title=None, orient="top")
    lines = (
        alt.Chart(long)
        .mark_line(interpolate="step-before")
        .encode(
            x=alt.X(
                "threshold:Q",
                title="Threshold",
                scale=scale,
                axis=alt.Axis(grid=False, format="~g"),
            ),
            y=alt.Y(
                "value:Q", title=None, scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(format="%")
            ),
            color=alt.Color(
                "measure:N",
                scale=alt.Scale(domain=names, range=[ACCENT, NEUTRAL, MUTED]),
                legend=legend,
            ),
            strokeDash=alt.StrokeDash(
                "measure:N",
                scale=alt.Scale(domain=names, range=[[1, 0], [6, 3], [2, 2]]),
                legend=legend,
            ),
            tooltip=[
                "measure:N",
                alt.Tooltip("threshold:Q", format=".3~g"),
                alt.Tooltip("value:Q", format=".0%"),
            ],
        )
    )
    rule = alt.Chart(pd.DataFrame({"threshold": [threshold]})).mark_rule(color=MUTED, size=2)
    return alt.LayerChart(layer=[lines, rule.encode(x="threshold:Q")], height=245)
