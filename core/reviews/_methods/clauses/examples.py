"""Properties that are known only by their phrases, as those of earlier releases' models are.

Each phrase stands in for a finding, and the same mixture then reads reviews. A clause of the right
tone also has the property that one of its words names.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core._archive import require, saved
from core.reviews._data.arrays import (
    NOWHERE,
    Floats,
    Integers,
    Sparse,
    count_rows,
    dense,
    membership,
    unit_rows,
)
from core.reviews._data.clauses import cutter, wordings
from core.reviews._data.corpus import Review
from core.reviews._data.phrases import Phrases
from core.reviews._data.properties import Properties
from core.reviews._methods.clauses.matcher import NO_ENCODINGS, encoder_name
from core.reviews._methods.clauses.mixture import MOODS, TONES, Findings, Mixture, Posterior
from core.reviews._methods.clauses.projection import NO_PROJECTION
from core.reviews._methods.clauses.quick import QuickMatcher
from core.reviews._methods.clauses.scorer import Encoding, FindingReader, FindingScorer, support_of
from core.reviews._methods.fitted import Reader, Scorer
from core.text.languages import LANGUAGES
from core.text.tokens import words

_MOST_EXAMPLES = 4000
# Those properties were subjects, and so are wider than findings.
_MIXTURE, _ODDS = Mixture(concentration=16, dimension=9, context=0), 5.0


@saved("ExampleScorer")
@dataclass(frozen=True, eq=False)
class ExampleScorer(Scorer):
    """It encodes the phrases when it first reads, so that a file opens with no download."""

    phrases: Phrases
    property_of: Integers
    kinds: Sequence[str | None]  # of the properties
    languages: tuple[str, ...]
    embeds: bool
    words: Sequence[str]
    naming: Sparse  # (words, properties): how surely the word names it

    def reader(self, phrases: Phrases, properties: Properties) -> Reader:
        return _Reader(self._scorer, phrases, properties, self)

    def vectors(self, rows: Integers) -> Floats:
        return self._scorer.vectors(rows)

    def with_phrases(self, added: Phrases) -> "ExampleScorer":
        property_of = np.r_[self.property_of, np.full(len(added), NOWHERE)]
        return replace(self, phrases=self.phrases + added, property_of=property_of)

    def check(self, phrases: Phrases) -> None:
        require(len(self.property_of) == len(self.phrases) == len(phrases), "sizes differ")
        require(self.naming.shape == (len(self.words), self.property_of.max() + 1), "sizes differ")
        require(self.languages and set(self.languages) <= LANGUAGES.keys(), "no such language")

    @property
    def uses_embeddings(self) -> bool:
        return self.embeds

    def without_embeddings(self) -> "ExampleScorer":
        return replace(self, embeds=False)

    def clauses(self, reviews: Iterable[Review]) -> Iterator[list[str]]:
        return cutter(self.languages).texts_by_review(reviews)

    @cached_property
    def _scorer(self) -> FindingScorer:
        phrases, properties = self.phrases, self.property_of.max() + 1
        rows = np.flatnonzero(self.property_of != NOWHERE)
        firsts = np.unique(self.property_of[rows], return_index=True)[1]
        rows = rows[np.union1d(firsts, np.arange(len(rows))[:: 1 + len(rows) // _MOST_EXAMPLES])]
        texts, columns = (
            wordings(phrases.texts[row] for row in rows.tolist()),
            self.property_of[rows],
        )
        encoding = Encoding(
            self.languages,
            False,
            0,
            bool(phrases.signs.any()),
            encoder_name(self.languages) if self.embeds else None,
            NO_ENCODINGS,
            QuickMatcher.untaught(LANGUAGES[self.languages[0]], texts),
            NO_PROJECTION,
        )
        vectors = encoding.matcher().encode(texts).vectors
        sides, weights = (phrases.signs[rows] < 0).astype(np.int8), np.sqrt(phrases.counts[rows])
        odds = _ODDS * weights / np.bincount(sides, weights)[sides]
        findings = Findings(vectors, sides, odds, np.ones(len(MOODS)), _MIXTURE)
        general = np.full(2, NOWHERE)
        for column in np.flatnonzero([kind == "general" for kind in self.kinds]):
            general[sides[columns == column][0]] = column
        statements = unit_rows(membership(columns, properties).T @ vectors)
        return FindingScorer(
            encoding, findings, np.r_[columns, general], statements, self.property_of, phrases.texts
        )


@dataclass(frozen=True, eq=False)
class _Reader(FindingReader):
    examples: ExampleScorer

    def _support(self, texts: Sequence[str], posterior: Posterior) -> Floats:
        stem, rows = LANGUAGES[self.examples.languages[0]].stem, self._rows
        said = [{rows.get(stem(word), NOWHERE) for word in words(text)} for text in texts]
        uses = count_rows(said, len(self.examples.words)).tocoo()
        named = np.zeros((len(texts), self.examples.naming.shape[1]), dtype=np.float32)
        np.maximum.at(named, uses.row, dense(self.examples.naming[uses.col]))
        sides = np.zeros(named.shape[1], dtype=int)
        sides[self.scorer.columns[:-2]] = self.scorer.findings.sides
        tones = posterior.places @ (TONES[:, None] == 1 + sides)
        found = support_of(posterior, self.scorer.columns, exclusive=True)
        return np.asarray(np.maximum(found, named * tones))

    def _pooled(self, support: Floats, sizes: Integers) -> Floats:
        """By fourth powers, as their thresholds were set for."""
        return np.asarray(super()._pooled(support**4, sizes) ** 0.25)

    @cached_property
    def _rows(self) -> dict[str, int]:
        stem = LANGUAGES[self.examples.languages[0]].stem
        return {stem(word): row for row, word in reversed(list(enumerate(self.examples.words)))}
