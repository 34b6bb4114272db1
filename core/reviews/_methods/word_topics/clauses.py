"""Reviews as clauses laid end to end, with the terms of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import Any

import numpy as np

from core.reviews._data.arrays import Integers, Sparse, membership, owners
from core.reviews._data.clauses import listed_clauses, review_spans, text_of
from core.reviews._data.corpus import Review
from core.reviews._data.phrases import SIGNS
from core.reviews._methods.word_topics.vocabulary import Tokens, Vocabulary
from core.text.lang.en.opinion_words import without_emphatic_denial
from core.text.tokens import words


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
        found = list(map(review_spans, reviews))
        wordings = [
            text[start:end]
            for text, spans in zip(texts, found, strict=True)
            for start, end in spans
        ]
        spans = np.fromiter(chain.from_iterable(chain.from_iterable(found)), np.int32)
        sizes = np.array(list(map(len, found)), dtype=np.intp)
        signs = np.zeros(len(wordings), dtype=np.int8)
        is_listed = np.array([bool(listed_clauses(review)) for review in reviews], dtype=bool)
        signs[is_listed.repeat(sizes)] = [
            SIGNS[phrase.polarity]
            for review in compress(reviews, is_listed)
            for phrase in listed_clauses(review)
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
