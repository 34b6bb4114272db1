"""Summaries for a page: a corpus is scored once, whatever the filter, thresholds and names."""

import threading
from collections.abc import Hashable
from functools import lru_cache

import pandas as pd

from core._progress import Progress, stoppable
from core._tables import to_csv
from core.reviews import Corpus, Model, Summary
from core.reviews._summary import summarize_mentions
from core.reviews._summary.export import for_people
from core.reviews._summary.mentions import Mentions
from core.reviews._summary.scoring import ScoredBatch, score

Scores = tuple[ScoredBatch, ...]


@lru_cache(maxsize=4)
def scoring_key(model: Model) -> Hashable:
    """Equal for two edits of one fit that give the same scores."""
    placed = pd.util.hash_pandas_object(model.phrases()["cluster"])
    return tuple(model.thresholds), int(placed.sum())


def score_corpus(model: Model, corpus: Corpus, progress: Progress, stop: threading.Event) -> Scores:
    return tuple(score(model, corpus, progress=stoppable(progress, stop)))


def summarize_part(model: Model, part: Corpus, scores: Scores, *, lists: bool) -> Summary:
    """As `model.summarize(part)`, for the scored corpus or what a filter leaves of it."""
    return summarize_mentions(model, _mentions(model, scores, lists).within(part))


def mentions_as_csv(summary: Summary) -> bytes:
    return to_csv(for_people(summary.mentions()))


@lru_cache(maxsize=4)
def _mentions(model: Model, scores: Scores, lists: bool) -> Mentions:
    corpus = Corpus(tuple(review for scored in scores for review in scored.batch.reviews))
    found = [(len(scored.batch.reviews), scored.mentions(model, lists=lists)) for scored in scores]
    return Mentions.joined(corpus, found)
