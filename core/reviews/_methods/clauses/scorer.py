"""Reading reviews with the fitted findings, as annotators have since edited them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np
from scipy.special import expit

from core._archive import require, saved
from core.reviews._data.arrays import (
    NOWHERE,
    Flags,
    Floats,
    Integers,
    dense,
    membership,
    owners,
    unit_rows,
)
from core.reviews._data.clauses import cutter, listed_clauses, text_of, wordings
from core.reviews._data.corpus import Review
from core.reviews._data.phrases import SIGNS, Phrases
from core.reviews._data.properties import Properties
from core.reviews._methods.clauses.matcher import (
    BASES,
    DIMENSIONS,
    GENERAL_BLAME,
    GENERAL_PRAISE,
    OUTPUTS,
    Encoded,
    Encodings,
    find_matcher,
)
from core.reviews._methods.clauses.mixture import (
    FIRST_FINDING,
    UNEXPLAINED,
    Findings,
    Posterior,
    cues_of,
)
from core.reviews._methods.clauses.projection import Projected, Projection
from core.reviews._methods.clauses.quick import QuickMatcher
from core.reviews._methods.fitted import Reader, Reading, Scorer
from core.reviews._methods.routing import Routing
from core.text.languages import LANGUAGES, foreign
from core.text.tokens import whole_words

_ENCODED_A_REVIEW = 200  # clauses. The rest of a huge review is read on its words.
_TOP_WORDS, _TYPICAL_PHRASES = 10, 30
_SUREST = 0.9999
_WEIGHT_OF_WORDING = 0.1  # in the choice of quotes, beside a cosine


@saved("ClauseEncoding")
@dataclass(frozen=True, eq=False)
class Encoding:
    """How a fit turned clauses into vectors, and so how its model must."""

    languages: tuple[str, ...]  # the main one first
    is_named: bool  # the user named the language, so no review is taken for foreign
    side: int  # 1 or -1 if every text is known to be praise or blame, and else 0
    is_signed: bool  # or else findings have no side, and all are on that of praise
    encoder: str | None
    known: Encodings
    quick: QuickMatcher
    projection: Projection

    def __post_init__(self) -> None:
        require(self.languages and set(self.languages) <= LANGUAGES.keys(), "no such language")
        require(self.encoder is None or self.encoder in BASES, "no such encoder")

    def matcher(self, threads: int | None = None) -> Projected:
        found = self.encoder and find_matcher(self.encoder, self.known, threads=threads)[0]
        return Projected(found or self.quick, self.projection)

    def cues(self, encoded: Encoded, signs: Integers) -> Floats:
        if not self.is_signed:
            return np.tile(np.eye(FIRST_FINDING, dtype=np.float32)[UNEXPLAINED], (len(signs), 1))
        return cues_of(encoded.kinds, signs, self.side)


@saved("FindingScorer")
@dataclass(frozen=True, eq=False)
class FindingScorer(Scorer):
    encoding: Encoding
    findings: Findings
    # The fitted property of each finding, and last of general praise and blame, or NOWHERE
    columns: Integers
    statements: Floats  # for each fitted property, the vector of a clause that plainly says it
    property_of: Integers  # each phrase's, as fitted, or NOWHERE
    texts: Sequence[str]  # the phrases'
    # How many reviews said each finding, and of how many: what an update compares with
    counts: Integers = field(default_factory=lambda: np.zeros(0, dtype=int))
    counted: int = 0

    def reader(self, phrases: Phrases, properties: Properties) -> Reader:
        return FindingReader(self, phrases, properties)

    def vectors(self, rows: Integers) -> Floats:
        return self.encoding.matcher().encode(wordings(self.texts[row] for row in rows)).vectors

    def with_phrases(self, added: Phrases) -> "FindingScorer":
        property_of = np.r_[self.property_of, np.full(len(added), NOWHERE)]
        return replace(self, property_of=property_of, texts=[*self.texts, *added.texts])

    def check(self, phrases: Phrases) -> None:
        require(len(self.property_of) == len(self.texts) == len(phrases), "sizes differ")
        require(len(self.columns) == len(self.findings.sides) + 2, "sizes differ")
        require(len(self.counts) == len(self.findings.sides) * bool(self.counted), "sizes differ")
        require(self.statements.shape == (self.columns.max() + 1, DIMENSIONS), "sizes differ")
        require(self.property_of.max() < len(self.statements), "no such property")

    @property
    def uses_embeddings(self) -> bool:
        return self.encoding.encoder is not None

    def without_embeddings(self) -> "FindingScorer":
        return replace(self, encoding=replace(self.encoding, encoder=None))

    def clauses(self, reviews: Iterable[Review]) -> Iterator[list[str]]:
        return cutter(self.encoding.languages).texts_by_review(reviews)


def support_of(posterior: Posterior, columns: Integers, *, exclusive: bool) -> Floats:
    """(clauses, properties), where `columns` are those of a `FindingScorer`.

    If `exclusive`, a clause has at most one property, and so its chances sum to 1 or less.
    """
    members = dense(membership(columns, columns.max() + 1))
    support = posterior.findings @ members[:-2] if exclusive else posterior.stated(members[:-2])
    return np.asarray(support + posterior.places[:, [GENERAL_PRAISE, GENERAL_BLAME]] @ members[-2:])


def pooled(support: Floats, sizes: Integers) -> Floats:
    """(reviews, properties): the chance that any of the review's clauses says it."""
    logs = -_SUREST * support
    large = np.flatnonzero(logs < -1e-4)  # for the many others, log(1 + x) is x
    logs.put(large, np.log1p(logs.take(large)))
    doubt = membership(owners(sizes), len(sizes)).T @ logs
    return np.asarray(np.abs(np.expm1(doubt)), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class FindingReader(Reader):
    scorer: FindingScorer
    phrases: Phrases
    properties: Properties

    def read(self, reviews: Sequence[Review]) -> Reading:
        scorer, encoding = self.scorer, self.scorer.encoding
        sizes, spans, texts, sentences = cutter(encoding.languages).cut(reviews)
        listed, signs = list(map(listed_clauses, reviews)), np.zeros(len(texts), dtype=np.int8)
        is_listed = np.array(list(map(bool, listed)), dtype=bool).repeat(sizes)
        signs[is_listed] = [SIGNS[phrase.polarity] for own in listed for phrase in own]
        unread = self._unread(reviews)
        encoded = self._encode(texts, sizes, unread)
        posterior = scorer.findings.posterior(encoded.vectors, encoding.cues(encoded, signs), sizes)
        support = self._support(texts, posterior)
        if np.array_equal(scorer.property_of, self.properties.cluster_of):  # nothing was edited
            support = support[:, : len(self.properties.ids)]
        else:
            support = self._routing.route(
                support,
                lambda: encoded.vectors,
                lambda cluster: 1 - posterior.places[:, self._other_side(cluster)],
            )
        support = support.clip(0, 1)
        support[unread.repeat(sizes)] = 0
        clarity = posterior.vectors @ self._statements.T
        clarity += _WEIGHT_OF_WORDING * expit(encoded.wording)[:, None]
        clarity.clip(0, np.inf, out=clarity)
        clarity *= support
        return Reading(
            self._pooled(support, sizes), sizes, spans, support, sentences, clarity, unread
        )

    @property
    def has_encoder(self) -> bool:
        return self._matcher.matcher is not self.scorer.encoding.quick

    def top_words(self) -> list[str]:
        language = LANGUAGES[self.scorer.encoding.languages[0]]
        uses = [Counter[str]() for _ in self.properties.ids]
        for cluster, own in enumerate(uses):
            for row in self.properties.members(cluster)[:_TYPICAL_PHRASES]:
                said = dict.fromkeys(w.text.lower() for w in whole_words(self.phrases.texts[row]))
                count = int(self.phrases.counts[row])
                own.update({word: count for word in said if word not in language.stop_words})
        totals = Counter[str]()
        for own in uses:
            totals.update(own)
        return [
            ", ".join(sorted(own, key=lambda word: -(own[word] ** 3) / totals[word])[:_TOP_WORDS])
            for own in uses
        ]

    def word_shares(self, lowered: Sequence[str]) -> Floats:
        likeness = self._matcher.encode(lowered).vectors @ self._statements.T
        return np.asarray((likeness / likeness.max(axis=0, initial=1e-9)).clip(min=0) ** 2)

    def _support(self, texts: Sequence[str], posterior: Posterior) -> Floats:
        return support_of(posterior, self.scorer.columns, exclusive=False)

    def _pooled(self, support: Floats, sizes: Integers) -> Floats:
        return pooled(support, sizes)

    def _encode(self, texts: list[str], sizes: Integers, unread: Flags) -> Encoded:
        """Foreign reviews get zeros, and the rest of a huge one is read on its words."""
        places = np.arange(len(texts)) - (np.cumsum(sizes) - sizes).repeat(sizes)
        is_read, is_late = ~unread.repeat(sizes), self.has_encoder & (places >= _ENCODED_A_REVIEW)
        if (is_read & ~is_late).all():
            return self._matcher.encode(texts)
        outputs = np.zeros((len(texts), OUTPUTS), np.float32)
        quick = self.scorer.without_embeddings().encoding.matcher()
        for matcher, rows in ((self._matcher, is_read & ~is_late), (quick, is_read & is_late)):
            if rows.any():
                outputs[rows] = np.hstack(matcher.encode(list(compress(texts, rows))))
        return Encoded(outputs[:, :DIMENSIONS], outputs[:, DIMENSIONS:])

    def _unread(self, reviews: Sequence[Review]) -> Flags:
        encoding = self.scorer.encoding
        if encoding.is_named or (self.has_encoder and encoding.encoder == "multilingual"):
            return np.zeros(len(reviews), dtype=bool)
        # A listed phrase that is read by itself is too short to tell.
        texts = ["" if listed_clauses(review) else text_of(review) for review in reviews]
        return foreign(texts, encoding.languages)

    def _other_side(self, cluster: int) -> int:
        return UNEXPLAINED + int(self.phrases.signs[self.properties.members(cluster)[0]] >= 0)

    def _vectors(self, rows: Integers) -> Floats:
        return self._matcher.encode(wordings(self.phrases.texts[row] for row in rows)).vectors

    @cached_property
    def _matcher(self) -> Projected:
        return self.scorer.encoding.matcher()

    @cached_property
    def _routing(self) -> Routing:
        return Routing(
            self.scorer.property_of,
            self.properties.cluster_of,
            self.phrases.counts,
            self._vectors,
            head_start=0.02,
            nearly_the_phrase=0.85,
        )

    @cached_property
    def _statements(self) -> Floats:
        """For each cluster, that of the property which it mostly is, or else its phrases' mean."""
        fitted, present = self.scorer.statements, self.properties.cluster_of
        sources = membership(self.scorer.property_of, len(fitted)) * self.phrases.counts[:, None]
        moved = dense(membership(present, len(self.properties.ids)).T @ sources)
        mostly = moved * (moved > sources.sum(axis=0) / 2)
        statements = fitted[mostly.argmax(axis=1)]
        for cluster in np.flatnonzero(~mostly.any(axis=1)).tolist():
            rows = self.properties.members(cluster)[:_TYPICAL_PHRASES]
            statements[cluster] = self._vectors(rows).sum(axis=0)
        return np.asarray(unit_rows(statements))
