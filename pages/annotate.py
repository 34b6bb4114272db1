"""Check the findings, correct the clusters, and see how far annotators agree."""

import streamlit as st

from pages.common import how_it_works, open_tab, pick_run, start_page
from pages.common.choices import ask_name
from pages.common.messages import show_refusal
from pages.parts.annotate.agreement import find_intruders, show_agreement
from pages.parts.annotate.clusters import check_phrases, edit_clusters
from pages.parts.annotate.findings import check_findings, follow_link, listen_for_keys
from pages.parts.annotate.language_model import revise_findings
from pages.parts.annotate.session import Session, show_history, show_status
from pages.parts.annotate.sharing import share, show_imports

TASKS = {
    "Check findings": check_findings,
    "Check phrases": check_phrases,
    "Edit clusters": edit_clusters,
    "Your model": revise_findings,
    "Find the intruder": find_intruders,
    "Agreement": show_agreement,
    "History": show_history,
    "Export and refit": share,
}

header = start_page(__file__)
run = pick_run(header)
name = ask_name(header) if run.may_annotate else ""

with st.container(horizontal=True, vertical_alignment="center"):
    status = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    blind = st.toggle(
        "Work blind",
        key="blind",
        persist_state="session",
        bind="query-params",
        help="Hide your colleagues' answers, and ask you first about the items that they have "
        "judged. Agreement is measured on such independent opinions. Your edits still apply.",
    )
session = Session(run, name, blind)
with status:
    show_status(session)
with st.container():  # always there, so that a refusal does not shift the tabs
    show_refusal()
    show_imports(session)

follow_link()
with open_tab(TASKS, "task") as task:
    TASKS[task](session)
listen_for_keys()

how_it_works(
    r"""
    The fitted model never changes. Your edits are saved in a log, and every page applies
    **everybody's** edits to the model. Where two people differ, the earlier edit holds until
    somebody settles the question, so nobody overwrites anybody.

    **Check findings** draws reviews at random, from those that the model counts and from those
    that it nearly counts. Each answer settles its own review, and shifts the scores of similar
    ones. Together they estimate the rate $r_h$ among the $N_h$ reviews of each stratum, and so the
    finding's share
    $\sum_h N_h r_h / N$, with an interval that allows for the model's mistakes.

    Two annotators give the same label in a share $p_o$ of cases, where chance would give $p_e$.
    Two clusterings agree on a pair of phrases if both keep it together, or both keep it apart.

    $$\kappa = \frac{p_o - p_e}{1 - p_e} \qquad
    R = \frac{\text{pairs agreed on}}{\text{pairs}} \qquad
    R_\text{adjusted} = \frac{R - E[R]}{1 - E[R]}$$

    The thesis's two annotators reached $\kappa = 0.78$ (section 3.3.1 and Appendix B).
    """,
    """
    from gistbench import reviews, samples

    corpus = samples.restaurants()
    model = reviews.fit(corpus)
    annotations = reviews.Annotations(model, corpus)

    question = annotations.annotator("Ann").questions(1)[0]
    annotations.annotator("Ann").answer(question, True)

    first, second = model.clusters().query("polarity == '+'")["id"][:2]
    annotations.annotator("Ann").merge(second, into=first)
    annotations.model().predict(corpus)
    annotations.cluster_agreement()
    """,
)
