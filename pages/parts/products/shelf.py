"""Which reviews the page shows: the run's own or another file's, filtered and summarized."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from core import reviews
from core._progress import Progress
from core._tables import to_csv
from core.reviews._summary.browser import Browser, clustering_of
from core.reviews._summary.exports import for_people
from core.reviews._summary.findings import Findings, find
from core.workspace import Item
from core.workspace.corpora import load_corpus
from pages.common import OpenRun, background, filter_corpus, plain, workspace

_APPLIED = "applied_to"  # in the session and the URL: the id of another corpus
_EXPORTS = {
    "HTML report": ("html", "One page to read or send, with the evidence."),
    "Excel workbook": ("xlsx", "Sheets of products, properties and evidence."),
    "CSV": ("csv", "A row for each property of each product."),
}


@dataclass(frozen=True)
class Shelf:
    run: OpenRun
    browser: Browser
    summary: "reviews.Summary"

    @property
    def names(self) -> dict[str, str]:
        """Each property's name with its sign, by cluster id."""
        return dict(zip(self.summary._clusters["cluster"], self.summary._signed, strict=True))


def apply_to(run: OpenRun, corpus: Item | None) -> None:
    """Show another corpus through the run's model, or with None the run's own again."""
    st.session_state[f"{_APPLIED}_{run.item.id}"] = corpus and corpus.id


def open_shelf(run: OpenRun) -> Shelf:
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
    findings = background(
        run.item, ("findings", item.id, clustering_of(model)), partial(_find, model, corpus)
    )
    if findings is None:
        st.stop()
    if not len(passed):
        st.info("No review passes the filter. Widen it.")
        st.stop()
    key = (run.key, item.id, item.name, lists)
    ids = None if passed is corpus else frozenset(review.id for review in passed)
    whole = _browser(key, model, corpus, findings, lists)
    shelf = Shelf(run, *_summarized(key, hash(ids), whole, ids))
    with exports:
        _offer_exports(shelf)
    bar.caption(shelf.summary._headline, text_alignment="right")
    return shelf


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


def _find(
    model: "reviews.Model", corpus: "reviews.Corpus", progress: Progress, stop: threading.Event
) -> list[Findings] | None:
    findings = []
    for found in find(model, corpus, progress=progress):
        if stop.is_set():
            return None
        findings.append(found)
    return findings


@st.cache_resource(max_entries=6, show_spinner="Choosing the evidence")
def _browser(
    key: object,
    _model: "reviews.Model",
    _corpus: "reviews.Corpus",
    _findings: list[Findings],
    lists: bool,
) -> Browser:
    return Browser.of(_model, _corpus, _findings, lists=lists)


@st.cache_resource(max_entries=12, show_spinner="Counting")
def _summarized(
    key: object, filters: int, _whole: Browser, _ids: frozenset[str] | None
) -> tuple[Browser, "reviews.Summary"]:
    browser = _whole if _ids is None else _whole.narrowed(_ids)
    return browser, browser.summary()


def _offer_exports(shelf: Shelf) -> None:
    files: dict[str, tuple[str, Callable[[], bytes], str]] = {
        label: (f"summary.{suffix}", partial(shelf.summary.export, suffix), explanation)
        for label, (suffix, explanation) in _EXPORTS.items()
    }
    files["Review by review"] = (
        "reviews.csv",
        lambda: to_csv(for_people(shelf.browser.to_frame())),
        "CSV, with a row for each property of each review.",
    )
    for label, (name, make, explanation) in files.items():
        with st.container(horizontal=True, vertical_alignment="center", width=430):
            st.download_button(
                label, make, name, key=f"export_{name}", on_click="ignore", width=150
            )
            st.caption(explanation)
