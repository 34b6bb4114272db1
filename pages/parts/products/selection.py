"""Which reviews the page shows, filtered and summarized, and the quotes behind any figure."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from html import escape
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.reviews import Annotations, Corpus, Model, Review, Summary
from core.workspace import Item, summaries
from core.workspace.corpora import load_corpus
from core.workspace.frontend import masked
from core.workspace.summaries import Scores
from pages.common import (
    OpenRun,
    ask_for_page,
    background,
    download,
    filter_corpus,
    pick_run,
    plain,
    workspace,
)
from pages.common.choices import chosen_id, follow_link
from pages.common.corpora import show_reading
from pages.common.messages import Mark, marked, polarity_sign

VIEW = "products_view"

_APPLIED = "applied_to"  # in the session and the URL: the id of another corpus
_EXPORTS = {
    "HTML report": ("html", "The one-page brief, with the rest as an appendix."),
    "Excel workbook": ("xlsx", "The brief, and a sheet for each view."),
    "CSV": ("csv", "A row for each property of each product."),
}

_REVIEWS_A_PAGE = 4
_CHOICES_IN_SIGHT = 5
_CONTEXT = 70  # characters on each side of the evidence


@dataclass(frozen=True)
class Selection:
    run: OpenRun
    model: Model
    corpus: Corpus
    scores: Scores
    summary: Summary
    item: Item  # of the corpus
    actions: DeltaGenerator  # a place in the toolbar

    @cached_property
    def failed(self) -> set[str]:
        """The findings that failed their check."""
        return set(self.summary.checks().query("failed")["id"])

    def title(self, row: Any) -> str:
        return title_of(row) + " :red-badge[failed its check]" * (row.cluster in self.failed)

    def download(self, table: pd.DataFrame) -> Callable[[], pd.DataFrame]:
        return partial(summaries.covered, self.summary, table)


def open_view(name: str) -> None:
    st.session_state[VIEW] = name


def apply_to(run: OpenRun, corpus: Item | None) -> None:
    """Show another corpus through the run's model, or with None the run's own again."""
    st.session_state[_APPLIED] = run.item.id, corpus and corpus.id


def _applied_corpus() -> Item | None:
    """At first the URL names it. Choosing another run goes back to that run's own reviews."""
    state, linked = st.session_state, st.query_params.get(_APPLIED)
    run, corpus = state.get(_APPLIED, (chosen_id("run"), linked))
    if linked and linked == corpus:
        follow_link("corpus", linked, _APPLIED)
    return workspace().find(corpus) if run == chosen_id("run") else None


def select_reviews(header: DeltaGenerator) -> Selection:
    """Draws the pickers and the toolbar. Where there is nothing to show yet, the page ends here."""
    applied = _applied_corpus()
    run = pick_run(header, with_reading=not applied, label="Learned from" if applied else None)
    apply_to(run, applied)
    if applied is None:
        st.query_params.pop(_APPLIED, None)
    else:
        st.query_params[_APPLIED] = applied.id
        header.text_input("Showing", applied.name, disabled=True, width=180)
        show_reading(applied, corrected=partial(apply_to, run))
    bar = st.container(horizontal=True, vertical_alignment="center")
    item = applied or run.corpus_item
    corpus, model = load_corpus(item), run.model
    with bar:
        passed = filter_corpus(item, corpus, "products")
        exports = st.popover("Export", icon=":material/download:", key="export")
        actions = st.container(horizontal=True, width="content")
        lists = not any(review.keyphrases for review in corpus) or st.toggle(
            "Count the authors' lists",
            value=True,
            key="count_lists",
            persist_state="session",
            help="A review also counts where its author listed the property as a pro or a con. "
            "Turn this off to see only what the model finds in the text.",
        )
        if model.reads_with_embeddings and st.toggle(
            "Words alone",
            key="words_alone",
            bind="query-params",
            persist_state="session",
            help="Read the reviews without the embedding model: much faster, with more mistakes.",
        ):
            model = summaries.on_words_alone(model)
        if item != run.corpus_item:
            st.badge(f"Showing {plain(item.name)}", color="violet")
            st.button("Back", key="unapply", type="tertiary", on_click=apply_to, args=(run, None))
    name = ("scores", item.id, summaries.scoring_key(model))
    scores = background(run.item, name, partial(summaries.score_corpus, model, corpus))
    if scores is None or (model.own_properties and wait_for_meanings(run, model, scores) is None):
        st.stop()
    if not len(passed):
        st.info("No review passes the filter. Widen it.")
        st.stop()
    if (filename := item.details.get("filename")) not in (None, item.name):
        passed = replace(passed, name=f"{item.name} ({filename})")
    key = (run.key, name, passed.name, passed.filtered)
    summary = _summarized(key, lists, run.current.note, model, passed, scores)
    with exports:
        _offer_exports(summary, run.current.annotations)
    bar.caption(plain(summary.headline), text_alignment="right")
    return Selection(run, model, passed, scores, summary, item, actions)


def wait_for_meanings(run: OpenRun, model: Model, scores: Scores) -> bool | None:
    """Whether own properties match by meaning too. None, with a bar, until that is ready."""
    work = partial(summaries.embed_clauses, model, scores)
    ready: bool | None = background(run.item, ("meanings", scores), work)
    return ready


