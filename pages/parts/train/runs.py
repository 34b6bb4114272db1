"""Starting a run, and comparing the runs of a corpus."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from core import reviews
from core.reviews import clustering_agreement, match_clusters
from core.workspace import Item
from core.workspace.current import bring_own_properties, with_own_properties
from core.workspace.items import LONGEST_NAME
from core.workspace.runs import load_model, run_settings, run_status, start_run
from pages.common import add_once, download_table, plain, showing_errors
from pages.parts.train.run import SLOW_MOTION


class Number(NamedTuple):
    """`unset` says what an empty box means, where it may be empty."""

    label: str
    help: str
    step: float = 1
    unset: str | None = None


NUMBERS = {
    "clusters": Number(
        "Most clusters",
        "The thesis's K. If left empty, 100, or 20 for a thesis method.",
        unset="Automatic",
    ),
    "chains": Number("Chains", "Independent runs of the sampler. Judging convergence needs two."),
    "seed": Number("Seed", "The same reviews, settings and seed give the same model."),
    "min_count": Number(
        "Fewest uses of a phrase", "Rarer phrases are not sampled, and are placed afterwards."
    ),
    "phrase_sweeps": Number("Phrase sweeps", "The first phase: phrases, by similarity alone", 10),
    "text_sweeps": Number("Text sweeps", "The second phase: topics, with the clusters held", 10),
    "sweeps": Number("Joint sweeps", "The last phase: everything", 100, "Until converged"),
    "max_sweeps": Number(
        "Most joint sweeps", "Stop here if the chains have not converged.", 100, "Automatic"
    ),
    "estimate_sweeps": Number(
        "Sweeps averaged", "The model is the mean of this many last sweeps.", 10
    ),
    "coupling": Number(
        "Hold λ at",
        "The share of words that follow the listed phrases. Left empty, it is sampled.",
        0.05,
        "Automatic",
    ),
    "document_topic_prior": Number("Topic prior φ₀", "Lower gives a review fewer topics.", 0.01),
    "topic_word_prior": Number("Word prior θ₀", "Lower gives a topic fewer words.", 0.01),
    "development_share": Number("Share held out", "These reviews tune the thresholds.", 0.05),
}


def offer_new_run(corpus: Item, shown: Item | None = None) -> Item | None:
    """The new run, on the one run of the page in which it is started."""
    preset = st.radio(
        "How long to train",
        list(reviews.PRESETS),
        list(reviews.PRESETS).index("standard"),
        format_func=str.capitalize,
        captions=list(reviews.PRESETS.values()),
        key="preset",
    )
    usual = reviews.Settings.preset(preset)
    method = _ask_for_method(usual.method_name, f"{preset}_method")
    runs = sorted(corpus.workspace.items("run", corpus), key=lambda run: run != shown)
    source, own = next(with_own_properties(runs), (None, []))
    with st.form("new_run", border=False, enter_to_submit=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input(
                "Name", max_chars=LONGEST_NAME, placeholder="Optional", key="run_name", width=200
            )
            slow = st.checkbox("Slow motion", key="slow", help=SLOW_MOTION)
            wanted = st.form_submit_button("Train", key="train", type="primary", width=120)
        brings = source is not None and st.checkbox(
            plain(f"Copy your properties from {source.name}: {', '.join(p.name for p in own)}"),
            value=True,
            key="bring_own",
        )
        message = st.container()
        with st.expander("All settings", icon=":material/tune:"):
            changes = _ask_for_settings(usual, preset, reviews.METHODS[method].unused)

    def start(settings: "reviews.Settings") -> Item:
        run = start_run(corpus, settings, name.strip(), slow=slow)
        if source and brings:
            bring_own_properties(run, source, own)
        return run

    if wanted:
        with message, showing_errors():
            settings = reviews.Settings.preset(preset, method=method, **changes)
            return add_once((corpus, repr(settings), name), lambda: start(settings))
    return None


def _ask_for_method(usual: str, key: str) -> str:
    methods, default = reviews.METHODS, reviews.Settings().method_name
    return st.selectbox(
        "Method",
        list(methods),
        list(methods).index(usual),
        format_func=lambda name: methods[name].title + " (default)" * (name == default),
        help="\n".join(f"- `{name}`: {row.description}" for name, row in methods.items()),
        key=key,
        width=280,
    )


def _ask_for_settings(
    usual: "reviews.Settings", preset: str, unused: Collection[str]
) -> dict[str, Any]:
    """Each preset has widgets of its own, so that choosing one shows its values."""
    changes: dict[str, Any] = {}
    with st.grid(4, min_column_width=170, vertical_alignment="bottom"):
        for name, number in NUMBERS.items():
            if name in unused:
                continue
            key = f"{preset}_{name}"
            # Only a box that starts empty can be emptied, so its value comes through the state.
            st.session_state.setdefault(key, getattr(usual, name))
            changes[name] = st.number_input(
                number.label,
                value=None if number.unset else "min",
                step=number.step,
                format="%g" if isinstance(number.step, float) else "%d",
                placeholder=number.unset,
                help=number.help,
                key=key,
            )
        changes["embeddings"] = st.checkbox(
            "Use embeddings",
            usual.embeddings,
            help="Use the embedding model (downloaded once): slower, and more accurate.",
            key=f"{preset}_embeddings",
            disabled="embeddings" in unused,
        )
    return changes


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
                help="The share of their mentions that the two clusters have in common",
            ),
        },
        placeholder="–",
        alt="Each cluster and its nearest in the other run",
    )
    download_table(table, "matched-clusters")
