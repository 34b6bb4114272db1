"""A few bytes for each review: all that drivers, trends and groups need of a file of any size."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers
from core.reviews._data.corpus import Review
from core.reviews._summary.checks import Correction
from core.reviews._summary.matches import Matches

POOLED = "(other)"

_MOST_VALUES = 10_000  # of a column; later ones are pooled, as names and links would fill memory


@dataclass(frozen=True, eq=False)
class Observations:
    products: Integers  # by their numbers in the tally
    ratings: Floats  # NaN where there is none
    days: Integers  # ordinals, and 0 where there is none
    fields: Mapping[str, pd.Categorical]
    found: Flags  # (reviews, properties)
    predicted: Flags  # the same from the text alone
    general: Flags  # (reviews, 2)
    checked: Correction | None = None

    @property
    def correction(self) -> Correction:
        return self.checked or Correction(np.full((self.found.shape[1], 3), np.nan))

    @property
    def shares(self) -> Floats:
        """Each property's, of all the reviews."""
        return self.correction.share(np.arange(self.found.shape[1]), self.found.mean(axis=0))


class ObservationCollector:
    def __init__(self) -> None:
        self._count = 0
        self._batches: list[tuple[Any, ...]] = []
        self._values: dict[str, dict[str, int]] = defaultdict(dict)
        self._codes: dict[str, list[tuple[int, Integers]]] = defaultdict(list)

    def add(self, reviews: Sequence[Review], products: Integers, matches: Matches) -> None:
        ratings = np.array([review.rating for review in reviews], dtype=float)
        days = np.array([r.date.toordinal() if r.date else 0 for r in reviews], dtype=np.int32)
        self._batches.append(
            (products, ratings, days, matches.found, matches.predicted, matches.general)
        )
        for column in dict.fromkeys(name for review in reviews for name in review.fields):
            codes = [self._code(column, review.fields.get(column)) for review in reviews]
            self._codes[column].append((self._count, np.array(codes, dtype=np.int16)))
        self._count += len(reviews)

    def days(self) -> Integers:
        return np.concatenate([batch[2] for batch in self._batches])

    def result(self) -> Observations:
        parts = map(np.concatenate, zip(*self._batches, strict=True))
        products, ratings, days, found, predicted, general = parts
        fields = {column: self._field(column) for column in self._codes}
        return Observations(products, ratings, days, fields, found, predicted, general)

    def _code(self, column: str, value: str | None) -> int:
        if not value:
            return NOWHERE
        values = self._values[column]
        if len(values) >= _MOST_VALUES and value not in values:
            value = POOLED
        return values.setdefault(value, len(values))

    def _field(self, column: str) -> pd.Categorical:
        codes = np.full(self._count, NOWHERE, dtype=np.int16)
        for first, part in self._codes[column]:
            codes[first : first + len(part)] = part
        return pd.Categorical.from_codes(codes, pd.Index(list(self._values[column]), dtype=object))
