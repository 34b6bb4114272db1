"""Prediction: what each clause is about, and whether it approves."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from core._archive import require, saved
from core.reviews._data.arrays import Floats, Integers, Sparse, unit_rows
from core.reviews._methods.phrases.polarity import Polarity
from core.reviews._methods.word_topics.clauses import Clauses
from core.reviews._methods.word_topics.topical import topic_tokens
from core.reviews._methods.word_topics.vocabulary import Vocabulary
from core.reviews._sampler import Topics

_TOKEN_WORTH = 2.0
_MEANING_SLOPE, _MEANING_OFFSET = 12.0, 3.5
_CAUTION = 1.15  # divides the polarity's log odds
_NEUTRAL_MARGIN = 0.6
_PLAIN_MENTION = 0.8  # the agreement of any clause with a property that has no polarity
_EFFECT_WEIGHT, _EFFECT_RANGE = 1.0, (-1.0, 1.5)
_SUREST = 0.999


@saved("ClauseScorer", word_effects="habits")
@dataclass(frozen=True, eq=False)
class ClauseScorer:
    """All its tables are by term, so that predicting needs no embedding model."""

    topics: Topics
    tones: Integers  # of the topics
    polarity: Polarity
    specificity: Floats  # of the terms
    meanings: Floats  # (terms, topics): the cosine of a word with a cluster's phrases
    word_effects: Floats  # (topical terms, topics): on how often a review lists a cluster

    def __post_init__(self) -> None:
        topics, topical = self.topics.words.shape
        require(self.tones.shape == (topics,) and (abs(self.tones) <= 1).all(), "no such tone")
        require(self.word_effects.shape == (topical, topics), "the effects are of other words")
        require(self.meanings.shape[1] == topics, "the meanings are of other topics")
        tables = (self.specificity, self.meanings, self.word_effects, self.polarity.weights)
        require(all(np.isfinite(table).all() for table in tables), "not a number")

    def check(self, vocabulary: Vocabulary) -> None:
        by_term = (self.specificity, self.polarity.negations)
        require(all(len(part) == len(vocabulary) for part in by_term), "sizes differ")

    def support(self, clauses: Clauses) -> Floats:
        """The clause is about the property, and leans its way. The rest of the review sways it."""
        support = about(self.topics, self.tones, clauses)
        terms = unit_rows(clauses.counts.sign() * self.specificity)[:, : len(self.meanings)]
        support *= expit(_MEANING_SLOPE * (terms @ self.meanings) - _MEANING_OFFSET)
        support = np.sqrt(support)
        word_effects = (
            review_terms(clauses, self.specificity[: len(self.word_effects)]) @ self.word_effects
        )
        sway = np.exp(_EFFECT_WEIGHT * word_effects.clip(*_EFFECT_RANGE))[clauses.reviews]
        support *= sway / (1 + support * (sway - 1))
        return np.asarray(support * self._agreement(clauses)[:, self.tones])

    def worth(self, clauses: Clauses, tone: int) -> Floats:
        return self._agreement(clauses)[:, tone]

    def pool(self, clauses: Clauses, support: Floats) -> Floats:
        """A noisy or of the squares, so that many faint clauses do not add up to a clear one."""
        doubt = clauses.totals(np.log1p(-(np.minimum(support, _SUREST) ** 2)))
        return np.asarray(np.sqrt(np.abs(np.expm1(doubt))))

    def _agreement(self, clauses: Clauses) -> Floats:
        """How far each clause agrees with the tones 0, 1 and -1, in that order."""
        leaning = self.polarity.log_odds(clauses.tokens) / _CAUTION
        leaning += (clauses.totals(np.tanh(leaning / 2)) / (clauses.sizes + 1))[clauses.reviews]
        sides = expit(np.column_stack([leaning, -leaning]) - _NEUTRAL_MARGIN)
        listed = clauses.signs != 0
        sides[listed] = clauses.signs[listed, None] == [1, -1]
        return np.column_stack([np.full(len(sides), _PLAIN_MENTION), sides]).astype(np.float32)


def about(topics: Topics, tones: Integers, clauses: Clauses) -> Floats:
    """(clauses, topics). A pro does not compete with a con: "battery" belongs to both in full."""
    return np.asarray(-np.expm1(-_TOKEN_WORTH * topic_tokens(topics, clauses, tones)))


def review_terms(clauses: Clauses, weights: Floats) -> Sparse:
    """(reviews, the first terms), with rows of length 1."""
    return unit_rows(clauses.totals(clauses.counts[:, : len(weights)]).sign() * weights)
