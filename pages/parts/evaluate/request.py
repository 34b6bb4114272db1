"""The form that starts an evaluation."""

import streamlit as st

from core.workspace import Access, Item
from core.workspace.evaluations import (
    MODELS,
    UPLOADED,
    USUAL_MODELS,
    Request,
    add_gold_clusters,
    gold_standards,
    refusals,
    start_evaluation,
)
from pages.common import link_to, plain, showing_errors


def offer_evaluation(corpus: Item, last: Request | None) -> None:
    """The form opens as it was last sent, but on the best gold standard that there now is."""
    refused, every = refusals(corpus), gold_standards(corpus)
    standards = {key: gold for key, gold in every.items() if key not in refused}
    if not standards:
        st.info(plain([*refused.values()][-1]))
        link_to("corpus", "Choose the columns, or add other reviews")
        return
    for key, reason in refused.items():
        st.caption(plain(f"“{every[key].name}” cannot be the gold standard. {reason}"))
    last = last or Request(list(USUAL_MODELS), next(iter(standards)))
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
                "Seed", 0, value=last.seed, help="Draws the split and the chains.", width=140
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
        start_evaluation(corpus, Request(methods, UPLOADED if file else gold, seed, clusters))
        st.rerun()
