"""A corpus's own space: the matcher's vectors, whitened and joined with the clauses' words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from core._archive import require, saved
from core._progress import Progress, silent
from core.reviews._data.arrays import Floats, Sparse, dense, row_lengths, unit_rows
from core.reviews._methods.clauses.matcher import (
    COMPLAINT,
    DIMENSIONS,
    KINDS,
    PRAISE,
    REQUEST,
    Encoded,
    Matcher,
)
from core.reviews._methods.clauses.quick import QuickMatcher, Runs, TermCounter
from core.text.languages import LANGUAGES
from core.text.tokens import words

_CENTRING, _WHITENING = 0.5, 0.5  # a share of the mean, and a power of the variances
_FEW_CLAUSES = 20
_MOST_STEMS, _FEWEST_USES = 1500, 3
_WEIGHT_OF_WORDS = 0.8  # the length of a clause's words, beside a vector of length 1


@saved("Projection")
@dataclass(frozen=True, eq=False)
class Projection:
    """Words tell apart names and jargon, which the matcher has never met.

    The space is that of the principal components of vector and words. Its basis is chosen so that
    each whitened coordinate feeds one component, which spares every clause a matrix product.
    """

    origin: Floats
    whitening: Floats
    scales: Floats  # what each whitened coordinate adds to its component
    language: str
    stems: Sequence[str]
    stem_of: Mapping[str, str]  # for the fit's words, as the stemmer takes a second to import
    rarities: Floats  # each stem's inverse document frequency
    axes: Floats  # (stems, DIMENSIONS): what each stem adds

    def __post_init__(self) -> None:
        require((len(self.origin), *self.whitening.shape) == (DIMENSIONS,) * 3, "sizes differ")
        require(self.axes.shape == (len(self.stems), DIMENSIONS), "sizes differ")
        require((len(self.rarities), len(self.scales)) == self.axes.shape, "sizes differ")
        require(self.language in LANGUAGES, "no such language")

    @classmethod
    def of(cls, texts: Sequence[str], encoded: Encoded, language: str) -> "Projection":
        """Each clause counts by its chance of being specific praise or blame."""
        weights = encoded.kinds[:, PRAISE:].sum(axis=1)
        origin, whitening = _whitening(encoded, weights)
        said = list(map(words, texts))
        # Sorted, as in their first order the saved words would spell out reviews.
        stem_of = {word: LANGUAGES[language].stem(word) for word in sorted(set().union(*said))}
        uses = Counter(each for own in said for each in dict.fromkeys(stem_of[w] for w in own))
        common = {each: n for each, n in uses.most_common(_MOST_STEMS) if n >= _FEWEST_USES}
        rarities = 1 + np.log(len(texts) / np.array(list(common.values()), dtype=np.float32))
        axes = np.zeros((len(common), DIMENSIONS), np.float16)
        blank = cls(origin, whitening, _ONES, language, tuple(common), stem_of, rarities, axes)
        vectors, said = blank._parts(Runs.of(texts), encoded)
        weighted, by_word = vectors.T * weights, said.T @ sparse.diags_array(weights)
        both = by_word @ vectors
        gram = np.block([[weighted @ vectors, both.T], [both, dense(by_word @ said)]])
        # Or a small corpus would keep only what its own few clauses say.
        gram[range(DIMENSIONS), range(DIMENSIONS)] += 1
        axes = linalg.eigh(gram, subset_by_index=(len(common), len(gram) - 1))[1]
        left, scales, right = np.linalg.svd(axes[:DIMENSIONS].astype(np.float32))
        axes = (axes[DIMENSIONS:] @ right.T).astype(np.float16)
        return replace(blank, whitening=whitening @ left, scales=scales, axes=axes)

    def __call__(self, texts: Sequence[str], encoded: Encoded) -> Encoded:
        return self.of_runs(Runs.of(texts), encoded)

    def of_runs(self, runs: Runs, encoded: Encoded) -> Encoded:
        vectors, said = self._parts(runs, encoded)
        vectors *= self.scales
        vectors += said @ self._axes
        vectors /= row_lengths(vectors)
        return Encoded(vectors, encoded.logits)

    def _parts(self, runs: Runs, encoded: Encoded) -> tuple[Floats, Sparse]:
        uses = self._stems.count(runs)
        uses.data = self.rarities[uses.indices]
        vectors = (encoded.vectors - self.origin) @ self.whitening
        vectors /= row_lengths(vectors)
        return vectors, _WEIGHT_OF_WORDS * unit_rows(uses)

    @cached_property
    def _stems(self) -> TermCounter:
        columns = {stem: column for column, stem in enumerate(self.stems)}
        stem = LANGUAGES[self.language].stem

        def columns_of(run: str) -> list[int]:
            stems = (self.stem_of.get(word) or stem(word) for word in words(run))
            return [columns[each] for each in stems if each in columns]

        return TermCounter(columns_of, len(self.stems))

    @cached_property
    def _axes(self) -> Floats:
        return np.ascontiguousarray(self.axes, dtype=np.float32)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}  # no caches


_ONES = np.ones(DIMENSIONS, np.float32)
NO_PROJECTION = Projection(
    0 * _ONES,
    np.diag(_ONES),
    _ONES,
    "en",
    (),
    {},
    np.zeros(0, "f4"),
    np.zeros((0, DIMENSIONS), "f2"),
)


def _whitening(encoded: Encoded, weights: Floats) -> tuple[Floats, Floats]:
    """An origin and a matrix that play down what the clauses share.

    With few clauses for so many dimensions they do less, or new wordings would be missed.
    """
    vectors, kinds = encoded.vectors, encoded.kinds
    power = _WHITENING * weights.sum() / (weights.sum() + DIMENSIONS)
    weights = weights / (weights.sum() + _FEW_CLAUSES)
    mean = weights @ vectors
    # To ask for a thing and to complain of its lack is one finding.
    gram = kinds.T @ kinds + _FEW_CLAUSES * np.eye(len(KINDS))
    by_kind = np.linalg.solve(gram, kinds.T @ (vectors - mean))
    asking = unit_rows(by_kind[[REQUEST]] - by_kind[[COMPLAINT]])
    has_both = kinds.sum(axis=0)[COMPLAINT:].min() > _FEW_CLAUSES
    keep = np.eye(DIMENSIONS) - asking.T @ asking * has_both
    centred = (vectors - _CENTRING * mean) @ keep
    variances, axes = np.linalg.eigh(centred.T * weights @ centred)
    scales = (variances.clip(min=0) + 1 / DIMENSIONS + (1 - weights.sum()) / 10) ** -power
    return _CENTRING * mean, (keep @ (axes * scales) @ axes.T).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Projected(Matcher):
    matcher: Matcher
    projection: Projection

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Encoded:
        runs = Runs.of(texts)
        if isinstance(self.matcher, QuickMatcher):
            return self.projection.of_runs(runs, self.matcher.encode_runs(runs))
        return self.projection.of_runs(runs, self.matcher.encode(texts, progress))
