"""Summaries for a page: a corpus is scored once, whatever the filter, thresholds and names."""

import threading
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
import pandas as pd

from core._progress import Progress, stoppable
from core._tables import to_csv
from core.reviews import Corpus, Model, OwnProperty, Summary
from core.reviews._data.answers import text_key
from core.reviews._data.clauses import text_of
from core.reviews._data.properties import LONGEST_QUOTE, LONGEST_WORDING
from core.reviews._prediction.own_clauses import ClauseIndex, clause_table
from core.reviews._summary.analysis import TITLES, change_in_short
from core.reviews._summary.checks import A_ROUND
from core.reviews._summary.exports import brief_page, for_people, with_coverage
from core.reviews._summary.periods import Period
from core.reviews._summary.scoring import BatchScorer, Matches, ScoredBatch, all_properties
from core.reviews._summary.shares import find_properties
from core.reviews._summary.summary import summarize_matches

__all__ = [
    "A_ROUND",
    "LONGEST_WORDING",
    "TITLES",
    "Period",
    "brief_page",
    "change_in_short",
    "text_of",
]

Scores = tuple[ScoredBatch, ...]

# So many reviews take a second or two, which keeps the bar moving and Stop quick.
_EMBEDDED_AT_ONCE, _READ_AT_ONCE = 300, 5000

on_words_alone = lru_cache(maxsize=4)(Model.without_embeddings)


@lru_cache(maxsize=4)
def scoring_key(model: Model) -> Hashable:
    """Equal for two edits of one fit that give the same scores."""
    placed = pd.util.hash_pandas_object(model.phrases()["cluster"])
    return tuple(model.thresholds), int(placed.sum()), model._own_wants_encoder


def score_corpus(model: Model, corpus: Corpus, progress: Progress, stop: threading.Event) -> Scores:
    scorer, report = BatchScorer(model), stoppable(progress, stop)
    step = _EMBEDDED_AT_ONCE if model.reads_with_embeddings else _READ_AT_ONCE
    scores: list[ScoredBatch] = []
    for start in range(0, len(corpus), step):
        report("Reading the reviews", start, len(corpus))
        scores += scorer.score(corpus.reviews[start : start + step], lists=True)
    return tuple(scores)


def embed_clauses(model: Model, scores: Scores, progress: Progress, stop: threading.Event) -> bool:
    """The slow step of matching an own property by meaning. False where there is no encoder."""
    if (encoder := model._own_encoder) is None:
        return False
    report, done = stoppable(progress, stop), 0
    total = sum(len(scored.clauses.clauses) for scored in scores)
    for scored in scores:
        size = len(scored.clauses.clauses)

        def within(
            task: str, step: int, steps: int | None, first: int = done, size: int = size
        ) -> None:
            report(task, first + size * step // (steps or 1), total)

        scored.clauses.encoded(encoder, within)
        done += size
    return True


def find_clauses(
    model: Model, own: OwnProperty, scores: Scores, *, by_meaning: bool
) -> pd.DataFrame:
    """As `model.find_clauses` on the scored corpus."""
    indexed = ((scored.batch.reviews, scored.clauses) for scored in scores)
    return clause_table(own, indexed, model._own_encoder if by_meaning else None)


def with_answers(
    clauses: pd.DataFrame, own: OwnProperty, model: Model, summary: Summary
) -> pd.DataFrame:
    """The table of `find_clauses`, corrected by the answers about a saved property."""
    said = {text_key(answer.text) for answer in model.answers if answer.finding == own.id}
    if not (said and own in model.own_properties and summary._analysis.kept):
        return clauses
    marked = [r.id for r in summary._analysis.kept[0] if text_key(text_of(r)) in said]
    mentions = summary.mentions(own.id).rename(columns={"evidence": "clause"})
    widened = mentions[["review", "clause"]].assign(score=0.0, by="meaning")
    best = pd.concat([clauses, widened], ignore_index=True).drop_duplicates("review")
    return best.assign(
        matches=best["review"].isin(mentions["review"]),
        by=best["by"].where(~best["review"].isin(marked), "mark"),
    )


def clauses_of(text: str) -> list[str]:
    return list(dict.fromkeys(ClauseIndex([text], None).clauses))


def summarize_part(
    model: Model, part: Corpus, scores: Scores, *, lists: bool, notes: Sequence[str] = ()
) -> Summary:
    """As `model.summarize(part)`, for the scored corpus or what a filter leaves of it."""
    ids = {review.id for review in part}
    kept = np.array([review.id in ids for scored in scores for review in scored.batch.reviews])
    matches = _matches(model, scores, lists).of_reviews(kept)
    return summarize_matches(model, part, matches, lists, notes)


def covered(summary: Summary, table: pd.DataFrame) -> pd.DataFrame:
    """One of the summary's tables, saying what it covers, for a download."""
    return with_coverage(table, summary._analysis)


def quotes_to_choose(summary: Summary, cluster: str, most: int) -> dict[str, str]:
    """The best quotes that are short enough for a brief, each with its product, date and stars."""
    shares = summary._shares
    quotes = shares.quoted(find_properties(cluster, shares.properties)[0])
    fitting = (quote for quote in quotes if len(quote.text) <= LONGEST_QUOTE)
    return {quote.text: quote.source for quote in islice(fitting, most)}


def mentions_as_csv(summary: Summary) -> bytes:
    return to_csv(covered(summary, for_people(summary.mentions())))


@lru_cache(maxsize=4)
def _matches(model: Model, scores: Scores, lists: bool) -> Matches:
    properties = all_properties(model)
    return Matches.joined([scored.matches(model, properties, lists) for scored in scores])
