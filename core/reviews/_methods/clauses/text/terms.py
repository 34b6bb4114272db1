"""Clauses as the stems of their words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from Stemmer import Stemmer, algorithms

from core._archive import require, saved
from core.reviews._data.arrays import NOWHERE, Flags, Integers, Sparse, count_pairs, owners
from core.text.lang import LANGUAGES
from core.text.lang.connectives import connectives_of
from core.text.lang.en.opinion_words import (
    FILLERS,
    NEGATIONS,
    with_plain_wishes,
    without_emphatic_denial,
)
from core.text.tokens import whole_words, words

_NEGATION_REACH = 4  # words
_ELIDING = frozenset(["ca", "fr", "it"])
_ELISION = re.compile(r"(?i)\b(?:[cdjlmst]|qu|un|[dns]?[aeu]ll)['’](?=\w)|(?<=\bn)['’]")  # l'écran


@saved("ClauseLanguages")
@dataclass(frozen=True)
class Languages:
    """Those of a corpus, the main one first."""

    codes: tuple[str, ...]

    def __post_init__(self) -> None:
        require(self.codes and set(self.codes) <= LANGUAGES.keys(), "no such language")

    @cached_property
    def negations(self) -> frozenset[str]:
        english = NEGATIONS if "en" in self.codes else frozenset()
        return english | frozenset(connectives_of(self.codes).negating.split("|")) - {""}

    @cached_property
    def function_words(self) -> frozenset[str]:
        lists = (FILLERS if code == "en" else LANGUAGES[code].stop_words for code in self.codes)
        return self.negations.union(*lists)

    def words(self, clauses: Iterable[str]) -> list[list[str]]:
        if "en" in self.codes:
            clauses = (with_plain_wishes(without_emphatic_denial(clause)) for clause in clauses)
        if not _ELIDING.isdisjoint(self.codes):
            clauses = (_ELISION.sub(" ", clause) for clause in clauses)
        if all(LANGUAGES[code].spaced for code in self.codes):
            return list(map(words, clauses))
        return [[token.text.lower() for token in whole_words(clause)] for clause in clauses]

    def stems(self, spellings: Sequence[str]) -> list[str]:
        """Function words stay whole, so that "us" and "use" stay apart."""
        name = LANGUAGES[self.codes[0]].name.lower()
        stems = Stemmer(name).stemWords(spellings) if name in algorithms() else spellings
        pairs = zip(spellings, stems, strict=True)
        return [f"={word}" if word in self.function_words else stem for word, stem in pairs]


class Tokens(NamedTuple):
    """Clauses' words laid end to end."""

    terms: Integers  # NOWHERE for an unknown word
    clauses: Integers
    negated: Flags
    shape: tuple[int, int]  # clauses, and terms

    def present(self) -> Sparse:
        """(clauses, terms): 1 where the clause has the term."""
        return count_pairs(self.clauses, self.terms, self.shape).sign()

    def by_negation(self) -> Sparse:
        """(clauses, 2 × terms): the same, with a second column for each term when negated."""
        size, width = self.shape
        columns = np.where(self.terms == NOWHERE, NOWHERE, self.terms + width * self.negated)
        return count_pairs(self.clauses, columns, (size, 2 * width)).sign()


@saved("ClauseTerms")
@dataclass(frozen=True, eq=False)
class Terms:
    languages: Languages
    stems: Sequence[str]
    spellings: Sequence[str]  # the commonest of each

    def __post_init__(self) -> None:
        require(len(self.stems) == len(self.spellings), "sizes differ")

    @classmethod
    def of(cls, languages: Languages, spellings: Sequence[str]) -> "Terms":
        """In the order of `spellings`, of which the first of each stem is kept."""
        first: dict[str, str] = {}
        for stem, word in zip(languages.stems(spellings), spellings, strict=True):
            first.setdefault(stem, word)
        return cls(languages, tuple(first), tuple(first.values()))

    def __len__(self) -> int:
        return len(self.stems)

    def find(self, spellings: Sequence[str]) -> Integers:
        stems = self.languages.stems(spellings)
        return np.array([self._rows.get(stem, NOWHERE) for stem in stems], dtype=np.int32)

    def among(self, spellings: frozenset[str]) -> Flags:
        return np.array([word in spellings for word in self.spellings], dtype=bool)

    def tokens(self, clauses: Sequence[list[str]]) -> Tokens:
        distinct = list(set(chain.from_iterable(clauses)))
        number_of = {word: number for number, word in enumerate(distinct)}
        numbers = np.fromiter(map(number_of.__getitem__, chain.from_iterable(clauses)), np.int32)
        clause_of = owners(list(map(len, clauses)))
        negates = np.array([word in self.languages.negations for word in distinct], bool)[numbers]
        places = np.arange(len(numbers))
        latest = np.maximum.accumulate(np.where(negates, places, -_NEGATION_REACH - 1))
        in_reach = (places - latest <= _NEGATION_REACH) & (clause_of[latest.clip(0)] == clause_of)
        shape = (len(clauses), len(self))
        return Tokens(self.find(distinct)[numbers], clause_of, in_reach & ~negates, shape)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {stem: row for row, stem in enumerate(self.stems)}
