"""What a summary keeps of the reviews as they stream past.

That is a few bytes for each review, which drivers, trends and groups need, the best quotes for each
property of each product, and the low-rated reviews in which no complaint was found.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers
from core.reviews._data.clauses import text_of
from core.reviews._data.corpus import Review
from core.reviews._summary.checks import Correction
from core.reviews._summary.scoring import Matches

EVERYTHING, UNNAMED, POOLED = "All reviews", "(no product)", "(other)"
QUOTES = 3  # kept for each property of each product

_MOST_VALUES = 10_000  # of a column; later ones are pooled, as names and links would fill memory
_MOST_ROWS_WAITING = 500_000
_PRODUCTS_A_SHARD = 4000
_MOST_SAMPLED = 100_000  # quotes
_MOST_PROPERTIES, _CHECKSUMS = 2**16, 2**32  # the values that a `column` and a `wording` can take
_GRADES = 1024  # for each unit of a quote's quality
_SCALES = (1, 5, 10, 100)
_LOW = 0.4  # of the scale: two stars of five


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


class Tally:
    """`sample` holds mentions from any time: all of them, unless the file is large."""

    def __init__(self) -> None:
        self.words = self._reviews = 0
        self.sample = pd.DataFrame()
        self.products: dict[str | None, int] = {}
        self._batches: list[tuple[Any, ...]] = []
        self._values: dict[str, dict[str, int]] = defaultdict(dict)  # each column's, numbered
        self._codes: dict[str, list[tuple[int, Integers]]] = defaultdict(list)
        self._waiting: list[pd.DataFrame] = []
        self._shards: dict[int, pd.DataFrame] = {}  # so that a merge never copies every quote

    def add(self, reviews: Sequence[Review], matches: Matches) -> None:
        known = self.products
        products = np.array([known.setdefault(r.product, len(known)) for r in reviews], np.int32)
        ratings = np.array([review.rating for review in reviews], dtype=float)
        days = np.array([r.date.toordinal() if r.date else 0 for r in reviews], dtype=np.int32)
        self._batches.append(
            (products, ratings, days, matches.found, matches.predicted, matches.general)
        )
        for column in dict.fromkeys(name for review in reviews for name in review.fields):
            codes = [self._code(column, review.fields.get(column)) for review in reviews]
            self._codes[column].append((self._reviews, np.array(codes, dtype=np.int16)))
        rows = matches.mentions["row"].to_numpy(np.int32)
        placed = {"row": rows + self._reviews, "product": products[rows], "reviews": np.int32(1)}
        self._waiting.append(matches.mentions.assign(**placed))
        self.words += int(matches.words.sum())
        self._reviews += len(reviews)
        if sum(map(len, self._waiting)) > _MOST_ROWS_WAITING:
            self._merge()

    def add_uncounted(self, products: Integers, columns: Integers) -> None:
        """These properties get a row in these products' tables, with no review and no quote."""
        numbers = dict.fromkeys(["row", "quality", "wording", "reviews"], 0) | {"start": NOWHERE}
        rows = pd.DataFrame({"product": products, "column": columns, "review": "", "evidence": ""})
        like = self._waiting[0] if self._waiting else self.sample
        self._waiting.append(rows.assign(**numbers).astype(like.dtypes))

    def observations(self) -> Observations:
        parts = map(np.concatenate, zip(*self._batches, strict=True))
        products, ratings, days, found, predicted, general = parts
        fields = {column: self._field(column) for column in self._codes}
        return Observations(products, ratings, days, fields, found, predicted, general)

    def product_names(self) -> list[str]:
        unnamed = EVERYTHING if len(self.products) == 1 else UNNAMED
        return [unnamed if name is None else name for name in self.products]

    def quotes(self) -> pd.DataFrame:
        """The best evidence of each product and property, whose first row holds its count."""
        if self._waiting:
            self._merge()
        return pd.concat(self._shards.values(), ignore_index=True)

    def _code(self, column: str, value: str | None) -> int:
        if not value:
            return NOWHERE
        values = self._values[column]
        if len(values) >= _MOST_VALUES and value not in values:
            value = POOLED
        return values.setdefault(value, len(values))

    def _field(self, column: str) -> pd.Categorical:
        codes = np.full(self._reviews, NOWHERE, dtype=np.int16)
        for first, part in self._codes[column]:
            codes[first : first + len(part)] = part
        return pd.Categorical.from_codes(codes, pd.Index(list(self._values[column]), dtype=object))

    def _merge(self) -> None:
        new, self._waiting = pd.concat(self._waiting, ignore_index=True), []
        for shard in range(1 + len(self.products) // _PRODUCTS_A_SHARD):
            rows = new[new["product"] // _PRODUCTS_A_SHARD == shard]
            self._shards[shard] = best_quotes(pd.concat([self._shards.get(shard), rows]))
        days = np.concatenate([days for _, _, days, *_ in self._batches])
        self.sample = _sampled(pd.concat([self.sample, new] if len(self.sample) else [new]), days)
        del new, rows
        pa.default_memory_pool().release_unused()  # the quotes that were just replaced


def _sampled(mentions: pd.DataFrame, days: Integers) -> pd.DataFrame:
    """The best of each product, property and week, from the most quoted products down."""
    if len(mentions) <= _MOST_SAMPLED:
        return mentions
    products, columns = (mentions[name].to_numpy(np.int64) for name in ("product", "column"))
    cells = products, columns, days[mentions["row"]] // 7
    keys = np.ravel_multi_index(cells, [each.max() + 1 for each in cells])
    order = np.argsort(-mentions["quality"].to_numpy(), kind="stable")
    places = pd.Series(order).groupby(keys[order], sort=False).cumcount()
    kept = np.lexsort((-np.bincount(products)[products[order]], places))[:_MOST_SAMPLED]
    return mentions.take(np.sort(order[kept]))


def best_quotes(table: pd.DataFrame) -> pd.DataFrame:
    """The few best distinct quotes of each product and property. The first takes all the count."""
    # There may be millions of rows, so they are chosen by their numbers and copied only once.
    keys = table["product"].to_numpy(np.int64) * _MOST_PROPERTIES + table["column"].to_numpy()
    # One key sorts much faster than two, so the quality joins it as a whole number.
    grades = np.round(table["quality"].to_numpy() * _GRADES).astype(np.int64)
    order = np.argsort(keys * (grades.max(initial=0) + 1) - grades, kind="stable")
    keys = keys[order]
    is_first = np.diff(keys, prepend=keys[:1] - 1) != 0
    groups = np.cumsum(is_first) - 1
    totals = np.bincount(groups, table["reviews"].to_numpy()[order]).astype(np.int32)
    wordings = groups * _CHECKSUMS + table["wording"].to_numpy()[order]
    _, distinct = np.unique(wordings, return_index=True)
    distinct.sort()
    places = np.arange(len(distinct)) - np.flatnonzero(is_first[distinct])[groups[distinct]]
    kept = distinct[places < QUOTES]
    best = table.take(order[kept]).reset_index(drop=True)
    return best.assign(reviews=totals[groups[kept]] * is_first[kept])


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
