"""Start a run, watch its chains, look back through it, and compare runs."""

import streamlit as st

from pages.common import choose, how_it_works, pick_corpus, start_page
from pages.common.runs import pick_any_run
from pages.parts.train.run import show_run, step_through
from pages.parts.train.runs import compare_runs, offer_new_run

header = start_page(__file__)
corpus = pick_corpus(header).item
run = pick_any_run(header, corpus)

started = None
if run is None:
    started = offer_new_run(corpus)
else:
    # Each run has tabs of its own, so that one just started opens on its traces.
    watch, step, new, compare = st.tabs(
        ["This run", "One draw at a time", "New run", "Compare runs"],
        key=f"view_{run.id}",
        on_change="rerun",
    )
    if watch.open:
        with watch:
            show_run(run)
    if step.open:
        with step:
            step_through(run)
    if new.open:
        with new:
            started = offer_new_run(corpus, run)
    if compare.open:
        with compare:
            compare_runs(corpus, run)
if started:
    choose(started)
    st.rerun()

how_it_works(
    r"""
    A *Gibbs sampler* draws each unknown in turn, given all the others. One pass is a *sweep*, and
    a *chain* is a series of sweeps from its own start. Each method has its own phases and traces.

    In the default model, a trained *matcher* gives each clause a vector $x$, near those of the
    clauses that say the same, and the chances $q$ that it is praise, a complaint, a bare verdict
    or narrative. The sampler draws each review's mood $m$, and each clause's finding $z$, or none:

    $$
    p(z = k \mid \dots) \propto q(\text{kind of } k)\ p(\text{tone} \mid m)\ \frac{n_k}{n}\
    p(x \mid \text{other clauses of } k)
    $$

    A clause may also start a new finding, so their number is learned. Each sweep then proposes to
    *split* a finding or to *merge* two, and the larger of these are listed under the clusters.
    Until the end, when it gets its label, a finding is shown by its most typical clause.

    The thesis's model explains each review's words and its keyphrases together. Phrase $\ell$ has a
    cluster $x_\ell$. Each word has a topic $z$, which with probability $\lambda$ is one of the
    clusters that the author listed ($\eta_d$), and otherwise comes from the review's own
    mixture $\phi_d$:

    $$
    p(z_{d,n} = k \mid \dots) \propto
    \big(\lambda\,\eta_{d,k} + (1 - \lambda)\,\phi_{d,k}\big)\ \theta_{k, w_{d,n}}
    $$

    Its phases are **I, phrases**, which groups the phrases by similarity alone, **II, text**, which
    learns the topics with those clusters held, and **III, joint**, which draws everything.

    - The **log joint** is how well the present draw explains the data. It should level off. In
      phase I of the thesis's model it leaves out the text, so that part is shown on its own.
    - If **λ** falls towards 0, the topics drift away from the clusters, and predictions suffer.
    - **R-hat** compares the spread between chains with that within each,
      $\hat R \approx \sqrt{\mathrm{var}_{\text{all}} / \mathrm{var}_{\text{within}}}$,
      and is near 1 when they agree. **ESS** is how many independent draws the sweeps are worth.
    """,
    """
    from gistbench import charts, reviews, samples

    settings = reviews.Settings.preset("quick")  # add method="dtm" for the thesis's model
    training = reviews.Training(samples.restaurants(), settings)
    training.run()
    charts.trace(training.traces(), "log_joint")
    training.diagnosis()
    training.clusters_at(10)
    training.splits_and_merges()
    training.run(10)  # run longer
    model = training.model()
    """,
)
