"""Summaries: each review's mentions, their tally by product, and its tables and files."""

from core._errors import InputError
from core._progress import Progress, stop_on_interrupt
from core.reviews._data.corpus import Corpus
from core.reviews._prediction.predictor import Reviews
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.mentions import Mentions
from core.reviews._summary.predictor import Predictor
from core.reviews._summary.scoring import score
from core.reviews._summary.shares import Shares
from core.reviews._summary.summary import Summary
from core.reviews._summary.tally import Tally

__all__ = ["Summary", "summarize", "summarize_mentions"]


def summarize(
    predictor: Predictor, reviews: Reviews, lists: bool, name: str | None, progress: Progress | None
) -> Summary:
    """An interrupt gives the summary of the reviews so far, with a warning."""
    tally, done, warnings, kept = Tally(), 0, list(predictor.warnings), []
    corpus = reviews if isinstance(reviews, Corpus) else None
    with stop_on_interrupt() as stop:
        for scored in score(predictor, reviews, lists=lists, progress=progress):
            batch, found = scored.batch.reviews, scored.mentions(predictor, lists=lists)
            tally.add(batch, found)
            done += len(batch)
            if corpus:
                kept.append((len(batch), found))
            if stop.is_set():
                warnings.append(f"Interrupted: this covers only the first {done:,} reviews.")
                break
    if not done:
        raise InputError("There are no reviews to summarize. Give some, or widen the filter.")
    name = name or (corpus.name if corpus else "Reviews")
    mentions = Mentions.joined(corpus, kept) if corpus else None
    return Summary(Analysis(name, tuple(warnings), Shares(predictor.clusters(), tally), mentions))


def summarize_mentions(predictor: Predictor, mentions: Mentions) -> Summary:
    tally = Tally()
    tally.add(mentions.corpus.reviews, mentions.table)
    shares = Shares(predictor.clusters(), tally)
    return Summary(Analysis(mentions.corpus.name, predictor.warnings, shares, mentions))
