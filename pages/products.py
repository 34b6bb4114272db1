"""What the reviews say, with the proof: the review browser of the thesis's Figure 1-1, and more."""

import streamlit as st

from pages.common import how_it_works, open_tab, plain, start_page
from pages.common.corpora import show_reading_warnings
from pages.parts.products.applying import follow_new_file, show_new_file, show_one_review
from pages.parts.products.brief import show_brief
from pages.parts.products.findings import offer_update, show_findings
from pages.parts.products.groups import show_comparison
from pages.parts.products.own import show_own_properties
from pages.parts.products.pros_and_cons import show_pros_and_cons, show_search
from pages.parts.products.rating import show_drivers, show_unexplained
from pages.parts.products.selection import VIEW, select_reviews
from pages.parts.products.trends import show_trends

header = start_page(__file__)
selection = select_reviews(header)

follow_new_file()
offer_update(selection)
views = {
    "Findings": show_findings,
    "Brief": show_brief,
    "Pros and cons": show_pros_and_cons,
    "Rating": show_drivers,
    "Trends": show_trends,
    "Compare": show_comparison,
    "Find a product": show_search,
    "Unexplained": show_unexplained,
    "Your properties": show_own_properties,
    "Try a review": show_one_review,
    "New file": show_new_file,
}
with open_tab(views, VIEW) as view:
    views[view](selection)

show_reading_warnings(selection.item, selection.summary.warnings)
st.caption(plain(" ".join(selection.summary.coverage)))

how_it_works(
    r"""
    The model gives each review a score for each property, and the review has the property where
    the score reaches its threshold, or where its author listed one of the property's phrases.
    A *quote* is the whole sentence in which it is said, and the clearest come first.
    A *theme* gathers the properties that are about one thing.

    A product's *share* is $k/n$, for $k$ such reviews out of $n$. Its 95% Wilson interval, with
    $z = 1.96$, is

    $$
    \frac{k + z^2/2 \;\pm\; z\sqrt{k(n-k)/n + z^2/4}}{n + z^2}
    $$

    The interval allows for having few reviews. It allows for the model's mistakes only once
    the finding is *checked* on the Annotate page: the answers then correct the share too. The
    thesis's *compression rate* is the words in the summary over the words in the reviews.

    **Rating** fits $r_i = \alpha_{p(i)} + \sum_k \beta_k x_{ik}$ by least squares, where
    $x_{ik}$ says whether the text of review $i$ has property $k$, and $p(i)$ is its product.
    **Compare** uses Fisher's exact test. Both correct for the number of tests (Benjamini and
    Hochberg). **Trends** scans each product's time for windows that differ from the time around
    them, and reports those whose likelihood ratio beats the largest that shuffled dates give.
    """,
    """
    from gistbench import charts, reviews, samples

    corpus = samples.restaurants()
    summary = reviews.fit(corpus).summarize(corpus)
    summary.findings()
    charts.drivers(summary.drivers())
    summary.changes()
    summary.groups("meal")
    charts.pros_and_cons(summary.properties("Amber Fork"))
    charts.product_comparison(summary.compare(["Amber Fork", "Paper Crane Cafe"]))
    report = summary.export("html", title="Our restaurants in 2024")
    """,
)
