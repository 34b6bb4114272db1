"""The quick matcher, which sums vectors of words. It needs no download.

For English it is a small shipped network that imitates the encoder. A fit adds vectors for its own
reviews' words, which mend what that network misses, and are all there is in other languages.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
from scipy import linalg, sparse

from core._archive import require, saved
from core._progress import Progress, silent
from core.reviews._data.arrays import Floats, Sparse, unit_rows
from core.reviews._methods.clauses.matcher import (
    COMPLAINT,
    DIMENSIONS,
    OUTPUTS,
    PRAISE,
    Encoded,
    Matcher,
    dequantized,
    shipped,
)
from core.text.embeddings import read_tokenizer
from core.text.languages import Language
from core.text.runs import runs_of
from core.text.tokens import words

_MOST_WORDS, MOST_RUNS_REMEMBERED = 3000, 200_000
_RIDGE = 0.6


@saved("QuickMatcher")
@dataclass(frozen=True, eq=False)
class QuickMatcher(Matcher):
    is_english: bool
    words: Sequence[str]
    table: Floats  # (words + 1, OUTPUTS). The last row is added to every text.

    def __post_init__(self) -> None:
        require(self.table.shape == (len(self.words) + 1, OUTPUTS), "sizes differ")

    @classmethod
    def untaught(cls, language: Language, texts: Sequence[str]) -> "QuickMatcher":
        """With no network for the language, cosines are those of stems weighted by rarity."""
        if language.code == "en":
            return ENGLISH
        uses = _commonest_words(texts)
        table = np.zeros((len(uses) + 1, OUTPUTS), dtype=np.float16)
        for row, (word, count) in zip(table, uses.items(), strict=False):
            random = np.random.default_rng(crc32(language.stem(word).encode(errors="replace")))
            weight = np.log(1 + len(texts) / count) * (word not in language.stop_words)
            row[:DIMENSIONS] = weight * random.standard_normal(DIMENSIONS)
        table[-1, DIMENSIONS + np.array([PRAISE, COMPLAINT, -1 - DIMENSIONS])] = 3  # any may do
        return cls(False, tuple(uses), table)

    @classmethod
    def taught(cls, is_english: bool, texts: Sequence[str], wanted: Encoded) -> "QuickMatcher":
        """By ridge regression, to give what an encoder gave for these texts."""
        known = tuple(_commonest_words(texts))
        blank = cls(is_english, known, np.zeros((len(known) + 1, OUTPUTS), dtype=np.float16))
        errors = np.hstack(wanted) - np.hstack(blank.encode(texts))
        uses = sparse.hstack(
            [blank._uses(*runs_by_text(texts)), np.ones((len(texts), 1), "f4")], "csr"
        )
        gram = (uses.T @ uses).toarray() + _RIDGE * np.eye(uses.shape[1], dtype=np.float32)
        table = linalg.solve(gram, uses.T @ errors, assume_a="pos", overwrite_a=True)
        return cls(is_english, known, table.astype(np.float16))

    def with_words_of(self, other: "QuickMatcher") -> "QuickMatcher":
        """It keeps its own rows, and gains those of the words that it lacks."""
        known = set(self.words)
        rows = [row for row, word in enumerate(other.words) if word not in known]
        table = np.vstack([self.table[:-1], other.table[rows], self.table[-1:]])
        return QuickMatcher(self.is_english, (*self.words, *(other.words[r] for r in rows)), table)

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Encoded:
        counts, runs = runs_by_text(texts)
        outputs = self._uses(counts, runs) @ self._table[:-1] + self._table[-1]
        if self.is_english:
            vectors, logits = _network(
                counts @ counted_in_runs(runs, _pieces, len(_piece_vectors()))
            )
            outputs[:, :DIMENSIONS] += vectors
            outputs[:, DIMENSIONS:] += logits
        return Encoded.of(outputs)

    def _uses(self, counts: Sparse, runs: list[str]) -> Sparse:
        """(texts, words), with each row at length 1."""
        return unit_rows(counts @ counted_in_runs(runs, self._rows_of, len(self.words)))

    @cached_property
    def _rows_of(self) -> Callable[[str], list[int]]:
        rows = {word: row for row, word in enumerate(self.words)}

        @lru_cache(MOST_RUNS_REMEMBERED)
        def rows_of(run: str) -> list[int]:
            return [rows[word] for word in words(run) if word in rows]

        return rows_of

    @cached_property
    def _table(self) -> Floats:
        return self.table.astype(np.float32)

    def __reduce__(self) -> tuple[type["QuickMatcher"], tuple[bool, Sequence[str], Floats]]:
        return QuickMatcher, (self.is_english, self.words, self.table)  # without its caches


ENGLISH = QuickMatcher(True, (), np.zeros((1, OUTPUTS), dtype=np.float16))


def _commonest_words(texts: Sequence[str]) -> dict[str, int]:
    uses = Counter(chain.from_iterable(dict.fromkeys(words(text)) for text in texts))
    return dict(uses.most_common(_MOST_WORDS))


def runs_by_text(texts: Sequence[str]) -> tuple[Sparse, list[str]]:
    """How often each text has each of the runs of characters between spaces."""
    runs = runs_of(texts)
    ends = np.searchsorted(runs.texts, np.arange(len(texts) + 1)).astype(np.int32)
    ones, shape = np.ones(len(runs.numbers), np.float32), (len(texts), len(runs.distinct))
    return sparse.csr_array((ones, runs.numbers, ends), shape), runs.distinct


def counted_in_runs(runs: list[str], columns_of: Callable[[str], list[int]], width: int) -> Sparse:
    rows = list(map(columns_of, runs))
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, ends), (len(rows), width))


def _network(pieces: Sparse) -> Encoded:
    arrays = shipped("quick").arrays
    sums = unit_rows(pieces @ _piece_vectors() + arrays["start"])
    hidden = np.maximum(sums @ arrays["hidden"].T + arrays["hidden_bias"], 0)
    outputs = hidden @ arrays["output"].T + arrays["output_bias"]
    outputs[:, :DIMENSIONS] += sums
    return Encoded.of(outputs)


@cache
def _piece_vectors() -> Floats:
    return dequantized(shipped("quick").arrays, "pieces")


@lru_cache(MOST_RUNS_REMEMBERED)
def _pieces(run: str) -> list[int]:
    return _tokenizer()(run)[1:-1]


@cache
def _tokenizer() -> Callable[[str], list[int]]:
    return read_tokenizer(shipped("quick").data["tokenizer"])
