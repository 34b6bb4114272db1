"""The thesis's tables on the user's corpus, for the models and the baselines."""

import streamlit as st

from core.workspace.evaluations import evaluation_job, gold_standards, load_evaluation, refusals
from pages.common import (
    how_it_works,
    pick_corpus,
    plain,
    show_progress,
    show_warnings,
    showing_errors,
    start_page,
)
from pages.parts.evaluate import offer_evaluation, show_tables

header = start_page(__file__)
corpus = pick_corpus(header).item

job, saved = evaluation_job(corpus), None
running = job is not None and job.running
with showing_errors():
    saved = load_evaluation(corpus)

if job and running:
    with st.card("Running the experiments"):
        st.markdown("You may leave and come back. Stop keeps the methods that have finished.")
        show_progress(job)
        if not job.running:
            st.rerun()
elif job:
    show_progress(job)

if saved:
    if not running:
        corner = header.container(width="content", gap=None)
        corner.space(26)  # level with the picker's box
        with corner.popover("Run again", icon=":material/replay:"):
            offer_evaluation(corpus, saved.request)
    key, best = next(iter(gold_standards(corpus).items()))
    is_stale = best.version and best.version != saved.gold.version
    if is_stale and not running and key not in refusals(corpus):
        st.info(f"These figures do not use the current “{plain(best.name)}”. Run again to use it.")
    show_tables(saved.evaluation)
    st.caption(f"{saved.evaluation.describe_split()} Gold standard: {plain(saved.gold.name)}.")
    show_warnings(saved.evaluation.warnings)
elif not running:
    with st.card("Which method finds the properties best?"):
        st.markdown(
            "Each model learns from half of the reviews and is tuned on 15%. On the rest, the "
            "models and six simple baselines are asked which phrases each review supports."
        )
        offer_evaluation(corpus, None)

how_it_works(
    r"""
    Every method answers the same questions: *does this review support this phrase?* A model says
    yes if it predicts the phrase's cluster (thesis, 3.3.1).

    $$P = \frac{\text{right}}{\text{said yes}} \qquad R = \frac{\text{right}}{\text{true}} \qquad
    F = \frac{2PR}{P + R}$$

    - **Against the authors' phrases**, a listed phrase is true. A review's unlisted phrases are
      false, and together weigh as much as its listed ones. Always saying yes then gets
      $F = 0.667$, and the models' thresholds are tuned for these odds. Authors list only some of
      what they write about, so AUC is the better guide here.
    - **Against gold labels**, each property is asked about through its commonest phrase, and the
      models keep their own thresholds.
    - **Table 3.3** asks about every paraphrase in a gold cluster. **Table 3.4** gives the first
      model and the cluster baselines the gold clusters in place of the learned ones.
    - **The six baselines** say yes: always; at random; if the text holds the phrase; if it holds
      any phrase of its cluster; or if a classifier for the phrase, or for its cluster, does.
    """,
    """
    from gistbench import charts, reviews, samples

    evaluation = reviews.evaluate(
        samples.restaurants(),
        reviews.Settings.preset("quick"),
        methods=["dtm", "default"],
        gold_clusters=samples.restaurant_clusters(),
    )
    charts.method_scores(evaluation.scores, reference="gold")
    """,
)
