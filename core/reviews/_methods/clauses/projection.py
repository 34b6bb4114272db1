"""A corpus's own space: the matcher's vectors, whitened and joined with the clauses' words."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import linalg, sparse

from core._archive import require, saved
from core._progress import Progress, silent
from core.reviews._data.arrays import Floats, Sparse, dense, unit_rows
from core.reviews._methods.clauses.matcher import (
    COMPLAINT,
    DIMENSIONS,
    KINDS,
    PRAISE,
    REQUEST,
    Encoded,
    Matcher,
)
from core.reviews._methods.clauses.quick import MOST_RUNS_REMEMBERED, counted_in_runs, runs_by_text
from core.text.languages import LANGUAGES
from core.text.tokens import words

_CENTRING, _WHITENING = 0.5, 0.2  # in full, they would be 1 and 0.5
_FEW_CLAUSES = 20
_MOST_STEMS, _FEWEST_USES = 1500, 3
_WEIGHT_OF_WORDS = 0.7  # the length of a clause's words, beside a vector of length 1


@saved("Projection")
@dataclass(frozen=True, eq=False)
class Projection:
    """Words tell apart names and jargon, which the matcher has never met."""

    origin: Floats
    whitening: Floats
    language: str
    stems: Sequence[str]
    rarities: Floats  # each stem's inverse document frequency
    axes: Floats  # (DIMENSIONS + stems, DIMENSIONS): the principal ones of vector and words

    def __post_init__(self) -> None:
        require((len(self.origin), *self.whitening.shape) == (DIMENSIONS,) * 3, "sizes differ")
        require(self.axes.shape == (DIMENSIONS + len(self.stems), DIMENSIONS), "sizes differ")
        require(len(self.rarities) == len(self.stems), "sizes differ")
        require(self.language in LANGUAGES, "no such language")

    @classmethod
    def of(cls, texts: Sequence[str], encoded: Encoded, language: str) -> "Projection":
        """Each clause counts by its chance of being specific praise or blame."""
        weights = encoded.kinds[:, PRAISE:].sum(axis=1)
        origin, whitening = _whitening(encoded, weights / (weights.sum() + _FEW_CLAUSES))
        stem = LANGUAGES[language].stem
        uses = Counter(each for text in texts for each in dict.fromkeys(map(stem, words(text))))
        common = {each: n for each, n in uses.most_common(_MOST_STEMS) if n >= _FEWEST_USES}
        rarities = 1 + np.log(len(texts) / np.array(list(common.values()), dtype=np.float32))
        axes = np.eye(DIMENSIONS + len(common), DIMENSIONS, dtype=np.float32)
        blank = cls(origin, whitening, language, tuple(common), rarities, axes)
        vectors, said = blank._parts(texts, encoded)
        weighted, by_word = vectors.T * weights, said.T @ sparse.diags_array(weights)
        both = by_word @ vectors
        gram = np.block([[weighted @ vectors, both.T], [both, dense(by_word @ said)]])
        # Or a small corpus would keep only what its own few clauses say.
        gram[range(DIMENSIONS), range(DIMENSIONS)] += 1
        axes = linalg.eigh(gram, subset_by_index=(len(common), len(gram) - 1))[1]
        return cls(origin, whitening, language, blank.stems, rarities, axes.astype(np.float16))

    def __call__(self, texts: Sequence[str], encoded: Encoded) -> Encoded:
        vectors, said = self._parts(texts, encoded)
        joined = vectors @ self._axes[:DIMENSIONS] + said @ self._axes[DIMENSIONS:]
        return Encoded(unit_rows(joined), encoded.logits)

    def _parts(self, texts: Sequence[str], encoded: Encoded) -> tuple[Floats, Sparse]:
        counts, runs = runs_by_text(texts)
        uses = counts @ counted_in_runs(runs, self._columns_of, len(self.stems))
        uses.data = self.rarities[uses.indices]
        vectors = unit_rows((encoded.vectors - self.origin) @ self.whitening)
        return vectors, _WEIGHT_OF_WORDS * unit_rows(uses)

    @cached_property
    def _columns_of(self) -> Callable[[str], list[int]]:
        columns = {stem: column for column, stem in enumerate(self.stems)}
        stem = LANGUAGES[self.language].stem

        @lru_cache(MOST_RUNS_REMEMBERED)
        def columns_of(run: str) -> list[int]:
            return [columns[each] for each in map(stem, words(run)) if each in columns]

        return columns_of

    @cached_property
    def _axes(self) -> Floats:
        return np.ascontiguousarray(self.axes, dtype=np.float32)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}  # no caches


_IDENTITY = np.eye(DIMENSIONS, dtype=np.float32)
NO_PROJECTION = Projection(0 * _IDENTITY[0], _IDENTITY, "en", (), np.zeros(0, "f4"), _IDENTITY)


def _whitening(encoded: Encoded, weights: Floats) -> tuple[Floats, Floats]:
    """An origin and a matrix that play down what the clauses share.

    They go only part of the way, or the largest findings would be played down too.
    """
    vectors, kinds = encoded.vectors, encoded.kinds
    mean = weights @ vectors
    # To ask for a thing and to complain of its lack is one finding.
    gram = kinds.T @ kinds + _FEW_CLAUSES * np.eye(len(KINDS))
    by_kind = np.linalg.solve(gram, kinds.T @ (vectors - mean))
    asking = unit_rows(by_kind[[REQUEST]] - by_kind[[COMPLAINT]])
    has_both = kinds.sum(axis=0)[COMPLAINT:].min() > _FEW_CLAUSES
    keep = np.eye(DIMENSIONS) - asking.T @ asking * has_both
    centred = (vectors - _CENTRING * mean) @ keep
    variances, axes = np.linalg.eigh(centred.T * weights @ centred)
    scales = (variances.clip(min=0) + 1 / DIMENSIONS + (1 - weights.sum()) / 10) ** -_WHITENING
    return _CENTRING * mean, (keep @ (axes * scales) @ axes.T).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Projected(Matcher):
    matcher: Matcher
    projection: Projection

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Encoded:
        return self.projection(texts, self.matcher.encode(texts, progress))
