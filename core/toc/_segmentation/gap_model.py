"""The learned odds that a section starts at each gap."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.ndimage import uniform_filter1d

from core._archive import Format
from core.toc._network.model import Columns, Network
from core.toc._segmentation.evidence import Content, Floats, contrasts, cues
from core.toc._segmentation.units import Units

SHIPPED = Path(__file__).with_name("gaps.model")

_FORMAT = Format("segmentation model")


@dataclass(frozen=True)
class GapModel:
    """Two linear scores, of wording and of meaning, which a network weighs with the contrasts."""

    cue_columns: Mapping[str, int]
    cue_weights: Floats
    meaning_weights: Floats
    with_embeddings: Network
    words_alone: Network

    def log_odds(self, units: Units, content: Content) -> Floats:
        scores = [cue_matrix(units, self.cue_columns) @ self.cue_weights]
        if content.embeddings is None:
            return self.words_alone.score(features(units, content, scores))
        scores.append(meaning_matrix(content.embeddings) @ self.meaning_weights)
        return self.with_embeddings.score(features(units, content, scores))

    def to_bytes(self) -> bytes:
        arrays = {"cue_weights": self.cue_weights, "meaning_weights": self.meaning_weights}
        data: dict[str, Any] = {"cues": list(self.cue_columns)}
        networks = {"with_embeddings": self.with_embeddings, "words_alone": self.words_alone}
        for tag, network in networks.items():
            data[tag], own = network.pack(tag)
            arrays |= own
        return _FORMAT.pack(data, {name: each.astype(np.float32) for name, each in arrays.items()})


@cache
def shipped_model() -> GapModel:
    with _FORMAT.open(SHIPPED) as archive:
        data, arrays = archive.data, archive.arrays
        return GapModel(
            {cue: column for column, cue in enumerate(data["cues"])},
            arrays["cue_weights"],
            arrays["meaning_weights"],
            *(Network.unpack(tag, data[tag], arrays) for tag in ("with_embeddings", "words_alone")),
        )


def cue_matrix(units: Units, columns: Mapping[str, int]) -> sparse.csr_array:
    rows = [sorted({columns[cue] for cue in found if cue in columns}) for found in cues(units)]
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    indices = np.array([column for row in rows for column in row], dtype=np.int32)
    return sparse.csr_array((np.ones(len(indices)), indices, ends), (len(rows), len(columns)))


def meaning_matrix(embeddings: NDArray[np.float32]) -> NDArray[np.float32]:
    """The units after and before each gap, and what they share, on like scales."""
    after = embeddings - embeddings.mean(axis=0)
    before = np.roll(after, 1, axis=0)
    return np.hstack([6 * after, 4 * before, 30 * after * before])


def features(units: Units, content: Content, scores: list[Floats]) -> Columns:
    """What the network sees of each gap. With the wording's score alone, it sees no embeddings."""
    if len(scores) == 1:
        content = replace(content, embeddings=None)
    before, total = content.words_before[:-1], content.words_before[-1]
    lengths = np.log1p(np.diff(content.words_before))
    questions = np.array([text.endswith("?") for text in units.texts], dtype=float)
    table = np.column_stack(
        [
            contrasts(content),
            *(column for score in scores for column in _in_context(score)),
            # Only nearness to an end matters, or a book would lie outside all that was learned.
            np.log1p(before.clip(max=3000)),
            np.log1p((total - before).clip(max=3000)),
            before / max(total, 1),
            np.roll(lengths, -1),
            uniform_filter1d(lengths, 21) - lengths.mean(),
            uniform_filter1d(questions, 21),
        ]
    )
    return {str(place): column for place, column in enumerate(table.T)}


def _in_context(score: Floats) -> list[Floats]:
    centred = score - score.mean()
    nearby = uniform_filter1d(centred, 5)
    return [
        *(np.roll(centred, shift) for shift in range(-2, 3)),
        centred - uniform_filter1d(centred, 15),
        np.roll(nearby, 3),
        np.roll(nearby, -3),
    ]
