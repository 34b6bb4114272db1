"""Reading reviews with a fitted clause model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from core._archive import require, saved
from core.reviews._data.arrays import (
    NOWHERE,
    Floats,
    Integers,
    Sparse,
    from_bytes,
    membership,
    owners,
    to_bytes,
)
from core.reviews._data.clauses import listed_clauses
from core.reviews._data.corpus import Review
from core.reviews._data.phrases import SIGNS, Phrases
from core.reviews._data.properties import Properties
from core.reviews._methods.clauses.model import ClauseModel
from core.reviews._methods.clauses.stances import STANCES, with_listed_sides
from core.reviews._methods.clauses.text import encoding
from core.reviews._methods.clauses.text.cutting import Cutter, cutter
from core.reviews._methods.clauses.text.features import Observed
from core.reviews._methods.clauses.text.terms import Terms
from core.reviews._methods.fitted import Reader, Reading, Scorer
from core.reviews._methods.routing import Routing

_EMBEDDED_A_REVIEW = 200  # clauses. The rest of a huge review is read on its words.
_TOP_WORDS = 10
_SUREST = 0.999


@saved("ClauseModelScorer")
@dataclass(frozen=True, eq=False)
class ClauseScorer(Scorer):
    model: ClauseModel
    subjects: Integers  # of the fitted properties
    stances: Floats  # (stances, fitted properties): 1 where the property holds the stance
    word_merits: Sparse  # (terms, fitted properties)
    property_of: Integers  # each phrase's, as fitted, or NOWHERE
    phrase_vectors: Integers  # in bytes
    embeds: bool

    def reader(self, phrases: Phrases, properties: Properties) -> Reader:
        return _Reader(self, phrases, properties)

    def vectors(self, rows: Integers) -> Floats:
        return from_bytes(self.phrase_vectors[rows])

    def with_phrases(self, added: Phrases) -> "ClauseScorer":
        features = self.model.features
        vectors = to_bytes(features.observe(features.terms.tokens(added.texts)).vectors)
        return replace(
            self,
            property_of=np.r_[self.property_of, np.full(len(added), NOWHERE)],
            phrase_vectors=np.vstack([self.phrase_vectors, vectors]),
        )

    def check(self, phrases: Phrases) -> None:
        properties = len(self.subjects)
        require(len(self.property_of) == len(self.phrase_vectors) == len(phrases), "sizes differ")
        require((self.property_of < properties).all(), "no such property")
        require((self.subjects < self.model.membership.shape[1]).all(), "no such subject")
        require(self.stances.shape == (len(STANCES), properties), "sizes differ")
        require(self.word_merits.shape == (len(self.model.features.terms), properties), "sizes")

    @property
    def uses_embeddings(self) -> bool:
        return self.embeds

    def without_embeddings(self) -> "ClauseScorer":
        return replace(self, embeds=False)

    def clauses(self, reviews: Iterable[Review]) -> Iterator[list[str]]:
        return self._cutter.texts_by_review(reviews)

    @property
    def _cutter(self) -> Cutter:
        return cutter(self.model.features.terms.languages.codes)


def pooled(support: Floats, sizes: Integers) -> Floats:
    """A noisy or of fourth powers, so that many faint clauses do not add up to a clear one."""
    # In single precision many powers would be denormal numbers, which are very slow.
    powers = np.square(np.square(support, dtype=np.float64))
    doubt = membership(owners(sizes), len(sizes)).T @ np.log1p(-_SUREST * powers)
    return np.asarray(np.sqrt(np.sqrt(np.abs(np.expm1(doubt)))), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class _Reader(Reader):
    scorer: ClauseScorer
    phrases: Phrases
    properties: Properties

    def read(self, reviews: Sequence[Review]) -> Reading:
        scorer, model = self.scorer, self.scorer.model
        sizes, spans, texts = scorer._cutter.cut(reviews)
        signs = np.zeros(len(texts), dtype=np.int8)
        is_listed = np.array([bool(listed_clauses(review)) for review in reviews], dtype=bool)
        signs[is_listed.repeat(sizes)] = [
            SIGNS[phrase.polarity] for r in reviews for phrase in listed_clauses(r)
        ]
        about, stances = model.posterior(self._observe(texts, sizes), sizes, signs)
        support = self._routing.route(
            about.take(scorer.subjects, axis=1) * (stances @ scorer.stances),
            lambda: self._edited_words(texts),
            lambda cluster: stances @ self._stances_of(cluster),
        ).clip(max=1)
        return Reading(pooled(support, sizes), sizes, spans, support)

    @property
    def has_encoder(self) -> bool:
        return self._encoding is not None

    def top_words(self) -> list[str]:
        spellings, merits = self.scorer.model.features.terms.spellings, self._word_merits
        best = np.argsort(-merits, axis=0, kind="stable")[:_TOP_WORDS].T
        return [
            ", ".join(spellings[term] for term in terms if merits[term, cluster] > 0)
            for cluster, terms in enumerate(best)
        ]

    def word_shares(self, lowered: Sequence[str]) -> Floats:
        terms = self.scorer.model.features.terms.find(lowered)
        merits = self._word_merits[terms] * (terms != NOWHERE)[:, None]
        return np.asarray(np.sqrt(merits / (merits.max(axis=1, keepdims=True, initial=0) + 1e-12)))

    def _observe(self, texts: list[str], sizes: Integers) -> Observed:
        features = self.scorer.model.features
        observed = features.observe(features.terms.tokens(texts))
        if self._encoding is not None:
            places = np.arange(len(texts)) - (np.cumsum(sizes) - sizes).repeat(sizes)
            rows = np.flatnonzero(places < _EMBEDDED_A_REVIEW)
            first = [texts[row] for row in rows]
            embedded = features.observe(features.terms.tokens(first), self._encoding.vectors(first))
            observed.vectors[rows], observed.cues[rows] = embedded.vectors, embedded.cues
        return observed

    @cached_property
    def _encoding(self) -> encoding.Encoding | None:
        part = self.scorer.model.features.encoder
        if part is None or not self.scorer.embeds:
            return None
        return encoding.find_encoding(encoding.BY_NAME[part.name].clauses)[0]

    @cached_property
    def _routing(self) -> Routing:
        return Routing(
            self.scorer.property_of,
            self.properties.cluster_of,
            self.phrases.counts,
            lambda: self._edited_words(self.phrases.texts),
        )

    @cached_property
    def _word_merits(self) -> Floats:
        """(terms, clusters), as the edits have shared them out."""
        merits, terms = self.scorer.word_merits.toarray(), self.scorer.model.features.terms
        return self._routing.route(
            merits, lambda: self._edited_words(terms.spellings), lambda _: merits.max(axis=1)
        )

    def _edited_words(self, texts: Sequence[str]) -> Sparse:
        terms, weights = self._terms_with_phrases
        return sparse.csr_array(terms.tokens(texts).present() * weights)

    @cached_property
    def _terms_with_phrases(self) -> tuple[Terms, Floats]:
        """An annotator's phrase may have words that the fit never saw, or none that tell much."""
        features = self.scorer.model.features
        languages = features.terms.languages
        said = chain.from_iterable(languages.words(self.phrases.texts))
        terms = Terms.of(languages, [*features.terms.spellings, *dict.fromkeys(said)])
        weights = np.full(len(terms), features.weights.max(), dtype=np.float32)
        known = terms.find(features.terms.spellings)
        weights[known] = features.weights + features.weights.max() / 50
        return terms, weights

    def _stances_of(self, cluster: int) -> Floats:
        sign = self.phrases.signs[self.properties.members(cluster)[:1]]
        return np.asarray(with_listed_sides(np.ones((1, len(STANCES)), np.float32), sign)[0])
