"""One table of an evaluation: each method's F-score and AUC, against what chance would get."""

import altair as alt
import pandas as pd

from core._errors import InputError
from core.charts._theme import ACCENT, CON, MUTED
from core.reviews._evaluation.methods import MODELS, NAMES

_ROW_HEIGHT = 24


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
        kind=rows["method"].isin(MODELS).map({True: "Model", False: "Baseline"}),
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
