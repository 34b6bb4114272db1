"""Tables 4.2 and 4.3: for a trained model, and by the thesis's own protocol."""

import pandas as pd
import streamlit as st

from core import toc
from core.toc import TitleWords
from core.workspace import Access
from core.workspace.title_experiments import EXPERIMENT, TABLES, last_experiment, run_experiment
from pages.common import OpenDocument, show_progress, show_warnings
from pages.parts.compare.tables import show_table

_IN_THE_THESIS = {
    "method": ["hd", "fd", "hg", "fg", "keyword"],
    "rouge_1": [0.256, 0.241, 0.139, 0.094, 0.168],
    "rouge_l": [0.249, 0.234, 0.133, 0.090, 0.168],
    "rouge_w": [0.216, 0.203, 0.117, 0.079, 0.157],
}


def show_scores(evaluation: "toc.Evaluation") -> None:
    st.caption("The chosen model, on all of this document.")
    _show_tables(*(getattr(evaluation, name) for name in TABLES))


def offer_experiment(opened: OpenDocument, title_words: TitleWords) -> None:
    job = opened.item.job(EXPERIMENT)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown(
            "Train the thesis's five methods on 80% of this book's chapters, and test them on the "
            "rest. For a book of 500 titles, each random split takes about a quarter of a minute.",
            width="stretch",
        )
        splits = st.number_input("Splits", 1, 50, 10, key="splits", width=130)
        running = job is not None and job.running
        if st.button("Run the experiment", type="primary", key="run_experiment", disabled=running):
            item = opened.item.check(Access.ANNOTATE)  # before the wait, not after it
            item.submit(EXPERIMENT, run_experiment, title_words=title_words, splits=splits)
            st.rerun()
    if job is not None:
        show_progress(job)
    if saved := last_experiment(opened.item):
        st.caption(saved["caption"])
        show_warnings(saved["warnings"])
        _show_tables(*(pd.DataFrame(saved[name]) for name in TABLES))
    title = "In the thesis, on an algorithms textbook of 540 titles"
    show_table(pd.DataFrame(_IN_THE_THESIS), "thesis_scores", title)


def _show_tables(scores: pd.DataFrame, sign_tests: pd.DataFrame, statistics: pd.DataFrame) -> None:
    show_table(scores, "scores", "Titles against the author's (Table 4.3)")
    left, right = st.columns([2, 1], gap="medium")
    if len(sign_tests):
        with left:
            show_table(sign_tests, "sign_tests", "Sign tests over the sections")
    with right:
        values = [f"{round(value, 2):,.10g}" for value in statistics["value"]]
        table = {"Statistic": statistics["statistic"].str.capitalize(), "Value": values}
        show_table(pd.DataFrame(table), "statistics", "The book (Table 4.2)")
