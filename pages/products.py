"""The review browser of the thesis's Figure 1-1: each product's pros and cons, with the proof."""

import streamlit as st

from pages.common import how_it_works, open_tab, pick_run, plain, show_warnings, start_page
from pages.parts.products.applying import follow_new_file, show_new_file, show_one_review
from pages.parts.products.choosing import VIEW, show_comparison, show_search
from pages.parts.products.pros_and_cons import show_pros_and_cons
from pages.parts.products.selection import select_reviews

header = start_page(__file__)
run = pick_run(header, with_reading=True)
selection = select_reviews(run)

follow_new_file()
views = {
    "Pros and cons": show_pros_and_cons,
    "Compare": show_comparison,
    "Find a product": show_search,
    "Try a review": show_one_review,
    "New file": show_new_file,
}
with open_tab(views, VIEW) as view:
    views[view](selection)

is_new = selection.corpus.name != run.corpus.name
show_warnings([*selection.summary.warnings, *(selection.corpus.warnings if is_new else ())])
if note := run.current.note:
    st.caption(plain(note))

how_it_works(
    r"""
    The model gives each review a score for each property, and the review has the property where
    the score reaches its threshold, or where its author listed one of the property's phrases.
    A product's *share* is $k/n$, for $k$ such reviews out of $n$. Its 95% Wilson interval, with
    $z = 1.96$, is

    $$
    \frac{k + z^2/2 \;\pm\; z\sqrt{k(n-k)/n + z^2/4}}{n + z^2}
    $$

    The interval allows for having few reviews. It does not allow for the model's mistakes, so
    read the evidence before you act on a figure. The thesis's *compression rate* is the words in
    the summary over the words in the reviews.
    """,
    """
    from gistbench import charts, reviews, samples

    corpus = samples.restaurants()
    summary = reviews.fit(corpus).summarize(corpus)
    charts.pros_and_cons(summary.properties("Amber Fork"))
    charts.product_comparison(summary.compare(["Amber Fork", "Paper Crane Cafe"]))
    report = summary.export("html")
    """,
)
