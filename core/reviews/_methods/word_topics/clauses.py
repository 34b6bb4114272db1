"""Reviews as clauses laid end to end, and the topics of their words.

The thesis's score for a property is the share of a review's words that are in its topic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from core.reviews._data.arrays import Floats, Integers, Sparse, membership, owners
from core.reviews._data.clauses import review_spans, text_of
from core.reviews._data.corpus import Review
from core.reviews._methods.word_topics.vocabulary import Vocabulary
from core.reviews._sampler import Topics
from core.text.lang.en.opinion_words import without_emphatic_denial


@dataclass(frozen=True, eq=False)
class Clauses:
    sizes: Integers  # the clauses in each review
    spans: Integers  # (clauses, 2), into the review's text
    counts: Sparse  # (clauses, terms)
    topical: Sparse  # its columns that the topics are made of

    @classmethod
    def of(cls, reviews: Sequence[Review], vocabulary: Vocabulary) -> "Clauses":
        texts = list(map(text_of, reviews))
        found = list(map(review_spans, reviews))
        wordings = [
            text[start:end]
            for text, spans in zip(texts, found, strict=True)
            for start, end in spans
        ]
        spans = np.fromiter(chain.from_iterable(chain.from_iterable(found)), np.int32)
        sizes = np.array(list(map(len, found)), dtype=np.intp)
        counts = vocabulary.counts(list(map(without_emphatic_denial, wordings)))
        return cls(sizes, spans.reshape(-1, 2), counts, counts[:, : vocabulary.topical])

    @cached_property
    def reviews(self) -> Integers:
        """The review that each clause is in."""
        return owners(self.sizes)

    def totals(self, values: Any) -> Any:
        """The sum of each review's rows of a dense or sparse matrix."""
        return membership(self.reviews, len(self.sizes)).T.tocsr() @ values

    def support(self, topics: Topics) -> Floats:
        """(clauses, topics): what each clause adds to its review's scores."""
        counts, by_review = self.topical.tocoo(), self.totals(self.topical)
        mixtures = np.broadcast_to(topics.prior, (len(self.sizes), len(topics.prior)))
        if not topics.shared:
            mixtures = mixtures + topics.infer(by_review) * by_review.sum(axis=1)[:, None]
        mixtures = (mixtures / mixtures.sum(axis=1, keepdims=True)).astype(np.float32)
        joint = mixtures[self.reviews[counts.row]] * topics.by_word[counts.col]
        joint /= joint.cumsum(axis=1)[:, -1:]  # which adds in one order on any machine
        entries = (counts.data, (counts.row, np.arange(counts.nnz)))
        tokens = sparse.csr_array(entries, (counts.shape[0], counts.nnz)) @ joint
        return np.asarray(tokens / self._review_lengths[:, None])

    def shares(self) -> Floats:
        """Each clause's share of its review's topical words."""
        return np.asarray(self.topical.sum(axis=1) / self._review_lengths)

    @cached_property
    def _review_lengths(self) -> Floats:
        return np.asarray(np.maximum(self.totals(self.topical.sum(axis=1)), 1)[self.reviews])
