"""How near each review comes to a finding, and how a checker's answers move the line.

For each finding, a Gaussian process classifies a review by its nearest clause. Its prior mean is
the model's own verdict, so a review that is like no answered one is read as before.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from core.reviews._data.answers import Answer, text_key
from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers, owners, unit_rows
from core.reviews._data.properties import OWN_PREFIX
from core.reviews._methods.clauses.matcher import Matcher
from core.reviews._prediction.own_clauses import ClauseIndex
from core.reviews._prediction.predictor import Batch

COUNTED = 4.0
"""A closeness from which the model counts the review, before any answer."""

_LEAST_CHANCE = 1e-6
_TEMPERING = 0.4  # multiplies the model's log odds, which are overconfident
_ODDS_A_COSINE = 8.0  # log odds for each unit of cosine
_TRUST = np.log(2)  # even at its threshold, the model is taken to be right two times in three
_VARIANCE, _DECAY = 9.0, 3.0  # the kernel is variance * exp(decay * (cosine - 1))
_NEWTON_STEPS, _LONGEST_STEP = 30, 2.0


class Nearness(NamedTuple):
    """Each is (reviews, findings), before any answer."""

    margins: Floats  # tempered log odds, from the threshold
    cosines: Floats  # of the nearest clause
    clauses: Integers  # which that is
    spans: Integers  # the clause to mark, and then its sentence: (reviews, findings, 2, 2)

    @property
    def counted(self) -> Flags:
        return np.asarray(self.margins >= 0)

    @property
    def closeness(self) -> Floats:
        """What reviews are ranked by. It takes two bytes, as a summary keeps every review's."""
        near = (self.cosines + self.margins / _ODDS_A_COSINE).clip(-COUNTED / 2, COUNTED / 2)
        return np.asarray(near + 1.5 * COUNTED * self.counted, dtype=np.float16)

    @property
    def prior(self) -> Floats:
        return np.asarray(self.margins + np.where(self.counted, _TRUST, -_TRUST), dtype=float)


class Locator:
    """`examples` has, for each column of a batch, its label and then some clauses that say it."""

    def __init__(
        self,
        matcher: Callable[[], Matcher],
        examples: Mapping[str, Sequence[str]],
        thresholds: Floats,
    ) -> None:
        self._matcher, self.thresholds, self.ids = cache(matcher), thresholds, list(examples)
        self._examples, self._centres = list(examples.values()), dict[int, Floats]()

    def locate(self, batch: Batch, index: ClauseIndex, columns: Sequence[int]) -> Nearness:
        scores, thresholds = batch.scores[:, columns], self.thresholds[list(columns)]
        is_own = np.array([self.ids[column].startswith(OWN_PREFIX) for column in columns])
        margins = np.where(
            is_own,  # whose score is a cosine
            _ODDS_A_COSINE * (scores - thresholds),
            _TEMPERING * (_log_odds(scores) - _log_odds(thresholds)),
        )
        margins = np.where(scores >= thresholds, margins.clip(min=0), margins.clip(max=-1e-6))
        cosines, clauses = np.full(scores.shape, -1.0), np.full(scores.shape, NOWHERE)
        if len(rows := np.flatnonzero(index.sizes)):
            centres = np.array([self._centre(column) for column in columns])
            each = index.encoded(self._matcher()).vectors @ centres.T
            firsts = (np.cumsum(index.sizes) - index.sizes)[rows]
            cosines[rows] = np.maximum.reduceat(each, firsts)
            is_best = each == cosines[owners(index.sizes)]
            places = np.where(is_best, np.arange(len(each))[:, None], len(each))
            clauses[rows] = np.minimum.reduceat(places, firsts)
        nearest = np.concatenate([index.spans, np.zeros((1, 2, 2), int)])[clauses]
        quoted = np.stack([batch.spans[:, columns], batch.sentences[:, columns]], axis=2)
        is_quoted = (margins >= 0) & (quoted[:, :, 0, 1] > 0)
        spans = np.where(is_quoted[..., None, None], quoted, nearest)
        return Nearness(margins, cosines, clauses, spans)

    def vectors(self, index: ClauseIndex, clauses: Integers) -> Floats:
        """Zeros for a review with no clause."""
        vectors = index.encoded(self._matcher()).vectors
        found = np.zeros((len(clauses), vectors.shape[1]), np.float32)
        found[clauses != NOWHERE] = vectors[clauses[clauses != NOWHERE]]
        return found

    def _centre(self, column: int) -> Floats:
        if column not in self._centres:
            vectors = self._matcher().encode(self._examples[column]).vectors
            halves = np.array([vectors[0], vectors[1:].sum(axis=0)])
            self._centres[column] = unit_rows(unit_rows(halves).sum(axis=0, keepdims=True))[0]
        return self._centres[column]


