"""Choose each property's threshold, by hand or automatically, with the test figures kept apart."""

from pages.common import background, how_it_works, open_tab, pick_run, start_page
from pages.common.choices import ask_name
from pages.parts.thresholds import (
    Draft,
    show_development_figures,
    show_property,
    show_test_figures,
    show_toolbar,
)

VIEWS = {
    "One property": show_property,
    "All properties": show_development_figures,
    "Test figures": show_test_figures,
}

header = start_page(__file__)
run = pick_run(header)
if run.may_annotate:
    ask_name(header)

current = run.current
scored = background(
    run.item,
    ("tuning", current.gold_version),
    lambda progress, _: current.annotations.tune(progress=progress),
)
if scored:
    draft = Draft(run.item, current)
    tuning = show_toolbar(scored, draft)
    with open_tab(VIEWS, "view") as view:
        VIEWS[view](tuning, draft)

how_it_works(
    r"""
    The model scores each review for each property, from 0 to 1, and reports the property where the
    score reaches its threshold (thesis, 3.3.1). The default's score is the chance that some clause
    of the review says it. *Precision* is the share of the reports that are right, and *recall* the
    share of the true cases that are reported.

    $$P = \frac{\text{right}}{\text{reported}} \qquad R = \frac{\text{right}}{\text{true}} \qquad
    F_1 = \frac{2PR}{P + R}$$

    Authors list only a share $c$ of what they write about, so an unlisted property may well be
    true. Without gold labels, each listed review therefore counts as $1/c$ true ones:
    $\hat P = \min(1, P_\text{listed} / c)$.

    The reviews here were held out of training. Two thirds are for development. The last third gives
    the test figures, and neither the sliders nor the tuning ever see it.
    """,
    """
    from gistbench import charts, reviews, samples

    corpus = samples.restaurants()
    model = reviews.fit(corpus)
    tuning = reviews.tune(model, corpus)
    charts.precision_recall(tuning.curve("1"), model.thresholds["1"])

    best = tuning.best(precision=0.9)
    tuning.figures(best, test=True)
    model.with_thresholds(best).predict(corpus)
    """,
)
