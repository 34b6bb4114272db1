"""The Evaluate page: the form that starts an evaluation, and its tables and charts."""

from typing import Any

import pandas as pd
import streamlit as st

from core import charts, reviews
from core.workspace import Access, Item
from core.workspace.evaluations import (
    MODELS,
    UPLOADED,
    USUAL_MODELS,
    EvaluationRequest,
    add_gold_clusters,
    gold_standards,
    refusals,
    start_evaluation,
)
from pages.common import download_table, link_to, open_tab, plain, showing_errors

_ROW_HEIGHT = 28
_VIEWS = {"3.2": "Phrases (3.2)", "3.3": "Paraphrases (3.3)", "3.4": "Gold clusters (3.4)"}
_MODELS_VIEW = "Clusters and chains"
_HELP = {
    "Recall": "The share of the true cases that the method finds",
    "Precision": "The share of its “yes” answers that are right",
    "F-score": "The harmonic mean of recall and precision",
    "AUC": "The chance that a true case outscores a false one. Guessing gets 0.5.",
    "Rand": "The share of pairs of phrases on which the clusters agree with the gold ones",
    "Adjusted Rand": "The same, where 0 is chance and 1 is full agreement",
    "λ": "The share of words that follow the listed phrases. Near 0, topics ignore them.",
}


def offer_evaluation(corpus: Item, last: EvaluationRequest | None) -> None:
    """The form opens as it was last sent, but on the best gold standard that there now is."""
    refused, every = refusals(corpus), gold_standards(corpus)
    standards = {key: gold for key, gold in every.items() if key not in refused}
    if not standards:
        st.info(plain([*refused.values()][-1]))
        link_to("corpus", "Choose the columns, or add other reviews")
        return
    for key, reason in refused.items():
        st.caption(plain(f"“{every[key].name}” cannot be the gold standard. {reason}"))
    last = last or EvaluationRequest(list(USUAL_MODELS), next(iter(standards)))
    with st.form(f"evaluation_{corpus.id}", border=False, clear_on_submit=True):
        methods = st.multiselect(
            "Models",
            list(MODELS),
            last.methods,
            format_func=MODELS.__getitem__,
            help="DTM, PCA and GTM are the thesis's models, and Default is Gistbench's own. The "
            "others are tested against the first, whose clusters the baselines use.",
        )
        with st.container(horizontal=True):
            gold = st.selectbox(
                "Gold standard",
                list(standards),
                format_func=lambda key: standards[key].name,
                help="Gold clusters add Tables 3.3 and 3.4. Reviews with gold labels, from the "
                "file or from the Annotate page, are always scored against those too.",
            )
            clusters = st.number_input(
                "Most clusters", 1, 500, last.clusters, placeholder="Automatic", width=140
            )
            seed = st.number_input(
                "Seed",
                0,
                value=last.seed,
                help="Decides the random split and the training.",
                width=140,
            )
        file = None
        if corpus.access == Access.MANAGE:
            with st.expander("Gold clusters from a file"):
                file = st.file_uploader("A table with the columns polarity, phrase and property")
        if not st.form_submit_button("Run the experiments", type="primary"):
            return
    with showing_errors():
        if file:
            add_gold_clusters(corpus, file.getvalue(), file.name)
        start_evaluation(
            corpus, EvaluationRequest(methods, UPLOADED if file else gold, seed, clusters)
        )
        st.rerun()


def show_tables(evaluation: "reviews.Evaluation") -> None:
    tables = list(evaluation.tables())
    numbers = list(dict.fromkeys(table.number for table in tables))
    views = [_VIEWS[number] for number in numbers] + [_MODELS_VIEW] * bool(len(evaluation.models))
    with open_tab(views, "view") as view:
        if view == _MODELS_VIEW:
            _show_models(evaluation)
        else:
            chosen = {table.reference: table for table in tables if _VIEWS[table.number] == view}
            _show_table(evaluation.scores, chosen)


def _show_table(scores: pd.DataFrame, tables: dict[str, Any]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        headline = st.container()
        reference = next(iter(tables))
        if len(tables) > 1:
            reference = st.segmented_control(
                "Against",
                list(tables),
                default=reference,
                required=True,
                format_func=lambda name: f"Against {tables[name].against}",
                label_visibility="collapsed",
                key="reference",
            )
    table = tables[reference]
    rows = scores.loc[table.frame.index].assign(name=table.frame["Method"])
    headline.markdown(_headline(rows, reference))
    left, right = st.columns([3, 2])
    with left:
        _show_frame(table.frame)
    with right, st.container(gap=None):
        # Against the authors' lists, tuned F-scores all come near that of always saying yes.
        measure = "f_score" if reference == "gold" else "auc"
        chart = charts.method_scores(
            scores, measure=measure, table=table.number, reference=reference
        )
        st.altair_chart(chart, width="stretch", alt=table.title)
        with st.container(horizontal_alignment="right"):
            download_table(scores, "evaluation", "All tables")
    left.caption(plain(f"{table.title}. {table.note}"))


def _headline(rows: pd.DataFrame, reference: str) -> str:
    column, measure = ("f_score", "F-score") if reference == "gold" else ("auc", "AUC")
    best, chance = rows.loc[rows[column].idxmax()], rows.iloc[0]
    if best["method"] == "always-yes":
        return f"No method has a better {measure} than always saying yes ({chance[column]:.2f})."
    name = best["name"] + " on gold clusters" * (best["clustering"] == "gold")
    figures = f"{best[column]:.2f}. Always saying yes gets {chance[column]:.2f}"
    return f"**{name}** has the best {measure}, {figures}."


def _show_models(evaluation: "reviews.Evaluation") -> None:
    _show_frame(evaluation.model_table())
    with st.container(horizontal=True):
        st.caption(
            "The plain Rand index is high for almost any clustering, so go by the adjusted one."
            if "rand" in evaluation.models
            else "With gold clusters, this also shows how well each model groups the phrases."
        )
        download_table(evaluation.models, "models")


def _show_frame(frame: pd.DataFrame) -> None:
    columns: dict[str, Any] = {
        name: st.column_config.NumberColumn(help=meaning, format="%.3f")
        for name, meaning in _HELP.items()
    }
    st.dataframe(
        frame, hide_index=True, column_config=columns, row_height=_ROW_HEIGHT, height="content"
    )
