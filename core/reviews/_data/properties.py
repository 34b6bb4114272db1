"""Properties: the clusters of phrases with their labels and thresholds, and the user's own."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Literal
from zlib import crc32

import numpy as np
import pandas as pd

from core._archive import require, saved
from core._errors import InputError
from core.reviews._data.arrays import NOWHERE, Floats, Integers, dense, membership
from core.reviews._data.phrases import Phrases
from core.text.masking import MASK
from core.text.tokens import whole_words, words

LOWEST_THRESHOLD = 1e-9  # so that no property is found without evidence
LONGEST_LABEL = 120  # characters

_ADDRESS = re.compile(rf"://|www\.|@|{MASK}")
_BARE_TOPIC = re.compile(r"\b(?:problems?|issues?)$", re.IGNORECASE)

Kind = Literal["request", "general"] | None

OwnSide = Literal["con", "request", "pro", "topic"]

OWN_PREFIX = "own-"

_POLARITY_OF_SIDE = {"con": "-", "request": "-", "pro": "+", "topic": None}


@saved("Properties", cluster_of="homes")
@dataclass(frozen=True, eq=False)
class Properties:
    """The most mentioned cluster comes first, and none is empty.

    `kinds` and `aspects` have an entry for each cluster, or may be left out.
    """

    cluster_of: Integers  # each phrase's cluster, or NOWHERE
    confidence: Floats  # for each phrase
    ids: Sequence[str]
    labels: Sequence[str]
    thresholds: Floats
    kinds: Sequence[Kind] = ()  # "general" is praise or blame of the whole, which is no property
    aspects: Sequence[str | None] = ()  # the name that it nests under
    correlations: Floats | None = None  # (clusters, clusters), NaN where unknown

    def __post_init__(self) -> None:
        clusters = len(self.ids)
        for name in ("kinds", "aspects"):
            object.__setattr__(self, name, tuple(getattr(self, name)) or (None,) * clusters)
            require(len(getattr(self, name)) == clusters, "sizes differ")
        require(set(self.kinds) <= {None, "request", "general"}, "no such kind")
        require(self.correlations is None or self.correlations.shape == (clusters,) * 2, "sizes")
        require(len(set(self.ids)) == len(self.labels) == len(self.thresholds), "sizes differ")
        require(
            set(self.cluster_of.tolist()) - {NOWHERE} == set(range(clusters)), "a cluster is empty"
        )
        require(self.cluster_of.shape == self.confidence.shape, "sizes differ")
        require(np.isfinite(np.r_[self.thresholds, self.confidence]).all(), "not a number")

    def members(self, cluster: int) -> Integers:
        return np.flatnonzero(self.cluster_of == cluster)

    def with_thresholds(self, changes: Mapping[str, float]) -> "Properties":
        thresholds = self.thresholds.copy()
        for cluster, value in changes.items():
            if not (isinstance(value, Real) and 0 <= float(value) <= 1):
                raise InputError(f"The threshold of {cluster!r} is {value!r}. Choose 0 to 1.")
            thresholds[_place_of(cluster, self.ids)] = max(value, LOWEST_THRESHOLD)
        return replace(self, thresholds=thresholds)

    def with_moves(self, moves: Mapping[str, str | None], phrases: Phrases) -> "Properties":
        """An unknown cluster id starts a cluster, which its most used phrase labels."""
        new_ids = sorted(set(moves.values()) - {None, *self.ids}, key=str)
        ids = [*self.ids, *map(str, new_ids)]
        cluster_of, confidence = self.cluster_of.copy(), self.confidence.copy()
        for phrase, cluster in moves.items():
            row = phrases.row_of(phrase)
            cluster_of[row] = NOWHERE if cluster is None else ids.index(str(cluster))
            confidence[row] = cluster is not None
        kept, cluster_of = by_mentions(cluster_of, phrases.counts)
        labels = []
        for number, old in enumerate(kept):
            rows = np.flatnonzero(cluster_of == number)
            if np.ptp(phrases.signs[rows]):
                raise InputError(f"Cluster {ids[old]} would mix pros and cons. Keep them apart.")
            labels.append(self.labels[old] if old < len(self.ids) else phrases.texts[rows[0]])
        sources, targets = (
            membership(side, side.max() + 1) for side in (self.cluster_of, cluster_of)
        )
        moved = dense(sources.T @ (targets * phrases.counts[:, None]))  # mentions, old by new
        is_old = kept < len(self.ids)
        # A new cluster is of the kind and aspect of the one that gave it most, but a part that is
        # taken from general praise or blame is a property.
        parents = np.where(is_old, kept, np.where(moved.any(axis=0), moved.argmax(axis=0), NOWHERE))
        kinds, aspects = [*self.kinds, None], [*self.aspects, None]
        parents[~is_old & [kinds[parent] == "general" for parent in parents]] = NOWHERE
        return Properties(
            cluster_of,
            confidence,
            [ids[old] for old in kept],
            labels,
            self._inherited_thresholds(moved),
            [kinds[parent] for parent in parents],
            [aspects[parent] for parent in parents],
            self._inherited_correlations(moved, np.where(is_old, kept, NOWHERE)),
        )

    def with_labels(self, changes: Mapping[str, str]) -> "Properties":
        labels = list(self.labels)
        for cluster, label in changes.items():
            labels[_place_of(cluster, self.ids)] = label
        return replace(self, labels=labels)

    def _inherited_correlations(self, moved: Floats, before: Integers) -> Floats | None:
        """Known only for a cluster that is still mostly what it was, and took in no other."""
        if self.correlations is None:
            return None
        mostly = moved > moved.sum(axis=1, keepdims=True) / 2
        is_same = (before != NOWHERE) & mostly[before, range(len(before))] & (mostly.sum(0) == 1)
        known = np.outer(is_same, is_same)
        return np.where(known, self.correlations[np.ix_(before, before)], np.nan)

    def _inherited_thresholds(self, moved: Floats) -> Floats:
        """The lowest of the clusters that went into each, so that a merge loses no review."""
        mostly = moved > moved.sum(axis=1, keepdims=True) / 2
        inherits = mostly | (~mostly.any(axis=0) & (moved == moved.max(axis=0)) & (moved > 0))
        lowest = np.where(inherits, self.thresholds[:, None], np.inf).min(axis=0)
        return np.where(inherits.any(axis=0), lowest, np.median(self.thresholds))


def by_mentions(cluster_of: Integers, counts: Integers) -> tuple[Integers, Integers]:
    """The clusters with phrases, most mentioned first, and each phrase's place among them."""
    if (cluster_of == NOWHERE).all():
        raise InputError("No phrase would be left in any cluster. Keep at least one.")
    mentions = np.bincount(cluster_of[cluster_of != NOWHERE], counts[cluster_of != NOWHERE])
    kept = np.argsort(-mentions, kind="stable")[: np.count_nonzero(mentions)]
    places = np.full(len(mentions) + 1, NOWHERE, dtype=np.int32)  # the last is for NOWHERE
    places[kept] = range(len(kept))
    return kept, places[cluster_of]


