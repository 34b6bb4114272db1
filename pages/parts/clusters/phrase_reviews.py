"""A cluster's phrases, and the reviews behind the chosen one."""

from collections import defaultdict

import pandas as pd
import streamlit as st

from core import reviews
from core.reviews import Corpus, Review
from pages.common import OpenRun, ask_for_page, plain
from pages.common.polarity import polarity_badge

_REVIEWS_A_PAGE = 5
_HEIGHT = 420


@st.dialog("Phrases and their reviews", width="large")
def show_phrases_and_reviews(
    run: OpenRun, title: str, phrases: pd.DataFrame, top_words: str = ""
) -> None:
    words = f" &ensp; :gray[Top words: {plain(top_words)}]" if top_words else ""
    st.markdown(f"**{plain(title)}**{words}")
    left, right = st.columns([2, 3])
    rows = left.dataframe(
        phrases[["text", "count", "confidence"]],
        height=_HEIGHT,
        hide_index=True,
        column_config={
            "text": st.column_config.TextColumn("Phrase", width="medium"),
            "count": "Uses",
            "confidence": st.column_config.NumberColumn("Confidence", format="%.2f"),
        },
        on_select="rerun",
        selection_mode="single-row-required",
        key=f"phrases_of_{hash(tuple(phrases['id']))}",
        alt="The phrases. Choose one to read its reviews.",
    ).selection.rows
    phrase = phrases.iloc[rows[0] if rows else 0]
    behind = _reviews_by_phrase(run.item.id, run.corpus, run.model).get(phrase["id"], [])
    with right.container(height=_HEIGHT, border=False):
        st.caption(f"Reviews with “{plain(phrase['text'])}”: {len(behind):,}")
        listing = st.container()
        page = ask_for_page(len(behind), _REVIEWS_A_PAGE, f"reviews_of_{phrase['id']}")
        with listing:
            for review in behind[page]:
                _show_review(review)


def _show_review(review: Review) -> None:
    with st.container(border=True, gap="xsmall"):
        rating = "" if review.rating is None else f" · rated {review.rating:g}"
        st.caption(plain(review.product or f"Review {review.id}") + rating)
        for polarity in dict.fromkeys(phrase.polarity for phrase in review.keyphrases):
            listed = "; ".join(p.text for p in review.keyphrases if p.polarity == polarity)
            st.markdown(f"{polarity_badge(polarity)} {plain(listed)}")
        if review.full_text:
            st.text(review.full_text)


@st.cache_resource(max_entries=4, show_spinner="Finding the reviews")
def _reviews_by_phrase(
    run_id: str, _corpus: Corpus, _model: reviews.Model
) -> dict[str, list[Review]]:
    index = defaultdict(list)
    for review in _model.find_phrases(_corpus):
        for phrase in {keyphrase.id for keyphrase in review.keyphrases}:
            index[phrase].append(review)
    return dict(index)
