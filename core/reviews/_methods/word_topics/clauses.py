"""Reviews as clauses laid end to end, which is how every method reads unseen text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import Any

import numpy as np

from core.reviews._data.arrays import Floats, Integers, Sparse, membership, owners
from core.reviews._data.clauses import clause_spans
from core.reviews._data.corpus import Review
from core.reviews._data.phrases import SIGNS
from core.reviews._methods.word_topics.vocabulary import Tokens, Vocabulary
from core.text.lang.en.opinion_words import without_emphatic_denial
from core.text.tokens import words

_BETWEEN_PHRASES = "; "


def text_of(review: Review) -> str:
    """The body, or the listed phrases of a review that has none."""
    if review.text.strip():
        return review.text
    return _BETWEEN_PHRASES.join(phrase.text for phrase in review.keyphrases)


@dataclass(frozen=True, eq=False)
class Clauses:
    texts: Sequence[str]  # of the reviews
    sizes: Integers  # the clauses in each review
    spans: Integers  # (clauses, 2), into the review's text
    signs: Integers  # 1 for a listed pro, -1 for a listed con, and 0 for any other clause
    tokens: Tokens

    @classmethod
    def of(cls, reviews: Sequence[Review], vocabulary: Vocabulary) -> "Clauses":
        texts = list(map(text_of, reviews))
        found = list(map(_spans, reviews))
        wordings = [
            text[start:end]
            for text, spans in zip(texts, found, strict=True)
            for start, end in spans
        ]
        spans = np.fromiter(chain.from_iterable(chain.from_iterable(found)), np.int32)
        sizes = np.array(list(map(len, found)), dtype=np.intp)
        signs = np.zeros(len(wordings), dtype=np.int8)
        is_listed = np.array([not review.text.strip() for review in reviews], dtype=bool)
        signs[is_listed.repeat(sizes)] = [
            SIGNS[phrase.polarity]
            for review in compress(reviews, is_listed)
            for phrase in review.keyphrases
        ]
        tokens = vocabulary.tokens([words(without_emphatic_denial(text)) for text in wordings])
        return cls(texts, sizes, spans.reshape(-1, 2), signs, tokens)

    @cached_property
    def reviews(self) -> Integers:
        """The review that each clause is in."""
        return owners(self.sizes)

    @cached_property
    def counts(self) -> Sparse:
        """(clauses, terms)."""
        return self.tokens.counts()

    def totals(self, values: Any) -> Any:
        """The sum of each review's rows of a dense or sparse matrix."""
        return membership(self.reviews, len(self.texts)).T.tocsr() @ values

    def best_spans(self, support: Floats) -> Integers:
        """(reviews, properties, 2): the clause with most support, or (0, 0) if none has any."""
        spans = np.zeros((len(self.texts), support.shape[1], 2), dtype=np.int32)
        columns, ends = np.arange(support.shape[1]), np.cumsum(self.sizes).tolist()
        for review, (size, end) in enumerate(zip(self.sizes.tolist(), ends, strict=True)):
            if size:
                best = end - size + support[end - size : end].argmax(axis=0)
                spans[review] = self.spans[best] * (support[best, columns] > 0)[:, None]
        return spans


def _spans(review: Review) -> list[tuple[int, int]]:
    if review.text.strip():
        return clause_spans(review.text)
    spans, start = [], 0
    for phrase in review.keyphrases:
        spans.append((start, start + len(phrase.text)))
        start += len(phrase.text) + len(_BETWEEN_PHRASES)
    return spans
