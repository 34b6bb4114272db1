"""The quick matcher, which sums vectors of words. It needs no download.

For English it is a small shipped network that imitates the encoder. A fit adds vectors for its own
reviews' words, which mend what that network misses, and are all there is in other languages.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import linalg, sparse

from core._archive import require, saved
from core._progress import Progress, silent
from core.reviews._data.arrays import Floats, Sparse, row_lengths, unit_rows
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
from core.text.tokens import words

_MOST_WORDS, _MOST_RUNS_REMEMBERED = 3000, 200_000
_RIDGE = 0.6


class Runs(NamedTuple):
    """Texts cut at their spaces, so that work on a run of characters is done once for all uses."""

    counts: Sparse  # (texts, distinct)
    distinct: list[str]  # "" is among them where a text starts or ends with a space

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Runs":
        try:
            strings = pa.array(texts, pa.string())
        except UnicodeEncodeError:  # half of an emoji, which is no part of a word
            strings = pa.array([text.encode(errors="replace") for text in texts], pa.string())
        split = pc.ascii_split_whitespace(strings)
        coded = split.flatten().dictionary_encode()
        distinct = coded.dictionary.to_numpy(zero_copy_only=False).tolist()
        cells = np.ones(len(coded), np.float32), coded.indices.to_numpy(), split.offsets.to_numpy()
        return cls(sparse.csr_array(cells, (len(texts), len(distinct))), distinct)


class TermCounter(dict[str, bytes]):
    """Counts words, stems or pieces in texts. It remembers each run's, packed to join quickly."""

    def __init__(self, terms_of: Callable[[str], list[int]], terms: int) -> None:
        self._terms_of, self._terms = terms_of, terms

    def __missing__(self, run: str) -> bytes:
        if len(self) >= _MOST_RUNS_REMEMBERED:
            self.clear()
        return self.setdefault(run, array("i", self._terms_of(run)).tobytes())

    def count(self, runs: Runs) -> Sparse:
        """(texts, terms)"""
        packed = list(map(self.__getitem__, runs.distinct))
        columns = np.frombuffer(b"".join(packed), np.int32)
        ends = np.fromiter(map(len, [b"", *packed]), np.int32).cumsum(dtype=np.int32)
        cells = np.ones(len(columns), np.float32), columns, ends // columns.itemsize
        return runs.counts @ sparse.csr_array(cells, (len(packed), self._terms))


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
        runs = Runs.of(texts)
        errors = np.hstack(wanted) - np.hstack(blank.encode_runs(runs))
        uses = sparse.hstack([blank._uses(runs), np.ones((len(texts), 1), "f4")], "csr")
        gram = (uses.T @ uses + _RIDGE * sparse.eye_array(uses.shape[1], dtype="f4")).toarray("F")
        table = linalg.cho_solve(linalg.cho_factor(gram, overwrite_a=True), uses.T @ errors)
        return cls(is_english, known, table.astype(np.float16))

    def with_words_of(self, other: "QuickMatcher") -> "QuickMatcher":
        """It keeps its own rows, and gains those of the words that it lacks."""
        known = set(self.words)
        rows = [row for row, word in enumerate(other.words) if word not in known]
        table = np.vstack([self.table[:-1], other.table[rows], self.table[-1:]])
        return QuickMatcher(self.is_english, (*self.words, *(other.words[r] for r in rows)), table)

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Encoded:
        return self.encode_runs(Runs.of(texts))

    def encode_runs(self, runs: Runs) -> Encoded:
        outputs = self._uses(runs) @ self._table[:-1]
        outputs += self._table[-1]
        if self.is_english:
            outputs += _network().outputs(runs)
        return Encoded.of(outputs)

    def _uses(self, runs: Runs) -> Sparse:
        """(texts, words), with each row at length 1."""
        return unit_rows(self._words.count(runs))

    @cached_property
    def _words(self) -> TermCounter:
        rows = {word: row for row, word in enumerate(self.words)}
        return TermCounter(lambda run: [rows[w] for w in words(run) if w in rows], len(self.words))

    @cached_property
    def _table(self) -> Floats:
        return self.table.astype(np.float32)

    def __reduce__(self) -> tuple[type["QuickMatcher"], tuple[bool, Sequence[str], Floats]]:
        return QuickMatcher, (self.is_english, self.words, self.table)  # without its caches


ENGLISH = QuickMatcher(True, (), np.zeros((1, OUTPUTS), dtype=np.float16))


def _commonest_words(texts: Sequence[str]) -> dict[str, int]:
    uses = Counter(chain.from_iterable(dict.fromkeys(words(text)) for text in texts))
    return dict(uses.most_common(_MOST_WORDS))


class _Network:
    """The shipped one: a sum of word pieces' vectors, and a hidden layer that corrects it."""

    def __init__(self) -> None:
        archive = shipped("quick")
        self._arrays, self._vectors = archive.arrays, dequantized(archive.arrays, "pieces")
        tokenize = read_tokenizer(archive.data["tokenizer"])
        self._pieces = TermCounter(lambda run: tokenize(run)[1:-1], len(self._vectors))

    def outputs(self, runs: Runs) -> Floats:
        """In place where it can be, as a new array for each step costs as much as the step."""
        arrays = self._arrays
        sums = self._pieces.count(runs) @ self._vectors
        sums += arrays["start"]
        sums /= row_lengths(sums)
        hidden = sums @ arrays["hidden"].T
        hidden += arrays["hidden_bias"]
        outputs: Floats = hidden.clip(0, np.inf, out=hidden) @ arrays["output"].T
        outputs += arrays["output_bias"]
        vectors = outputs[:, :DIMENSIONS]
        vectors += sums
        vectors /= row_lengths(vectors)
        return outputs


_network = cache(_Network)
