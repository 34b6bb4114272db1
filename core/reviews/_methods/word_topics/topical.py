"""The thesis's prediction: a property's score is the share of the review's words in its topic."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from core._archive import saved
from core.reviews._data.arrays import Floats, Integers, Sparse, dense, membership
from core.reviews._methods.word_topics.clauses import Clauses
from core.reviews._methods.word_topics.vocabulary import Vocabulary
from core.reviews._sampler import Topics


@saved("TopicScorer")
@dataclass(frozen=True, eq=False)
class TopicScorer:
    topics: Topics

    def support(self, clauses: Clauses) -> Floats:
        """(clauses, topics): what each clause adds to its review's scores."""
        one_side = np.zeros(len(self.topics.prior), dtype=np.int8)
        return topic_tokens(self.topics, clauses, one_side) / self._lengths(clauses)[:, None]

    def worth(self, clauses: Clauses, tone: int) -> Floats:
        return np.asarray(_topical(self.topics, clauses).sum(axis=1) / self._lengths(clauses))

    def pool(self, clauses: Clauses, support: Floats) -> Floats:
        return np.asarray(np.minimum(clauses.totals(support), 1))

    def check(self, vocabulary: Vocabulary) -> None:
        """It has no tables but the topics."""

    def _lengths(self, clauses: Clauses) -> Floats:
        lengths = clauses.totals(_topical(self.topics, clauses).sum(axis=1))
        return np.asarray(np.maximum(lengths, 1)[clauses.reviews])


def topic_tokens(topics: Topics, clauses: Clauses, sides: Integers) -> Floats:
    """(clauses, topics): the tokens expected in each topic, given the mixture of the review.

    The topics of each side share out a token among themselves and the background.
    """
    counts = _topical(topics, clauses).tocoo()
    by_review = clauses.totals(counts.tocsr())
    mixtures = np.broadcast_to(topics.prior, (by_review.shape[0], len(topics.prior)))
    if not topics.shared:
        mixtures = mixtures + topics.infer(by_review) * by_review.sum(axis=1)[:, None]
    mixtures = (mixtures / mixtures.sum(axis=1, keepdims=True)).astype(np.float32)
    by_word = np.ascontiguousarray(topics.words.T * (1 - topics.background.sum()), np.float32)
    joint = mixtures[clauses.reviews[counts.row]] * by_word[counts.col]
    same_side = dense(membership(sides + 1, 3))
    totals = joint @ same_side + topics.background[counts.col, None]
    joint /= totals[:, sides + 1]
    entries = (counts.data, (counts.row, np.arange(counts.nnz)))
    return np.asarray(sparse.csr_array(entries, (counts.shape[0], counts.nnz)) @ joint)


def _topical(topics: Topics, clauses: Clauses) -> Sparse:
    return clauses.counts[:, : topics.words.shape[1]]
