"""Clauses as the stems of their words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple, cast

import numpy as np
from scipy import sparse
from Stemmer import Stemmer, algorithms

from core._archive import require, saved
from core.reviews._data.arrays import NOWHERE, Flags, Integers, Sparse, owners
from core.text.lang import LANGUAGES
from core.text.lang.connectives import connectives_of
from core.text.lang.en.opinion_words import FILLERS, NEGATIONS, plainly_worded
from core.text.runs import runs_of
from core.text.tokens import whole_words, words

_NEGATION_REACH = 4  # words
_MOST_RUNS_REMEMBERED = 200_000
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
        return self.words_as_written(self.reworded(clauses))

    def reworded(self, clauses: Iterable[str]) -> list[str]:
        return list(map(plainly_worded, clauses) if "en" in self.codes else clauses)

    def words_as_written(self, texts: Iterable[str]) -> list[list[str]]:
        if not _ELIDING.isdisjoint(self.codes):
            texts = (_ELISION.sub(" ", text) for text in texts)
        if all(LANGUAGES[code].spaced for code in self.codes):
            return list(map(words, texts))
        return [[token.text.lower() for token in whole_words(text)] for text in texts]

    def stems(self, spellings: Sequence[str]) -> list[str]:
        """Function words stay whole, so that "us" and "use" stay apart."""
        name = LANGUAGES[self.codes[0]].name.lower()
        # Its cache is off, since purging that takes longer than stemming.
        stems = Stemmer(name, 0).stemWords(spellings) if name in algorithms() else spellings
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
        return self._flags(self.terms, self.shape[1])

    def by_negation(self) -> Sparse:
        """(clauses, 2 × terms): the same, with a second column for each term when negated."""
        width = self.shape[1]
        return self._flags(self.terms + width * self.negated, 2 * width)

    def _flags(self, columns: Integers, width: int) -> Sparse:
        # One sort of all the cells is several times as fast as scipy's sort of each row.
        cells = np.sort((self.clauses.astype(np.int64) * width + columns)[self.terms != NOWHERE])
        rows, columns = np.divmod(cells[np.diff(cells, prepend=NOWHERE) != 0], max(width, 1))
        ends = np.searchsorted(rows, np.arange(self.shape[0] + 1)).astype(np.int32)
        ones = np.ones(len(rows), dtype=np.float32)
        return sparse.csr_array((ones, columns.astype(np.int32), ends), (self.shape[0], width))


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

    def tokens(self, clauses: Sequence[str]) -> Tokens:
        runs = runs_of(self.languages.reworded(clauses))
        codes = self._codes_of(runs.distinct)
        sizes = np.fromiter(map(len, codes), np.intp, len(codes))
        run_of = owners(sizes[runs.numbers])
        # A run's words stand together both here and among the codes, so one shift finds them all.
        shifts = np.cumsum(sizes)[runs.numbers] - np.cumsum(sizes[runs.numbers])
        places = np.arange(len(run_of))
        said = np.fromiter(chain.from_iterable(codes), np.int32)[places + shifts[run_of]]
        terms, negates, clause_of = said >> 1, said & 1 == 1, runs.texts[run_of]
        latest = np.maximum.accumulate(np.where(negates, places, -_NEGATION_REACH - 1))
        in_reach = (places - latest <= _NEGATION_REACH) & (clause_of[latest.clip(0)] == clause_of)
        return Tokens(terms, clause_of, in_reach & ~negates, (len(clauses), len(self)))

    def _codes_of(self, runs: Sequence[str]) -> list[tuple[int, ...]]:
        """For each word of each run: twice its term, plus 1 if it negates."""
        known, negations = self._known_runs, self.languages.negations
        codes = list(map(known.get, runs))
        new = [place for place, found in enumerate(codes) if found is None]
        said = self.languages.words_as_written(runs[place] for place in new)
        spellings = list(chain.from_iterable(said))
        coded = iter((2 * self.find(spellings) + [w in negations for w in spellings]).tolist())
        for place, its_words in zip(new, said, strict=True):
            codes[place] = found = tuple(islice(coded, len(its_words)))
            if len(known) < _MOST_RUNS_REMEMBERED:
                known[runs[place]] = found
        return cast(list[tuple[int, ...]], codes)

    @cached_property
    def _known_runs(self) -> dict[str, tuple[int, ...]]:
        return {}

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {stem: row for row, stem in enumerate(self.stems)}
