"""Summaries: each review's mentions, their tally, what follows from it, and its files."""

from collections.abc import Iterable, Sequence, Sized
from dataclasses import replace
from itertools import compress

from core._errors import InputError
from core._progress import Progress, resolve_progress, stop_on_interrupt
from core.reviews._data.clauses import in_batches
from core.reviews._data.corpus import Corpus, Review, ReviewStream
from core.reviews._prediction.predictor import Reviews, as_reviews
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.checks import Standing, check_table, correction
from core.reviews._summary.coverage import Source
from core.reviews._summary.matches import Matches
from core.reviews._summary.predictor import Predictor, counted_properties
from core.reviews._summary.shares import Shares
from core.reviews._summary.summary import Summary
from core.reviews._summary.tally import Tally
from core.reviews._summary.unexplained import UnexplainedCollector
from core.reviews._summary.workers import match_batches
from core.text.lang import LANGUAGES
from core.text.plurals import counted

__all__ = ["Summary", "summarize", "summarize_matches"]

_TASK = "Reading the reviews"
_FEW_UNREAD = 0.05
_MOST_UNEXPLAINED = 1000  # of a stream


def summarize(
    predictor: Predictor, reviews: Reviews, lists: bool, name: str | None, progress: Progress | None
) -> Summary:
    """An interrupt gives the summary of the reviews so far, with a warning."""
    reviews = [reviews] if isinstance(reviews, str | Review) else reviews
    report, total = resolve_progress(progress), len(reviews) if isinstance(reviews, Sized) else None
    counter, warnings = _Counter(predictor, reviews), []
    report(_TASK, 0, total)
    with stop_on_interrupt() as stop:
        for batch, matches in match_batches(predictor, in_batches(as_reviews(reviews)), lists):
            counter.add(batch, matches)
            report(_TASK, counter.done, total)
            if stop.is_set() and counter.done != total:
                warnings.append(
                    f"Interrupted: this covers only the first {counter.done:,} reviews."
                )
                break
    return counter.summary(lists, name, warnings, ())


def summarize_matches(
    predictor: Predictor, corpus: Corpus, matches: Matches, lists: bool, notes: Sequence[str]
) -> Summary:
    counter = _Counter(predictor, corpus)
    counter.add(corpus.reviews, matches)
    return counter.summary(lists, None, (), notes)


class _Counter:
    def __init__(self, predictor: Predictor, reviews: Iterable[Review | str]) -> None:
        self.done = self._unread = 0
        self._predictor, self._properties = predictor, counted_properties(predictor)
        self._is_con = (self._properties["polarity"] == "-").to_numpy()
        self._file = reviews if isinstance(reviews, Corpus | ReviewStream) else None
        self._corpus = reviews if isinstance(reviews, Corpus) else None
        self._tally, self._has_lists = Tally(), False
        self._without_cons = UnexplainedCollector(None if self._corpus else _MOST_UNEXPLAINED)
        self._kept: list[Matches] = []
        self._standing: list[Standing] = []
        self._read: list[Review] = []

    def add(self, reviews: Sequence[Review], matches: Matches) -> None:
        self.done += len(reviews)
        if matches.unread.any():
            self._unread += int(matches.unread.sum())
            reviews = list(compress(reviews, ~matches.unread))
            matches = matches.of_reviews(~matches.unread)
        if not reviews:
            return
        self._has_lists = self._has_lists or any(review.keyphrases for review in reviews)
        self._tally.add(reviews, matches)
        self._standing.append(matches.standing)
        self._without_cons.add(reviews, matches.found @ self._is_con)
        if self._corpus:
            self._kept.append(matches)
            self._read += reviews

    def summary(
        self, lists: bool, name: str | None, warnings: Sequence[str], notes: Sequence[str]
    ) -> Summary:
        if not self.done:
            raise InputError("There are no reviews to summarize. Give some, or widen the filter.")
        if self._unread:
            name_of_language = LANGUAGES[self._predictor.language or "en"].name
            unread = (
                f"{self._unread:,} of the {counted(self.done, 'review')} could not be read, as "
                f"they seem not to be in {name_of_language}."
            )
            remedy = "To read other languages, fit a model on reviews in them, with embeddings."
            if self._unread == self.done:
                raise InputError(f"{unread} {remedy}")
            notes = [f"{unread} Shares are of the others.", *notes]
            warnings = (
                [*warnings, f"{unread} {remedy}"]
                if self._unread > _FEW_UNREAD * self.done
                else warnings
            )
        file, corpus = self._file, self._corpus
        warnings = [*(file.warnings if file else ()), *self._predictor.warnings, *warnings]
        if lacks_encoder := self._predictor._lacks_encoder:
            warnings.append("The embedding model is not at hand, so this was read on words alone.")
        source = Source(
            name or (file.name if file else "Reviews"),
            tuple(dict.fromkeys(warnings)),
            self._predictor.reads_with_embeddings and not lacks_encoder,
            lists and self._has_lists,
            corpus.filtered if corpus else None,
            tuple(notes),
        )
        read = corpus and replace(corpus, reviews=tuple(self._read))
        kept = (read, Matches.joined(self._kept)) if read else None
        answered, seen = self._predictor._adaptation.findings, self._tally.observations.result()
        ids, standing = list(self._properties["cluster"]), Standing.joined(self._standing)
        checked = correction(ids, answered, seen.found, standing, source.filter is not None)
        checks = check_table(self._properties, answered)
        shares = Shares(self._properties, self._tally, replace(seen, checked=checked), checks)
        refused = {f: [a.text for a in own.answers if not a.yes] for f, own in answered.items()}
        return Summary(Analysis(source, shares, self._without_cons, kept, refused))
