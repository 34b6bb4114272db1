"""Applying a fitted model to any number of reviews, a batch at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import NamedTuple

import numpy as np

from core._errors import InputError
from core._progress import Progress
from core.reviews._data.arrays import Flags, Floats, Integers
from core.reviews._data.clauses import in_batches, text_of
from core.reviews._data.corpus import Review
from core.reviews._methods.fitted import Reader, Reading

Reviews = Iterable[Review | str] | Review | str


class Evidence(NamedTuple):
    """A clause, and where it starts and ends in the review's `full_text`."""

    text: str
    start: int
    end: int


class Prediction(NamedTuple):
    """`properties` are cluster ids, the likeliest first, and each has its `evidence`."""

    review: Review
    properties: tuple[str, ...]
    scores: Mapping[str, float]
    evidence: Mapping[str, Evidence]


class Batch(NamedTuple):
    reviews: Sequence[Review]
    texts: Sequence[str]
    scores: Floats  # (reviews, clusters)
    spans: Integers  # (reviews, clusters, 2): the best clause, or (0, 0) where none supports
    sentences: Integers  # as `spans`: the clause with the rest of its sentence
    clarity: Floats  # as `scores`: how plainly that clause says it
    unread: Flags  # the reviews in a language that the model does not know

    def predictions(self, ids: Sequence[str], thresholds: Floats) -> Iterator[Prediction]:
        for review, text, scores, spans, *_ in zip(*self, strict=True):
            found = np.flatnonzero(scores >= thresholds)
            found = found[np.argsort(-scores[found], kind="stable")]
            evidence = {
                ids[cluster]: Evidence(text[start:end], start, end)
                for cluster, (start, end) in zip(found.tolist(), spans[found].tolist(), strict=True)
            }
            by_id = dict(zip(ids, scores.tolist(), strict=True))
            yield Prediction(review, tuple(evidence), by_id, evidence)


def read_batches(reader: Reader, reviews: Reviews, progress: Progress) -> Iterator[Batch]:
    """The results do not depend on the thresholds."""
    reviews = [reviews] if isinstance(reviews, str | Review) else reviews
    done, total = 0, len(reviews) if isinstance(reviews, Sized) else None
    progress("Reading the reviews", done, total)
    for batch in in_batches(as_reviews(reviews)):
        yield _with_best_clauses(batch, reader.read(batch))
        done += len(batch)
        progress("Reading the reviews", done, total)


def _with_best_clauses(reviews: Sequence[Review], reading: Reading) -> Batch:
    support = reading.support if reading.clarity is None else reading.clarity
    sizes, scores = reading.sizes, reading.scores.astype(np.float32)
    firsts, nowhere = np.cumsum(sizes) - sizes, len(support)
    best, clarity = np.full(scores.shape, nowhere), np.zeros_like(scores)
    for size in np.unique(sizes[sizes > 0]):
        rows = np.flatnonzero(sizes == size)
        clauses = support[firsts[rows] + np.arange(size)[:, None]]
        # Maxima along the first axis are several times as fast as `argmax`.
        most, countdown = clauses.max(axis=0), np.arange(size, 0, -1, dtype=np.int32)
        places = size - ((clauses == most) * countdown[:, None, None]).max(axis=0)
        best[rows], clarity[rows] = np.where(most > 0, firsts[rows, None] + places, nowhere), most
    spans, sentences = (
        np.vstack([each, [0, 0]], dtype=np.int32).take(best, axis=0)
        for each in (
            reading.spans,
            reading.spans if reading.sentences is None else reading.sentences,
        )
    )
    unread = np.zeros(len(reviews), dtype=bool) if reading.unread is None else reading.unread
    return Batch(reviews, list(map(text_of, reviews)), scores, spans, sentences, clarity, unread)


def as_reviews(reviews: Iterable[Review | str]) -> Iterator[Review]:
    for number, given in enumerate(reviews, 1):
        if not isinstance(given, Review | str):
            raise InputError(f"Item {number} is {given!r}. Give texts, or reviews as read.")
        yield Review(str(number), given) if isinstance(given, str) else given
