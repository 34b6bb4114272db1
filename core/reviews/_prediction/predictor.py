"""Applying a fitted model to any number of reviews, a batch at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from core._errors import InputError
from core._progress import Progress
from core.reviews._data.arrays import Floats, Integers
from core.reviews._data.corpus import Review
from core.reviews._methods.word_topics.clauses import Clauses, text_of
from core.reviews._methods.word_topics.routing import Routing
from core.reviews._prediction.fitted import Fitted
from core.text.lang.en.opinion_words import BLAME, FILLERS, NEGATIONS, PRAISE

Reviews = Iterable[Review | str] | Review | str

_CHARACTERS_A_BATCH = 400_000
_LEAST_FOR_A_REVIEW = 200  # characters, so that blank reviews do not pile up
_TOP_WORDS = 10


class Evidence(NamedTuple):
    """A clause, and where it starts and ends in the review's text."""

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

    def predictions(self, ids: Sequence[str], thresholds: Floats) -> Iterator[Prediction]:
        for review, text, scores, spans in zip(*self, strict=True):
            found = np.flatnonzero(scores >= thresholds)
            found = found[np.argsort(-scores[found], kind="stable")]
            evidence = {
                ids[cluster]: Evidence(text[start:end], start, end)
                for cluster, (start, end) in zip(found.tolist(), spans[found].tolist(), strict=True)
            }
            by_id = dict(zip(ids, scores.tolist(), strict=True))
            yield Prediction(review, tuple(evidence), by_id, evidence)


@dataclass(frozen=True, eq=False)
class Predictor:
    """Its results do not depend on the thresholds."""

    fitted: Fitted

    def batches(self, reviews: Reviews, progress: Progress) -> Iterator[Batch]:
        reviews = [reviews] if isinstance(reviews, str | Review) else reviews
        done, total = 0, len(reviews) if isinstance(reviews, Sized) else None
        progress("Reading the reviews", done, total)
        for batch in _in_batches(reviews, _CHARACTERS_A_BATCH):
            clauses = Clauses.of(batch, self.fitted.vocabulary)
            support = self.support(clauses)
            scores = self.fitted.scorer.pool(clauses, support).astype(np.float32)
            yield Batch(batch, clauses.texts, scores, clauses.best_spans(support))
            done += len(batch)
            progress("Reading the reviews", done, total)

    def support(self, clauses: Clauses) -> Floats:
        """(clauses, clusters)."""
        scorer = self.fitted.scorer
        return self._routing.route(
            scorer.support(clauses),
            clauses.counts,
            lambda cluster: scorer.worth(clauses, self._tone(cluster)),
        )

    @cached_property
    def word_weights(self) -> Floats:
        """(topical terms, clusters): θ, as the edits have shared it out."""
        vocabulary, words = self.fitted.vocabulary, self.fitted.scorer.topics.words.T
        alone = sparse.eye_array(len(words), len(vocabulary), dtype=np.float32, format="csr")
        return self._routing.route(words, alone, lambda _: words.max(axis=1))

    @cached_property
    def top_words(self) -> list[str]:
        """The words that are both likely in each topic and particular to it."""
        vocabulary, weights = self.fitted.vocabulary, self.word_weights
        shares = weights / (weights.sum(axis=1, keepdims=True) + 1e-12)
        empty = vocabulary.among(PRAISE | BLAME | NEGATIONS | FILLERS)[: len(weights)]
        merits = weights * shares**0.5 * ~empty[:, None]
        best = np.argsort(-merits, axis=0, kind="stable")[:_TOP_WORDS].T
        return [
            ", ".join(vocabulary.spellings[term] for term in terms if merits[term, cluster] > 0)
            for cluster, terms in enumerate(best)
        ]

    @cached_property
    def _routing(self) -> Routing:
        fitted = self.fitted
        return Routing(fitted.topic_of, fitted.properties.homes, fitted.phrases, fitted.vocabulary)

    def _tone(self, cluster: int) -> int:
        space = self.fitted.space
        return int(space.tones[space.forms[self.fitted.properties.members(cluster)[0]]])


def _in_batches(reviews: Iterable[Review | str], characters: int) -> Iterator[list[Review]]:
    batch: list[Review] = []
    size = 0
    for number, given in enumerate(reviews, 1):
        review = Review(str(number), given) if isinstance(given, str) else given
        if not isinstance(review, Review):
            raise InputError(f"Item {number} is {given!r}. Give texts, or reviews as read.")
        batch.append(review)
        size += max(len(text_of(review)), _LEAST_FOR_A_REVIEW)
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
