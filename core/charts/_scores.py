"""Charts of precision, recall and the scores of an evaluation."""

import altair as alt
import pandas as pd

from core._errors import InputError
from core.charts._labels import ACCENT, CON, MUTED, NEUTRAL
from core.reviews._evaluation.result import BASELINES, NAMES

_MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_LOWEST_ON_A_LOG_SCALE = 1e-4

_ROW_HEIGHT = 24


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


def method_scores(
    scores: pd.DataFrame,
    *,
    measure: str = "f_score",
    table: str = "3.2",
    reference: str = "authors",
) -> alt.LayerChart:
    """Draw the "f_score" or the "auc" of `Evaluation.scores`. The dashed line is always-yes."""
    titles = {"f_score": "F-score", "auc": "AUC"}
    if measure not in titles:
        raise InputError(f"There is no measure {measure!r}. Choose f_score or auc.")
    rows = scores[(scores["table"] == table) & (scores["reference"] == reference)]
    if rows.empty:
        present = ", ".join((scores["table"] + " against " + scores["reference"]).unique())
        raise InputError(f"There is no table {table} against {reference}. Choose from: {present}.")
    shown = rows.assign(
        name=rows["method"].map(NAMES)
        + rows["clustering"].map({"automatic": "", "gold": ", gold"}),
        kind=rows["method"].isin(BASELINES).map({False: "Model", True: "Baseline"}),
    )
    x = alt.X(f"{measure}:Q", title=titles[measure], scale=alt.Scale(domain=[0, 1]))
    figures = [alt.Tooltip(f"{name}:Q", format=".3f") for name in ("recall", "precision", *titles)]
    methods = alt.Chart(shown).encode(
        x=x.axis(tickCount=5, format="~f"),
        y=alt.Y("name:N", title=None, sort=list(shown["name"]), axis=alt.Axis(labelLimit=200)),
        tooltip=[alt.Tooltip("name:N", title="method"), *figures],
    )
    kinds = alt.Scale(domain=["Baseline", "Model"], range=[MUTED, ACCENT])
    bars = methods.mark_bar().encode(color=alt.Color("kind:N", scale=kinds, legend=None))
    chance = alt.Chart(shown[shown["method"] == "always-yes"]).encode(x=x)
    line = chance.mark_rule(color=CON, strokeDash=[4, 3], strokeWidth=2)
    label = chance.mark_text(color=CON, baseline="bottom", text="always yes").encode(
        y=alt.value(-3)
    )
    return alt.LayerChart(layer=[bars, line, label], height=alt.Step(_ROW_HEIGHT))
