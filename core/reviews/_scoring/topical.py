"""The thesis's prediction: a property's score is the share of the review's words in its topic."""

from dataclasses import dataclass

import numpy as np

from core.reviews._arrays import Floats, Sparse
from core.reviews._sampler import Topics
from core.reviews._scoring.clauses import Clauses


@dataclass(frozen=True, eq=False)
class TopicScorer:
    topics: Topics

    def support(self, clauses: Clauses, vectors: Floats | None) -> Floats:
        return topic_tokens(self.topics, clauses) * self._share_of_a_token(clauses)[:, None]

    def worth(self, clauses: Clauses, tone: int) -> Floats:
        return np.asarray(self._share_of_a_token(clauses) * _topical(self.topics, clauses).sum(1))

    def pool(self, clauses: Clauses, support: Floats) -> Floats:
        return np.minimum(clauses.totals(support), 1)

    def _share_of_a_token(self, clauses: Clauses) -> Floats:
        lengths = clauses.totals(_topical(self.topics, clauses).sum(axis=1))
        return np.asarray(1 / np.maximum(lengths, 1)[clauses.reviews])


def _topical(topics: Topics, clauses: Clauses) -> Sparse:
    return clauses.counts[:, : topics.words.shape[1]]


def topic_tokens(topics: Topics, clauses: Clauses) -> Floats:
    """(clauses, topics): the tokens expected in each topic, given the mixture of the review."""
    counts = _topical(topics, clauses)
    by_review = clauses.totals(counts)
    mixtures = np.broadcast_to(topics.prior, (by_review.shape[0], len(topics.prior)))
    if not topics.shared:
        mixtures = mixtures + topics.infer(by_review) * by_review.sum(axis=1)[:, None]
    mixtures = (mixtures / mixtures.sum(axis=1, keepdims=True)).astype(np.float32)[clauses.reviews]
    by_word = np.ascontiguousarray(topics.words.T * (1 - topics.background.sum()), np.float32)
    weights = counts.tocoo(copy=True)
    weights.data /= topics.background[weights.col] + np.einsum(
        "nk,nk->n", mixtures[weights.row], by_word[weights.col]
    )
    return np.asarray((weights.tocsr() @ by_word) * mixtures)