def label_fault(label: str, most_words: int) -> str | None:
    """Why a text cannot be a finding's label, whether a reviewer or a language model wrote it."""
    if len(whole_words(label)) > most_words or len(label) > LONGEST_LABEL:
        return "too many words"
    if _ADDRESS.search(label):
        return "an address"
    if _BARE_TOPIC.search(label):
        return "a topic, and no statement"
    return None


def _place_of(cluster: str, ids: Sequence[str]) -> int:
    if cluster not in ids:
        raise InputError(f"There is no cluster {cluster!r}. Give an id from model.clusters().")
    return ids.index(cluster)


@saved("OwnProperty")
@dataclass(frozen=True)
class OwnProperty:
    """A review has it if one of its clauses holds the words of an example, or means much the same.

    examples: words, phrases or sentences. With none, the name is the example.
    side: the list that it is shown in, and the tone that a clause must have. A "topic" takes any.
    right, wrong: clauses that do and do not have it. They sway the clauses most like them too.
    """

    name: str
    examples: Sequence[str] = ()
    side: OwnSide = "con"
    right: Sequence[str] = ()
    wrong: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", " ".join(self.name.split()))
        for part in ("examples", "right", "wrong"):
            object.__setattr__(self, part, _tidy(getattr(self, part)))
        if not self.name:
            raise InputError("A property needs a name. Type one.")
        if self.side not in _POLARITY_OF_SIDE:
            raise InputError(
                f"{self.side!r} is no side. Choose one of: {', '.join(_POLARITY_OF_SIDE)}."
            )
        if empty := [text for text in self.examples or [self.name] if not words(text)]:
            raise InputError(f"{empty[0]!r} holds no word to look for. Give words or sentences.")
        if both := set(self.right) & set(self.wrong):
            raise InputError(f"{both.pop()!r} is marked both right and wrong. Choose one.")

    @property
    def id(self) -> str:
        """In place of a cluster's id. It follows the name, and so is the same in every model."""
        return f"{OWN_PREFIX}{crc32(self.name.casefold().encode(errors='replace')):08x}"


def own_table(properties: Sequence[OwnProperty]) -> pd.DataFrame:
    """With the columns of `Model.clusters` that describe a property."""
    rows = [
        (
            own.id,
            own.name,
            _POLARITY_OF_SIDE[own.side],
            own.name,
            own.side if own.side == "request" else None,
        )
        for own in properties
    ]
    return pd.DataFrame(rows, columns=["id", "label", "polarity", "aspect", "kind"], dtype="str")


def _tidy(texts: str | Iterable[str]) -> tuple[str, ...]:
    given = [texts] if isinstance(texts, str) else texts
    return tuple(dict.fromkeys(" ".join(text.split()) for text in given if text.strip()))


LONGEST_WORDING, LONGEST_QUOTE = LONGEST_LABEL, 400  # characters


@saved("BriefChoices")
@dataclass(frozen=True)
class BriefChoices:
    """A person's say in the brief. Findings go by their ids, and a quote by its text."""

    title: str | None = None
    left_out: Collection[str] = ()
    wordings: Mapping[str, str] = field(default_factory=dict)
    quotes: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.left_out, str):
            object.__setattr__(self, "left_out", (self.left_out,))
        for texts, longest in (
            ([self.title or "", *self.wordings.values()], LONGEST_WORDING),
            (self.quotes.values(), LONGEST_QUOTE),
        ):
            if len(text := max(texts, key=len, default="")) > longest:
                raise InputError(
                    f"“{text[:30]}…” is too long for one page. Cut it to {longest} characters."
                )

    def titled(self, title: str | None) -> "BriefChoices":
        return replace(self, title=title) if title else self
