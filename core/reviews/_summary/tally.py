"""Counting mentions by product as they stream past, and keeping the best evidence of each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from core.reviews._data.arrays import Integers
from core.reviews._data.corpus import Review
from core.reviews._summary.matches import Matches
from core.reviews._summary.observations import ObservationCollector

EVERYTHING = "All reviews"
UNNAMED = "(no product)"
QUOTES = 3  # kept for each property of each product

_MOST_ROWS_WAITING = 500_000
_PRODUCTS_A_SHARD = 4000
_MOST_SAMPLED = 100_000  # quotes


class Tally:
    """It keeps a few bytes for each review, and a few quotes for each property of each product.

    A `sample` of the mentions holds quotes from any time: all of them, unless the file is large.
    """

    def __init__(self) -> None:
        self.words = self._reviews = 0
        self.sample = pd.DataFrame()
        self.products: dict[str | None, int] = {}
        self.observations = ObservationCollector()
        self._waiting: list[pd.DataFrame] = []
        self._shards: dict[int, pd.DataFrame] = {}  # so that a merge never copies every quote

    def add(self, reviews: Sequence[Review], matches: Matches) -> None:
        known = self.products
        numbers = np.array([known.setdefault(r.product, len(known)) for r in reviews], np.int32)
        self.words += int(matches.words.sum())
        self.observations.add(reviews, numbers, matches)
        rows = matches.mentions["row"].to_numpy(np.int32)
        self._waiting.append(
            matches.mentions.assign(
                row=rows + self._reviews, product=numbers[rows], reviews=np.int32(1)
            )
        )
        self._reviews += len(reviews)
        if sum(map(len, self._waiting)) > _MOST_ROWS_WAITING:
            self._merge()

    def product_names(self) -> list[str]:
        unnamed = EVERYTHING if len(self.products) == 1 else UNNAMED
        return [unnamed if name is None else name for name in self.products]

    def quotes(self) -> pd.DataFrame:
        """The best evidence of each product and property, whose first row holds its count."""
        if self._waiting:
            self._merge()
        return pd.concat(self._shards.values(), ignore_index=True)

    def _merge(self) -> None:
        new, self._waiting = pd.concat(self._waiting, ignore_index=True), []
        for shard in range(1 + len(self.products) // _PRODUCTS_A_SHARD):
            rows = new[new["product"] // _PRODUCTS_A_SHARD == shard]
            self._shards[shard] = best_quotes(pd.concat([self._shards.get(shard), rows]))
        days = self.observations.days()
        self.sample = _sampled(pd.concat([self.sample, new] if len(self.sample) else [new]), days)
        del new, rows
        pa.default_memory_pool().release_unused()  # the quotes that were just replaced


def _sampled(mentions: pd.DataFrame, days: Integers) -> pd.DataFrame:
    """The best of each product, property and week, from the most quoted products down."""
    if len(mentions) <= _MOST_SAMPLED:
        return mentions
    products, columns = (mentions[name].to_numpy(np.int64) for name in ("product", "column"))
    keys = products << 40 | columns << 24 | days[mentions["row"]] // 7
    order = np.argsort(-mentions["merit"].to_numpy(), kind="stable")
    places = pd.Series(order).groupby(keys[order], sort=False).cumcount()
    kept = np.lexsort((-np.bincount(products)[products[order]], places))[:_MOST_SAMPLED]
    return mentions.take(np.sort(order[kept]))


def best_quotes(table: pd.DataFrame) -> pd.DataFrame:
    """The few best distinct quotes of each product and property. The first takes all the count."""
    # There may be millions of rows, so they are chosen by their numbers and copied only once.
    keys = table["product"].to_numpy(np.int64) << 16 | table["column"].to_numpy()
    # One key sorts much faster than two. As a float's bits, a merit keeps its order.
    merits = table["merit"].to_numpy(np.float16).view(np.uint16)
    order = np.argsort(keys << 16 | ~merits, kind="stable")
    keys = keys[order]
    is_first = np.diff(keys, prepend=keys[:1] - 1) != 0
    groups = np.cumsum(is_first) - 1
    totals = np.bincount(groups, table["reviews"].to_numpy()[order]).astype(np.int32)
    _, distinct = np.unique(groups << 32 | table["wording"].to_numpy()[order], return_index=True)
    distinct.sort()
    places = np.arange(len(distinct)) - np.flatnonzero(is_first[distinct])[groups[distinct]]
    kept = distinct[places < QUOTES]
    best = table.take(order[kept]).reset_index(drop=True)
    return best.assign(reviews=totals[groups[kept]] * is_first[kept])
