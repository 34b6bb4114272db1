"""Which reviews the page shows: the run's own or another file's, filtered and summarized."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from core import reviews
from core.workspace import Item
from core.workspace.corpora import load_corpus
from core.workspace.summaries import (
    Scores,
    mentions_as_csv,
    score_corpus,
    scoring_key,
    summarize_part,
)
from pages.common import OpenRun, background, filter_corpus, plain, workspace

_APPLIED = "applied_to"  # in the session and the URL: the id of another corpus
_EXPORTS = {
    "HTML report": ("html", "One page to read or send, with the evidence."),
    "Excel workbook": ("xlsx", "Sheets of products, properties and evidence."),
    "CSV": ("csv", "A row for each property of each product."),
}


@dataclass(frozen=True)
class Selection:
    run: OpenRun
    corpus: "reviews.Corpus"
    summary: "reviews.Summary"


def apply_to(run: OpenRun, corpus: Item | None) -> None:
    """Show another corpus through the run's model, or with None the run's own again."""
    st.session_state[f"{_APPLIED}_{run.item.id}"] = corpus and corpus.id


def select_reviews(run: OpenRun) -> Selection:
    """Draws the toolbar. Where there is nothing to show yet, the page ends here."""
    bar = st.container(horizontal=True, vertical_alignment="center")
    item = _applied_corpus(run) or run.corpus_item
    corpus, model = load_corpus(item), run.model
    with bar:
        passed = filter_corpus(corpus, "products")
        exports = st.popover("Export", icon=":material/download:", key="export")
        lists = not any(review.keyphrases for review in corpus) or st.toggle(
            "Count the authors' lists",
            value=True,
            key="count_lists",
            persist_state="session",
            help="A review also counts where its author listed the property as a pro or a con. "
            "Turn this off to see only what the model finds in the text.",
        )
        if model.mined:
            st.badge(
                "Mined phrases",
                color="gray",
                help="The authors listed no pros or cons, so phrases were mined from the text.",
            )
        if item != run.corpus_item:
            st.badge(f"Showing {plain(item.name)}", color="violet")
            st.button("Back", key="unapply", type="tertiary", on_click=apply_to, args=(run, None))
    scores = background(
        run.item, ("scores", item.id, scoring_key(model)), partial(score_corpus, model, corpus)
    )
    if scores is None:
        st.stop()
    if not len(passed):
        st.info("No review passes the filter. Widen it.")
        st.stop()
    key = (run.key, item.id, item.name, hash(tuple(review.id for review in passed)))
    selection = Selection(run, passed, _summarized(key, lists, model, passed, scores))
    with exports:
        _offer_exports(selection)
    bar.caption(selection.summary.headline, text_alignment="right")
    return selection


def _applied_corpus(run: OpenRun) -> Item | None:
    key = f"{_APPLIED}_{run.item.id}"
    if key not in st.session_state and not st.session_state.get(_APPLIED):
        st.session_state[key] = st.query_params.get(_APPLIED)
    st.session_state[_APPLIED] = True  # the URL speaks for the first run that is opened
    item = workspace().find(st.session_state.get(key))
    if item is None or item.kind != "corpus":
        st.query_params.pop(_APPLIED, None)
        return None
    st.query_params[_APPLIED] = item.id
    return item


@st.cache_resource(max_entries=12, show_spinner="Counting")
def _summarized(
    key: object, lists: bool, _model: "reviews.Model", _part: "reviews.Corpus", _scores: Scores
) -> "reviews.Summary":
    return summarize_part(_model, _part, _scores, lists=lists)


def _offer_exports(selection: Selection) -> None:
    files: dict[str, tuple[str, Callable[[], bytes], str]] = {
        label: (f"summary.{suffix}", partial(selection.summary.export, suffix), explanation)
        for label, (suffix, explanation) in _EXPORTS.items()
    }
    files["Review by review"] = (
        "reviews.csv",
        partial(mentions_as_csv, selection.summary),
        "CSV, with a row for each property of each review.",
    )
    for label, (name, make, explanation) in files.items():
        with st.container(horizontal=True, vertical_alignment="center", width=430):
            st.download_button(
                label, make, name, key=f"export_{name}", on_click="ignore", width=150
            )
            st.caption(explanation)