@st.cache_resource(max_entries=12, show_spinner="Counting")
def _summarized(
    key: object, lists: bool, edits: str, _model: Model, _part: Corpus, _scores: Scores
) -> Summary:
    return summaries.summarize_part(
        _model, _part, _scores, lists=lists, notes=[edits] * bool(edits)
    )


def _offer_exports(summary: Summary, annotations: Annotations) -> None:
    def export(suffix: str) -> bytes:
        return summary.export(suffix, choices=annotations.brief_choices())

    files: dict[str, tuple[str, Callable[[], bytes], str]] = {
        label: (f"summary.{suffix}", partial(export, suffix), explanation)
        for label, (suffix, explanation) in _EXPORTS.items()
    }
    files["Review by review"] = (
        "reviews.csv",
        partial(summaries.mentions_as_csv, summary),
        "CSV, with a row for each property of each review.",
    )
    for label, (name, make, explanation) in files.items():
        with st.container(horizontal=True, vertical_alignment="center", width=430):
            download(label, make, name, icon=None, width=150)
            st.caption(explanation)


def title_of(row: Any) -> str:
    """A property in Markdown, from its row in any of a summary's tables."""
    sign = ":green[**?**]" if row.kind == "request" else polarity_sign(row.polarity)
    return f"{sign} {plain(row.label)}".strip()


def listed_button(label: str, figure: str, key: str, **options: Any) -> bool:
    """A row of a list, with its figure on the right. `options` go to Streamlit."""
    text = f"{label} :gray[{plain(figure)}]" if figure else label
    return st.button(text, key=f"listed_{key}", type="tertiary", width="stretch", **options)


def list_choices(selection: Selection, choices: list[tuple[Any, str]], key: str) -> None:
    """Rows of a table, each with a figure, as buttons that choose in `ask_for_property`."""

    def choose(cluster: str) -> None:
        st.session_state[f"{key}_property"] = cluster

    scrolls = len(choices) > _CHOICES_IN_SIGHT
    with st.container(gap=None, height=170 if scrolls else "content", border=scrolls):
        for place, (row, figure) in enumerate(choices):
            listed_button(
                selection.title(row), figure, f"{key}_{place}", on_click=choose, args=(row.cluster,)
            )


def ask_for_property(selection: Selection, table: pd.DataFrame, key: str) -> Any:
    """The chosen row of `table`. A click in the chart named `key` chooses too."""
    rows = {row.cluster: row for row in table.itertuples()}
    names = selection.summary.names
    cluster = st.selectbox(
        "Property",
        list(rows),
        format_func=lambda each: names[each] + " (failed its check)" * (each in selection.failed),
        key=f"{key}_property",
        label_visibility="collapsed",
    )
    return rows[cluster]


def follow_click(key: str) -> None:
    if clicked := st.session_state[f"chart_{key}"]["selection"].get("chosen"):
        st.session_state[f"{key}_property"] = clicked[0]["cluster"]


def show_quotes(
    selection: Selection,
    cluster: str,
    product: str | None = None,
    *,
    among: Callable[[Review], bool] | None = None,
    key: str = "evidence",
) -> None:
    reviews = {review.id: review for review in filter(among, selection.corpus)}
    mentions = selection.summary.mentions(cluster, product)
    mentions = mentions[mentions["review"].isin(reviews)] if among else mentions
    listing = st.container()
    page = ask_for_page(len(mentions), _REVIEWS_A_PAGE, f"{key}_{cluster}_{len(mentions)}")
    quotes = [_quote(reviews[row.review], row) for row in mentions.iloc[page].itertuples()]
    listing.html("".join(quotes) or "<p>No review here has it.</p>")


def _quote(review: Review, mention: Any) -> str:
    text, start, end = summaries.text_of(review), mention.start, mention.end
    if pd.notna(start):
        first = text.rfind(" ", 0, start - _CONTEXT) + 1 if start > _CONTEXT else 0
        first = max(first, start - 2 * _CONTEXT)
        after = text[end : end + _CONTEXT]
        after = after if end + _CONTEXT >= len(text) else after.rsplit(" ", 1)[0] + "…"
        before = "…" * bool(first) + text[first:start]
    else:
        before, after = "Listed: " if mention.evidence else "Found in the whole review. ", ""
    excerpt = marked(
        before + mention.evidence + after,
        [Mark(len(before), len(before) + len(mention.evidence), mention.polarity)],
    )
    rating = None if review.rating is None else f"rated {review.rating:g}"
    about = [review.product, rating, review.date, f"review {review.id}"]
    lists = (f"{p.polarity or '·'} {p.text}" for p in review.keyphrases)
    whole = "\n".join(map(masked, [review.full_text, *lists])).strip()
    return (
        '<div style="border-top:1px solid #8884;padding:.45rem 0;font-size:.93rem;line-height:1.4">'
        f'{excerpt}<details><summary style="opacity:.7;font-size:.82rem;cursor:pointer">'
        f"{escape(' · '.join(str(part) for part in about if part))}</summary>"
        f'<div dir="auto" style="white-space:pre-wrap">{escape(whole)}</div>'
        "</details></div>"
    )