class Answered(NamedTuple):
    """The answers in force about one finding, and how the model reads their reviews by itself."""

    answers: Sequence[Answer]
    texts: Integers  # each review's place among the answered texts
    closeness: Floats
    prior: Floats
    vectors: Floats
    marked: Sequence[str]  # the `text_key` of the marked clause

    @property
    def yes(self) -> Flags:
        return np.array([answer.yes for answer in self.answers])


class Adapted(NamedTuple):
    batch: Batch
    closeness: Floats  # (reviews, answered findings)
    texts: Integers  # each review's place among the answered texts, or NOWHERE
    refused: Flags  # as the batch's scores: where the answer was no

    @classmethod
    def as_read(cls, batch: Batch) -> "Adapted":
        size, refused = len(batch.texts), np.zeros(batch.scores.shape, dtype=bool)
        texts = np.full(size, NOWHERE, np.int32)
        return cls(batch, np.zeros((size, 0), np.float16), texts, refused)


class Adaptation:
    """`read` has the distinct texts of the `answers`, as the model reads them with no answers."""

    def __init__(
        self, locator: Locator, answers: Sequence[Answer], read: Sequence[tuple[Batch, ClauseIndex]]
    ) -> None:
        self._locator = locator
        given: dict[int, dict[str, Answer]] = defaultdict(dict)
        for answer in answers:
            given[locator.ids.index(answer.finding)][text_key(answer.text)] = answer
        self.columns = sorted(given)
        self._places: dict[str, int] = {}
        rows: dict[int, list[tuple[object, ...]]] = defaultdict(list)
        for batch, index in read:
            near = locator.locate(batch, index, self.columns)
            closeness, prior = near.closeness, near.prior
            keys = [text_key(review.text) for review in batch.reviews]
            self._places |= {key: len(self._places) + row for row, key in enumerate(keys)}
            for n, column in enumerate(self.columns):
                vectors = locator.vectors(index, near.clauses[:, n])
                rows[column] += [
                    (
                        given[column][key],
                        self._places[key],
                        closeness[row, n],
                        prior[row, n],
                        vectors[row],
                        _marked(batch.texts[row], near.spans[row, n]),
                    )
                    for row, key in enumerate(keys)
                    if key in given[column]
                ]
        self.findings: dict[str, Answered] = {}
        for column in self.columns:
            own, *arrays, marked = zip(*rows[column], strict=True)
            texts, closeness, prior, vectors = map(np.array, arrays)
            self.findings[locator.ids[column]] = Answered(
                own, texts, closeness, prior, vectors, marked
            )

    def apply(self, batch: Batch, index: ClauseIndex) -> Adapted:
        """An answered review follows its answer, and the others lean towards those like them."""
        if not self.columns:
            return Adapted.as_read(batch)
        near = self._locator.locate(batch, index, self.columns)
        texts = np.array(
            [self._places.get(text_key(text), NOWHERE) for text in batch.texts], np.int32
        )
        scores, clarity = batch.scores.copy(), batch.clarity.copy()
        spans, sentences = batch.spans.copy(), batch.sentences.copy()
        refused, prior = np.zeros(scores.shape, dtype=bool), near.prior
        for n, answered in enumerate(self.findings.values()):
            column, was_counted = self.columns[n], near.counted[:, n]
            vectors = self._locator.vectors(index, near.clauses[:, n])
            shifts = _kernel(vectors, answered.vectors) @ self._weights[n]
            is_counted = (prior[:, n] + shifts >= 0) & ~batch.unread
            is_counted &= was_counted | (near.clauses[:, n] != NOWHERE)
            for row in np.flatnonzero(is_counted).tolist():
                is_counted[row] = _marked(batch.texts[row], near.spans[row, n]) not in self._no[n]
            verdicts = np.full(len(self._places) + 1, np.nan)  # the last is for NOWHERE
            verdicts[answered.texts] = answered.yes
            said = verdicts[texts]
            scores[:, column] = self._scores(column, scores[:, column], shifts, is_counted, said)
            spans[:, column], sentences[:, column] = near.spans[:, n, 0], near.spans[:, n, 1]
            # Quotes rank: confirmed by a checker, counted by the model, counted by adaptation.
            clarity[:, column] = np.where(
                was_counted, clarity[:, column] + (said == 1), near.cosines[:, n].clip(min=0) / 2
            )
            refused[:, column] = said == 0
        adapted = batch._replace(scores=scores, spans=spans, sentences=sentences, clarity=clarity)
        return Adapted(adapted, near.closeness, texts, refused)

    def _scores(
        self, column: int, scores: Floats, shifts: Floats, is_counted: Flags, said: Floats
    ) -> Floats:
        """On the model's own scale, and on the right side of its threshold."""
        threshold = self._locator.thresholds[column]
        moved = expit(_log_odds(scores) + shifts / _TEMPERING)
        above, below = min(threshold * 1.001, 1), threshold * 0.999
        moved = np.where(is_counted, moved.clip(min=above), moved.clip(max=below))
        return np.where(np.isnan(said), moved, said)

    @cached_property
    def _weights(self) -> list[Floats]:
        return [
            posterior_mode(_kernel(each.vectors, each.vectors), each.prior, each.yes, 1.0)[0]
            for each in self.findings.values()
        ]

    @cached_property
    def _no(self) -> list[set[str]]:
        """For each finding, the clauses that were refused at least as often as accepted."""
        refused = []
        for each in self.findings.values():
            votes = Counter(zip(each.marked, each.yes.tolist(), strict=True))
            refused.append({c for c in each.marked if votes[c, False] >= votes[c, True]})
        return refused


