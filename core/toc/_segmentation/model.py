"""The trained model: the log odds that a section starts at each gap, and how many to expect."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.special import expit

from core._archive import Format
from core.toc._network import Network
from core.toc._segmentation.evidence import UnitContent, contrasts, cues
from core.toc._segmentation.units import Floats, Units

_STRETCH = 300  # words over which the density of a text is measured

SHIPPED = Path(__file__).parents[1] / "_shipped" / "gaps.model"

_FORMAT = Format("segmentation model")
_WEIGHT_TAGS = (
    "cue_weights",
    "meaning_weights",
    "advert_weights",
    "join_weights_words",
    "join_weights_embeddings",
)
_COUNT_TAGS = ("count-weights", "count-lowest", "count-highest")


@dataclass(frozen=True)
class CountModel:
    """The log of the count is linear in `count_features`, within the ranges that were learned."""

    weights: Floats  # the last is the intercept
    lowest: Floats
    highest: Floats

    def expected(self, features: Floats) -> float:
        return math.exp(
            features.clip(self.lowest, self.highest) @ self.weights[:-1] + self.weights[-1]
        )


def count_features(log_odds: Floats, words: list[list[str]], *, is_english: bool) -> Floats:
    """The log of the sections that the gaps suggest and, in English, of the text's density.

    That is the letters of new words in each stretch: a text that says little has long sections.
    """
    suggested = 1 + expit(log_odds[1:]).sum()
    if not is_english:
        return np.log([suggested])
    flat = [word for unit in words for word in unit]
    stretches = [flat[i : i + _STRETCH] for i in range(0, max(len(flat) - _STRETCH, 1), _STRETCH)]
    return np.log([suggested, np.mean([sum(map(len, set(s))) / len(s) for s in stretches])])


class Variant(NamedTuple):
    """For English or for any language, with embeddings or on words alone."""

    network: Network
    count_model: CountModel


class Gaps(NamedTuple):
    """For the gap before each unit."""

    log_odds: Floats
    count_model: CountModel  # the one that was learned from such odds


def variant_tag(is_english: bool, embeds: bool) -> str:
    return ("english" if is_english else "any") + ("-embeddings" if embeds else "-words")


@dataclass(frozen=True)
class GapModel:
    """A network weighs the contrasts and, in English, two linear scores of wording and meaning.

    The other weights are of logistic regressions: whether a unit is in an advert, by its cues, and
    whether a cut joins two texts, without embeddings and with.
    """

    cue_columns: Mapping[str, int]
    cue_weights: Floats
    meaning_weights: Floats
    advert_weights: Floats
    join_weights_words: Floats
    join_weights_embeddings: Floats
    variants: Mapping[str, Variant]

    def gaps(self, units: Units, content: UnitContent, *, is_english: bool) -> Gaps:
        scores = [cue_matrix(units, self.cue_columns) @ self.cue_weights] if is_english else []
        if is_english and content.embeddings is not None:
            scores.append(meaning_matrix(content.embeddings) @ self.meaning_weights)
        network, counts = self.variants[variant_tag(is_english, content.embeddings is not None)]
        table = features(units, contrasts(content), scores)
        log_odds = network.score(dict(zip(feature_names(table), table.T, strict=True)))
        return Gaps(log_odds.astype(float), counts)

    def to_bytes(self) -> bytes:
        arrays = {name: getattr(self, name) for name in _WEIGHT_TAGS}
        networks = {}
        for tag, (network, counts) in self.variants.items():
            networks[tag], own = network.pack(tag)
            parts = (counts.weights, counts.lowest, counts.highest)
            arrays |= own | {f"{tag}/{n}": a for n, a in zip(_COUNT_TAGS, parts, strict=True)}
        single = {name: array.astype(np.float32) for name, array in arrays.items()}
        return _FORMAT.pack({"cues": list(self.cue_columns), "networks": networks}, single)


@cache
def shipped_model() -> GapModel:
    with _FORMAT.open(SHIPPED) as archive:
        arrays = archive.arrays
        variants = {
            tag: Variant(
                Network.unpack(tag, network, arrays),
                CountModel(*(arrays[f"{tag}/{name}"] for name in _COUNT_TAGS)),
            )
            for tag, network in archive.data["networks"].items()
        }
        columns = {cue: column for column, cue in enumerate(archive.data["cues"])}
        return GapModel(columns, variants=variants, **{tag: arrays[tag] for tag in _WEIGHT_TAGS})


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


def feature_names(table: Floats) -> list[str]:
    return [str(place) for place in range(table.shape[1])]


def features(units: Units, differences: Floats, scores: Sequence[Floats]) -> Floats:
    """What the network sees of each gap: its `contrasts`, its linear scores and its place."""
    words_before = units.words_before
    before, total = words_before[:-1], words_before[-1]
    lengths = np.log1p(np.diff(words_before))
    questions = np.array([text.endswith(("?", "？")) for text in units.texts], dtype=float)
    return np.column_stack(
        [
            differences,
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


def _in_context(score: Floats) -> list[Floats]:
    centred = score - score.mean()
    nearby = uniform_filter1d(centred, 5)
    return [
        *(np.roll(centred, shift) for shift in range(-2, 3)),
        score,
        *(centred - uniform_filter1d(centred, width) for width in (15, 41)),
        gaussian_filter1d(centred, 8),
        np.roll(uniform_filter1d(centred, 15), 8) - np.roll(uniform_filter1d(centred, 15), -7),
        np.roll(nearby, 3),
        np.roll(nearby, -3),
    ]
