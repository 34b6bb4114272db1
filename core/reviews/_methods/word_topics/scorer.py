"""Reading reviews by the topics of their words, with annotators' edits carried in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from core._archive import require, saved
from core._progress import Progress
from core.reviews._data.arrays import NOWHERE, Floats, Integers, Sparse
from core.reviews._data.corpus import Corpus, Keyphrase, Review
from core.reviews._data.phrases import Phrases
from core.reviews._data.properties import Properties
from core.reviews._methods.fitted import Reader, Reading, Scorer
from core.reviews._methods.routing import Routing
from core.reviews._methods.word_topics.clauses import Clauses
from core.reviews._methods.word_topics.naming import Names
from core.reviews._methods.word_topics.vocabulary import Vocabulary
from core.reviews._mining import with_phrases
from core.reviews._sampler import Topics
from core.text.lang.en.opinion_words import BLAME, FILLERS, NEGATIONS, PRAISE

_TOP_WORDS = 10


@saved("WordTopicScorer")
@dataclass(frozen=True, eq=False)
class WordTopicScorer(Scorer):
    topics: Topics
    vocabulary: Vocabulary
    subjects: Sequence[str]
    phrase_vectors: Sparse
    topic_of: Integers  # for each phrase

    def reader(self, phrases: Phrases, properties: Properties) -> Reader:
        return _Reader(self, phrases, properties)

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
class _Reader(Reader):
    scorer: WordTopicScorer
    phrases: Phrases
    properties: Properties

    def read(self, reviews: Sequence[Review]) -> Reading:
        clauses = Clauses.of(reviews, self.scorer.vocabulary)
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
        merits = weights * shares**0.5 * ~empty[:, None]
        best = np.argsort(-merits, axis=0, kind="stable")[:_TOP_WORDS].T
        return [
            ", ".join(vocabulary.spellings[term] for term in terms if merits[term, cluster] > 0)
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
