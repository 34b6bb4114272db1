"""Finding the properties of unseen reviews, with annotators' edits applied.

The thesis's score for a property is the share of a review's words that are in its topic.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from core._archive import require, saved
from core._progress import Progress
from core.reviews._data.arrays import NOWHERE, Floats, Integers, Sparse, membership, owners
from core.reviews._data.clauses import cutter
from core.reviews._data.corpus import Corpus, Keyphrase, Review
from core.reviews._data.phrases import Phrases
from core.reviews._data.properties import Properties
from core.reviews._methods.fitted import Reader, Reading, Scorer
from core.reviews._methods.routing import Routing
from core.reviews._methods.thesis.mining import with_phrases
from core.reviews._methods.thesis.model import Topics
from core.reviews._methods.thesis.naming import Names
from core.reviews._methods.thesis.preparation import Vocabulary
from core.text.english import (
    BLAME,
    FILLERS,
    NEGATIONS,
    PRAISE,
    without_emphatic_denial,
)

_TOP_WORDS = 10


@dataclass(frozen=True, eq=False)
class _ClauseCounts:
    """Some reviews' clauses, laid end to end, and the terms in each."""

    sizes: Integers  # the clauses in each review
    spans: Integers  # (clauses, 2), into the review's text
    counts: Sparse  # (clauses, terms)
    topical: Sparse  # its columns that the topics are made of

    @classmethod
    def of(cls, reviews: Sequence[Review], vocabulary: Vocabulary) -> "_ClauseCounts":
        sizes, spans, wordings, _ = cutter(("en",)).cut(reviews)
        counts = vocabulary.counts(list(map(without_emphatic_denial, wordings)))
        return cls(sizes, spans, counts, counts[:, : vocabulary.topical])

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


@saved("WordTopicScorer")
@dataclass(frozen=True, eq=False)
class WordTopicScorer(Scorer):
    topics: Topics
    vocabulary: Vocabulary
    subjects: Sequence[str]
    phrase_vectors: Sparse
    topic_of: Integers  # for each phrase

    def reader(self, phrases: Phrases, properties: Properties) -> Reader:
        return _WordTopicReader(self, phrases, properties)

    def vectors(self, rows: Integers) -> Floats | Sparse:
        return self.phrase_vectors[rows]

    def with_phrases(self, added: Phrases) -> Scorer:
        """An added phrase is like no other."""
        known = self.phrase_vectors
        blank = sparse.csr_array((len(added), known.shape[1]), dtype=known.dtype)
        topic_of = np.r_[self.topic_of, np.full(len(added), NOWHERE)]
        return replace(self, phrase_vectors=sparse.vstack([known, blank], "csr"), topic_of=topic_of)

    def check(self, phrases: Phrases) -> None:
        topics, words = self.topics.words.shape
        require(
            self.topic_of.shape == self.phrase_vectors.shape[:1] == (len(phrases),), "sizes differ"
        )
        require(NOWHERE <= self.topic_of.min() <= self.topic_of.max() < topics, "no such topic")
        require(words == self.vocabulary.topical, "the topics are of other words")

    def find_phrases(
        self, corpus: Corpus, phrases: Phrases, progress: Progress
    ) -> list[tuple[Keyphrase, ...]]:
        return [review.keyphrases for review in with_phrases(corpus, progress=progress)]


@dataclass(frozen=True, eq=False)
class _WordTopicReader(Reader):
    scorer: WordTopicScorer
    phrases: Phrases
    properties: Properties

    def read(self, reviews: Sequence[Review]) -> Reading:
        clauses = _ClauseCounts.of(reviews, self.scorer.vocabulary)
        support = self._routing.route(
            clauses.support(self.scorer.topics),
            lambda: self._weighted(clauses.counts),
            lambda _: clauses.shares(),
        )
        return Reading(
            np.minimum(clauses.totals(support), 1), clauses.sizes, clauses.spans, support
        )

    def top_words(self) -> list[str]:
        vocabulary, weights = self.scorer.vocabulary, self._word_weights
        shares = weights / (weights.sum(axis=1, keepdims=True) + 1e-12)
        empty = vocabulary.among(PRAISE | BLAME | NEGATIONS | FILLERS)[: len(weights)]
        relevance = weights * shares**0.5 * ~empty[:, None]
        best = np.argsort(-relevance, axis=0, kind="stable")[:_TOP_WORDS].T
        return [
            ", ".join(vocabulary.spellings[term] for term in terms if relevance[term, cluster] > 0)
            for cluster, terms in enumerate(best)
        ]

    def aspects(self) -> list[str]:
        names = Names(
            self.phrases,
            self.scorer.phrase_vectors,
            self.properties.cluster_of,
            self.scorer.subjects,
        )
        return names.aspects(self.properties.labels)

    def word_shares(self, lowered: Sequence[str]) -> Floats:
        vocabulary = self.scorer.vocabulary
        terms = vocabulary.of_words([[word] for word in lowered])[:, : vocabulary.topical]
        likely = terms @ self._word_weights
        return np.asarray(np.sqrt(likely / (likely.max(axis=1, keepdims=True) + 1e-12)))

    @cached_property
    def _word_weights(self) -> Floats:
        """(topical terms, clusters): θ, as the edits have shared it out."""
        vocabulary, words = self.scorer.vocabulary, self.scorer.topics.words.T
        alone = sparse.eye_array(len(words), len(vocabulary), dtype=np.float32, format="csr")
        return self._routing.route(
            words, lambda: self._weighted(alone), lambda _: words.max(axis=1)
        )

    @cached_property
    def _routing(self) -> Routing:
        scorer, texts = self.scorer, self.phrases.texts
        return Routing(
            scorer.topic_of,
            self.properties.cluster_of,
            self.phrases.counts,
            lambda rows: self._weighted(scorer.vocabulary.counts([texts[row] for row in rows])),
            head_start=0.2,
            nearly_the_phrase=0.7,
        )

    def _weighted(self, terms: Sparse) -> Sparse:
        return terms.sign() * self.scorer.vocabulary.specificity
