"""What each gap between two units shows of a change of topic."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.ndimage import uniform_filter1d

from core.text.languages import ENGLISH, Language
from core.toc._segmentation.units import Floats, Units

_REACHES = (1, 40, 120, 360)  # words compared on each side of a gap; 1 means one unit
_NEIGHBOURHOOD = 201  # gaps against which a gap's evidence is standardized
_PEAK = 15  # gaps among which it may stand out
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class UnitContent:
    """What the units are about: their stems, numbered from 0, and their embeddings, if any."""

    stems: NDArray[np.int64]
    unit_of_stem: NDArray[np.int64]
    words_before: NDArray[np.int64]
    embeddings: NDArray[np.float32] | None

    @classmethod
    def of(
        cls, units: Units, embeddings: NDArray[np.float32] | None, language: Language = ENGLISH
    ) -> "UnitContent":
        stem = cache(language.stem)
        ids: dict[str, int] = {}
        found = [
            (ids.setdefault(stem(word), len(ids)), unit)
            for unit, words in enumerate(units.words)
            for word in words
            if word not in language.stop_words
        ]
        stems, unit_of_stem = np.array(found, dtype=np.int64).reshape(-1, 2).T
        return cls(stems, unit_of_stem, units.words_before, embeddings)

    def __len__(self) -> int:
        return len(self.words_before) - 1

    def part(self, first: int, end: int) -> "UnitContent":
        """The units from `first` to `end`, as a text of their own."""
        kept = slice(*np.searchsorted(self.unit_of_stem, [first, end]))
        return UnitContent(
            np.unique(self.stems[kept], return_inverse=True)[1],
            self.unit_of_stem[kept] - first,
            self.words_before[first : end + 1] - self.words_before[first],
            None if self.embeddings is None else self.embeddings[first:end],
        )

    @property
    def weights(self) -> Floats:
        """How much each unit says. "Okay." says little, however far off its vector lies."""
        return np.asarray(np.sqrt(np.bincount(self.unit_of_stem, minlength=len(self)) + 0.1))

    def centred_embeddings(self) -> NDArray[np.float32] | None:
        """The weighted embeddings, less what all the text has in common."""
        if self.embeddings is None:
            return None
        weights = self.weights.astype(np.float32)
        centred = self.embeddings - weights @ self.embeddings / weights.sum()
        return np.asarray(centred * weights[:, None], dtype=np.float32)


def contrasts(content: UnitContent) -> Floats:
    """A row for the gap before each unit: how its two sides differ, at several reaches."""
    columns = _repetitions(content)
    for vectors in (weighted_stems(content), content.centred_embeddings()):
        if vectors is not None:
            columns += _similarities(vectors, content.words_before)
    table = np.column_stack(columns)
    table -= uniform_filter1d(table, _NEIGHBOURHOOD, axis=0)
    table /= np.sqrt(uniform_filter1d(table**2, _NEIGHBOURHOOD, axis=0).clip(0) + 1e-6)
    before, after = np.roll(table, 1, axis=0), np.roll(table, -1, axis=0)
    lengths = np.log1p(np.diff(content.words_before))
    lengths -= lengths.mean()
    peaks = table - uniform_filter1d(table, _PEAK, axis=0)
    return np.column_stack([table, before, after, peaks, lengths, np.roll(lengths, 1)]).clip(-4, 4)


def cues(units: Units) -> Iterator[list[str]]:
    """For the gap before each unit, the wording around it, such as `opens:now let's`."""

    def phrases(role: str, words: list[str]) -> list[str]:
        pairs = (" ".join(pair) for pair in pairwise(words))
        return [f"{role}:{phrase}" for phrase in (*words, *pairs)]

    return (
        [
            *(f"opens:{' '.join(words[:length])}" for length in (1, 2, 3)),
            *phrases("early", words[:6]),
            *phrases("has", words[:30]),
            *phrases("follows", previous[:3] + previous[3:][-8:]),
            *(["asks"] if text.endswith("?") else []),
            *(["follows a colon"] if previous_text.endswith(":") else []),
        ]
        for words, text, previous, previous_text in zip(
            units.words, units.texts, [[], *units.words], ["", *units.texts], strict=False
        )
    )


def _repetitions(content: UnitContent) -> list[Floats]:
    """How many of a unit's stems are new, never return, or pass from the text before to after."""
    count = len(content)
    order = np.argsort(content.stems, kind="stable")
    stems, units = content.stems[order], content.unit_of_stem[order]
    distance = np.where(np.diff(stems) == 0, np.diff(content.words_before[units]), np.inf)
    since, until = np.append(np.inf, distance), np.append(distance, np.inf)
    sizes = np.bincount(units, minlength=count) + 2

    def share(marked: NDArray[np.bool_]) -> Floats:
        return np.bincount(units, marked[: len(units)], minlength=count) / sizes

    columns = []
    for near in (60, 300):
        arrives, leaves = (since > 2 * near) & (until <= near), (since <= near) & (until > 2 * near)
        columns += [share(arrives), share(leaves), share((since > 0) & (since <= near))]
        linked = np.flatnonzero(distance <= near)
        opened, closed = (np.bincount(units[linked + end], minlength=count) for end in (0, 1))
        columns.append(np.sqrt(np.append(0, np.cumsum(opened - closed)[:-1])))
    return columns


def weighted_stems(content: UnitContent) -> sparse.csr_array:
    shape = (len(content), content.stems.max(initial=0) + 1)
    rarity = np.log1p(len(content.stems) / (20 * np.bincount(content.stems).clip(1)))
    return sparse.csr_array((rarity[content.stems], (content.unit_of_stem, content.stems)), shape)


def _similarities(vectors: Any, words_before: NDArray[np.int64]) -> list[Floats]:
    columns: list[list[Floats]] = []
    for first in range(0, vectors.shape[0], _ROWS_AT_ONCE):
        gaps = np.arange(first, min(first + _ROWS_AT_ONCE, vectors.shape[0]))
        lefts, rights = (
            [_window(words_before, gaps, side * reach) @ vectors for reach in _REACHES]
            for side in (-1, 1)
        )
        pairs = [(0, 0), (1, 1), (2, 2), (3, 3), (2, 0), (0, 2)]
        columns.append([_cosines(lefts[left], rights[right]) for left, right in pairs])
    return [np.concatenate(parts) for parts in zip(*columns, strict=True)]


def _window(words_before: NDArray[np.int64], gaps: NDArray[np.int64], reach: int) -> Any:
    """For each gap, weights that fade over the units within `reach` words (before, if negative)."""
    count = len(words_before) - 1
    if reach > 0:
        first, end = gaps, np.searchsorted(words_before, words_before[gaps] + reach).clip(0, count)
    else:
        first = (np.searchsorted(words_before, words_before[gaps] + reach, "right") - 1).clip(0)
        end = gaps
    rows = np.repeat(np.arange(len(gaps)), end - first)
    units = np.arange(len(rows)) - np.searchsorted(rows, rows) + first[rows]
    distance = np.abs(words_before[units + (reach < 0)] - words_before[gaps[rows]])
    weights = (1 - 0.8 * distance / abs(reach)).astype(np.float32)
    return sparse.csr_array((weights, (rows, units)), shape=(len(gaps), count))


def _cosines(first: Any, second: Any) -> Floats:
    lengths = np.sqrt((first * first).sum(axis=1) * (second * second).sum(axis=1))
    return np.asarray((first * second).sum(axis=1) / (lengths + 1e-9), dtype=np.float64)
