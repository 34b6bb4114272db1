"""Every property's figures: on the development reviews, and apart from them on the test reviews."""

from typing import Any

import pandas as pd
import streamlit as st

from core.reviews import Tuning
from pages.common import download_table
from pages.parts.thresholds.draft import Draft

ALL = "all"  # the row of the averages
MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}

_COLUMNS: dict[str, Any] = {
    "property": st.column_config.TextColumn("Property", width=320),
    "threshold": st.column_config.NumberColumn("Threshold", format="%.6g"),
    "state": "Changed",
    **{name: st.column_config.NumberColumn(MEASURES[name], format="%.2f") for name in MEASURES},
    "predicted": "Found",
    "positives": st.column_config.NumberColumn("Known", help="Reviews known to have the property"),
    "reference": "Judged against",
}


def show_development_figures(tuning: Tuning, draft: Draft) -> None:
    figures = tuning.figures(draft.thresholds)
    _show_averages(figures, tuning.figures(draft.saved), "against the saved")
    states = {c: "saved" for c, value in draft.saved.items() if value != draft.own[c]}
    states |= dict.fromkeys(draft.changes, "not saved")
    _show_table(figures.assign(state=[states.get(c, "") for c in figures.index]), draft)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.button(
            "Go back to the model's own thresholds",
            key="reset",
            on_click=draft.change,
            args=(draft.own,),
            disabled=draft.thresholds == draft.own,
        )
        download_table(figures, "development-figures")


def show_test_figures(tuning: Tuning, draft: Draft) -> None:
    figures = tuning.figures(draft.saved, test=True)
    st.caption(
        "The **saved** thresholds, on reviews that the sliders and the tuning never see. Look once "
        "you have decided: choosing by these figures would spoil them."
    )
    _show_averages(figures, tuning.figures(draft.own, test=True), "against the model's own")
    _show_table(figures, draft)
    download_table(figures, "test-figures")


def _show_averages(figures: pd.DataFrame, before: pd.DataFrame, against: str) -> None:
    left, right = st.columns([1, 4])
    left.metric("Reviews", f"{figures.at[ALL, 'reviews']:,}")
    with right:
        show_measures(figures.loc[ALL], before.loc[ALL], against)


def show_measures(now: pd.Series, before: pd.Series, against: str | None = None) -> None:
    for place, (column, label) in zip(st.columns(3), MEASURES.items(), strict=True):
        change = now[column] - before[column]
        moved = not pd.isna(change) and round(change, 2) != 0
        place.metric(
            label,
            None if pd.isna(now[column]) else f"{now[column]:.2f}",
            f"{change:+.2f}" if moved else None,
            delta_description=against if moved else None,
        )


def _show_table(figures: pd.DataFrame, draft: Draft) -> None:
    table = figures.drop(index=ALL).assign(property=pd.Series(draft.titles))
    st.dataframe(
        table,
        hide_index=True,
        height=min(250, 40 + 30 * len(table)),
        row_height=30,
        placeholder="–",
        column_order=[column for column in _COLUMNS if column in table],
        column_config=_COLUMNS,
        alt="Each property's threshold, precision, recall and F1",
    )
