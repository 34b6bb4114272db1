"""The low-rated reviews in which no complaint or request was found."""

from collections import Counter
from collections.abc import Sequence
from math import log

import numpy as np
import pandas as pd

from core.reviews._data.arrays import Flags
from core.reviews._data.clauses import text_of
from core.reviews._data.corpus import Review

_SCALES = (1, 5, 10, 100)
_LOW = 0.4  # of the scale: two stars of five


def highest_low_rating(top: float) -> float:
    """`top` is the highest rating given, which tells the scale."""
    return _LOW * next((scale for scale in _SCALES if top <= scale), top)


def _words(review: Review) -> list[str]:
    return list(dict.fromkeys(review.full_text.lower().split()))


class UnexplainedCollector:
    """The scale is known only at the end, so it keeps the `most` lowest rated, or all."""

    def __init__(self, most: int | None) -> None:
        self._most = most
        self._reviews: list[Review] = []

    def add(self, reviews: Sequence[Review], explained: Flags) -> None:
        rest = (reviews[row] for row in np.flatnonzero(~explained).tolist())
        self._reviews += [review for review in rest if review.rating is not None]
        if self._most and len(self._reviews) > 2 * self._most:
            self._keep_lowest()

    def _keep_lowest(self) -> None:
        if self._most and len(self._reviews) > self._most:
            self._reviews.sort(key=lambda review: (review.rating, -len(review.text)))
            del self._reviews[self._most :]

    def result(self, at_most: float) -> pd.DataFrame:
        """Those with the most words in common with the others first, and so garbled text last."""
        self._keep_lowest()
        low = [r for r in self._reviews if r.rating is not None and r.rating <= at_most]
        uses = Counter(word for review in low for word in _words(review))
        low.sort(key=lambda r: (-sum(log(uses[word]) for word in _words(r)), -len(r.text)))
        rows = [(r.id, r.product, r.rating, r.date and r.date.isoformat(), text_of(r)) for r in low]
        kinds = {"review": "str", "product": "str", "rating": float, "date": "str", "text": "str"}
        return pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