def posterior_mode(
    covariance: Floats, mean: Floats, yes: Floats | Flags, asked: Floats | float
) -> tuple[Floats, Floats]:
    """Laplace's approximation for binomial counts whose log odds have a Gaussian prior.

    The mode is `mean + covariance @ weights`. It gives the weights, and the likelihood's curvature.
    """
    weights, identity = np.zeros(len(mean)), np.eye(len(mean))
    for _ in range(_NEWTON_STEPS):
        chances = expit(mean + covariance @ weights)
        curvature = asked * chances * (1 - chances)
        gradient = yes - asked * chances - weights
        step = np.linalg.solve(identity + curvature[:, None] * covariance, gradient)
        length = np.abs(covariance @ step).max(initial=0)
        weights += step / max(1, length / _LONGEST_STEP)
        if length < 1e-4:
            break
    return weights, curvature


def _kernel(some: Floats, others: Floats) -> Floats:
    return np.asarray(_VARIANCE * np.exp(_DECAY * (some @ others.T - 1)), dtype=float)


def _log_odds(chances: Floats) -> Floats:
    return np.asarray(logit(chances.astype(float).clip(_LEAST_CHANCE, 1 - 1e-3)))


def _marked(text: str, spans: Integers) -> str:
    return text_key(text[spans[0, 0] : spans[0, 1]])
