"""The runs of a corpus beside each other."""

from dataclasses import asdict

import pandas as pd
import streamlit as st

from core.reviews import clustering_agreement, match_clusters
from core.workspace import Item
from core.workspace.runs import load_model, run_settings, run_status
from pages.common import download_table, plain


def compare_runs(corpus: Item, run: Item) -> None:
    runs = corpus.workspace.items("run", corpus)
    table = pd.DataFrame([_describe(other, run) for other in runs])
    st.dataframe(
        table,
        hide_index=True,
        column_config={
            "Agreement": st.column_config.NumberColumn(
                format="%.2f",
                help="The adjusted Rand index with the current run: 1 is the same clustering, "
                "and 0 is chance.",
            )
        },
        placeholder="–",
        alt="The runs on this corpus",
    )
    download_table(table, "runs")
    others = {other.id: other for other in runs if other != run and _has_model(other)}
    if not others or not _has_model(run):
        st.caption("With two finished runs, their clusters are matched up here.")
        return
    other = st.selectbox(
        f"Match the clusters of **{plain(run.name)}** with those of",
        list(others),
        format_func=lambda other: others[other].name,
        key="compare_with",
        width=360,
    )
    _show_matches(run, others[other])


def _has_model(run: Item) -> bool:
    return bool(run.details["state"] == "finished")


def _describe(run: Item, current: Item) -> dict[str, object]:
    settings, ours = asdict(run_settings(run)), asdict(run_settings(current))
    differences = (f"{name} = {value}" for name, value in settings.items() if value != ours[name])
    comparable = _has_model(run) and _has_model(current)
    return {
        "Run": run.name,
        "Method": settings["method"],
        "Sweeps": run.details.get("sweep"),
        "Clusters": run.details.get("clusters"),
        "Verdict": run.details.get("verdict") or run_status(run),
        "Agreement": _agreement(run.id, current.id, run, current) if comparable else None,
        "Settings that differ": ", ".join(differences),
    }


@st.cache_data(max_entries=256, show_spinner="Comparing the runs")
def _agreement(first_id: str, second_id: str, _first: Item, _second: Item) -> float | None:
    return clustering_agreement(load_model(_first).phrases(), load_model(_second).phrases())


def _show_matches(run: Item, other: Item) -> None:
    ours, theirs = load_model(run), load_model(other)
    matches = match_clusters(ours.phrases(), theirs.phrases())
    table = ours.clusters().merge(matches, left_on="id", right_on="cluster", how="left")
    table["match"] = table["match"].map(theirs.clusters().set_index("id")["label"])
    table = table[["polarity", "label", "mentions", "match", "overlap"]]
    st.dataframe(
        table,
        hide_index=True,
        column_config={
            "polarity": st.column_config.TextColumn("", width=30),
            "label": "Cluster",
            "mentions": "Mentions",
            "match": "Nearest in the other run",
            "overlap": st.column_config.ProgressColumn(
                "Overlap",
                format="%.2f",
                min_value=0,
                max_value=1,
                help="The mentions that both hold, over those that either holds",
            ),
        },
        placeholder="–",
        alt="Each cluster and its nearest in the other run",
    )
    download_table(table, "matched-clusters")
