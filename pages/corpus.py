"""Bring in reviews, see how they were read, and narrow them down."""

import streamlit as st

from core.workspace.samples import sample_corpus
from pages.common import choose, how_it_works, pick_corpus, start_page, workspace
from pages.common.corpora import (
    ask_for_corpus,
    offer_corrections,
    show_columns,
    show_reading_warnings,
)
from pages.parts.corpus import show_reviews

header = start_page(__file__)
opened = pick_corpus(header)
show_reading_warnings(opened.item, opened.corpus.warnings)
with st.container(horizontal=True):
    offer_corrections(opened.item)

# Each corpus has tabs of its own, so that one just added opens on its reviews.
browse, columns, add = st.tabs(
    ["Reviews", "Columns", "Add reviews"], key=f"view_{opened.item.id}", on_change="rerun"
)
if browse.open:
    with browse:
        show_reviews(opened)
if columns.open:
    with columns:
        show_columns(opened.item)
if add.open:
    with add:
        item = ask_for_corpus("corpus")
        if st.button("Use the sample restaurants", key="sample_reviews"):
            item = sample_corpus(workspace())
        if item:
            choose(item)
            st.session_state.pop(f"view_{item.id}", None)
            st.rerun()

how_it_works(
    r"""
    Each review $d$ has a text, the words $w_{d,1}, \dots, w_{d,N_d}$, and a set of keyphrases
    $h_d$: the pros and cons that its author typed. Those lists are noisy labels. They are
    *inconsistent*, as “good price” and “a bargain” name one property, and *incomplete*, as the text
    often supports more than its author listed. The model learns from both at once.

    The figures above are those of the thesis's Table 3.1. With $D$ reviews, the averages are
    $\frac{1}{D}\sum_d N_d$ words and $\frac{1}{D}\sum_d |h_d|$ keyphrases. Reviews need no lists:
    a model can learn from their text alone.
    """,
    """
    from gistbench import reviews, samples

    corpus = samples.restaurants()  # or reviews.read("phones.csv", columns={"text": "Body"})
    corpus.warnings
    corpus.statistics()
    corpus.filter(ratings=(4, 5)).to_frame()
    """,
)
