"""The distinct keyphrases of a corpus, and which reviews list them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from core._archive import require, saved
from core._errors import InputError
from core.reviews._data.arrays import Flags, Integers, Sparse, count_rows, dense, membership
from core.reviews._data.corpus import Keyphrase, Polarity, Review
from core.text.masking import masked
from core.text.tokens import words

if TYPE_CHECKING:
    import pandas as pd

POLARITIES: dict[int, Polarity] = {1: "+", -1: "-", 0: None}
SIGNS = {polarity: sign for sign, polarity in POLARITIES.items()}


def phrase_of(identity: str) -> Keyphrase:
    """A phrase that has this id."""
    polarity = next((sign for sign in SIGNS if sign and identity.startswith(sign)), None)
    return Keyphrase(identity.removeprefix(polarity or ""), polarity)


@saved("Phrases")
@dataclass(frozen=True, eq=False)
class Phrases:
    """The most frequent come first, each in its most frequent spelling."""

    ids: Sequence[str]
    texts: Sequence[str]
    signs: Integers  # 1 for a pro, -1 for a con, 0 for a plain keyphrase
    counts: Integers  # of the reviews that list it

    def __post_init__(self) -> None:
        require(len(self.ids) == len(self.texts) == len(self.signs) == len(self.counts), "sizes")
        require((abs(self.signs) <= 1).all() and (self.counts > 0).all(), "no such sign or count")

    @classmethod
    def of(cls, reviews: Iterable[Review]) -> "Phrases":
        spellings: dict[str, Counter[Keyphrase]] = defaultdict(Counter)
        for review in reviews:
            for identity, phrase in {p.id: p for p in review.keyphrases}.items():
                if identity.lstrip("+-"):
                    spellings[identity][phrase] += 1
        ids = sorted(spellings, key=lambda name: (-spellings[name].total(), len(name), name))
        usual = [
            max(uses, key=lambda phrase: (uses[phrase], phrase.text.islower()))
            for uses in map(spellings.__getitem__, ids)
        ]
        return cls(
            ids,
            [masked(phrase.text) for phrase in usual],
            np.array([SIGNS[phrase.polarity] for phrase in usual], dtype=np.int8),
            np.array([spellings[name].total() for name in ids], dtype=np.int32),
        )

    @classmethod
    def from_ids(cls, known: Mapping[str, tuple[str, int]]) -> "Phrases":
        """Each with its spelling and its count."""
        signs = np.array([SIGNS[phrase_of(name).polarity] for name in known], dtype=np.int8)
        counts = np.array([count for _, count in known.values()], dtype=np.int32)
        return cls(list(known), [text for text, _ in known.values()], signs, counts)

    def __len__(self) -> int:
        return len(self.ids)

    def __add__(self, other: "Phrases") -> "Phrases":
        signs, counts = np.r_[self.signs, other.signs], np.r_[self.counts, other.counts]
        return Phrases([*self.ids, *other.ids], [*self.texts, *other.texts], signs, counts)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {identity: row for row, identity in enumerate(self.ids)}

    def row_of(self, identity: str) -> int:
        if identity not in self.rows:
            raise InputError(f"There is no phrase {identity!r}. Give an id from model.phrases().")
        return self.rows[identity]

    def to_frame(self, rows: Integers) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(
            {
                "id": pd.array([self.ids[row] for row in rows], dtype="str"),
                "text": pd.array([self.texts[row] for row in rows], dtype="str"),
                "polarity": pd.array(
                    [POLARITIES[s] for s in self.signs[rows].tolist()], dtype="str"
                ),
                "count": self.counts[rows].astype(int),
            }
        )

    def listings(self, reviews: Iterable[Review]) -> Sparse:
        """(reviews, phrases), with a 1 where the review lists the phrase."""
        listed = ({phrase.id for phrase in review.keyphrases} for review in reviews)
        rows = [sorted(self.rows[name] for name in names if name in self.rows) for names in listed]
        return count_rows(rows, len(self))

    def listed_clusters(
        self, reviews: Iterable[Review], cluster_of: Integers, clusters: int
    ) -> Flags:
        """(reviews, clusters): whether the review lists a phrase of the cluster."""
        return dense(self.listings(reviews) @ membership(cluster_of, clusters)) > 0


def phrases_in_texts(phrases: Sequence[str], texts: Sequence[str]) -> Sparse:
    """(texts, phrases): how often each phrase occurs in each text, word for word."""
    columns: dict[tuple[str, ...], list[int]] = defaultdict(list)
    lengths: dict[str, set[int]] = defaultdict(set)
    for column, phrase in enumerate(phrases):
        if wording := tuple(words(phrase)):
            columns[wording].append(column)
            lengths[wording[0]].add(len(wording))

    def found_in(text: tuple[str, ...]) -> list[int]:
        return [
            column
            for start, word in enumerate(text)
            for length in lengths.get(word, ())
            if start + length <= len(text)
            for column in columns.get(text[start : start + length], ())
        ]

    return count_rows([found_in(tuple(words(text))) for text in texts], len(phrases))
