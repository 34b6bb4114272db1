"""Counting mentions by product as they stream past, and keeping the best evidence of each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.reviews._data.corpus import Review
from core.text.tokens import words

EVERYTHING = "All reviews"
UNNAMED = "(no product)"
QUOTES = 3  # kept for each property of each product

_MOST_ROWS_WAITING = 300_000
_PRODUCTS_A_SHARD = 4000


@dataclass(slots=True)
class _Product:
    number: int
    reviews: int = 0
    rated: int = 0
    stars: float = 0.0


class Tally:
    """Its size grows with the products and their properties, and not with the reviews."""

    def __init__(self) -> None:
        self.words = 0
        self._products: dict[str | None, _Product] = {}
        self._waiting: list[pd.DataFrame] = []
        self._shards: dict[int, pd.DataFrame] = {}  # so that a merge never copies every quote

    def add(self, reviews: Sequence[Review], mentions: pd.DataFrame) -> None:
        """`mentions` is as `ScoredBatch.mentions` gives it for these reviews."""
        numbers = np.array(list(map(self._count, reviews)), dtype=np.int32)
        rows = mentions["row"].to_numpy()
        owned = mentions.drop(columns="row").assign(product=numbers[rows], reviews=np.int32(1))
        self._waiting.append(owned)
        if sum(map(len, self._waiting)) > _MOST_ROWS_WAITING:
            self._merge()

    def products(self) -> pd.DataFrame:
        """Indexed by the numbers that `quotes` uses."""
        unnamed = EVERYTHING if len(self._products) == 1 else UNNAMED
        rows = [
            (unnamed if name is None else name, p.reviews, p.stars / p.rated if p.rated else np.nan)
            for name, p in self._products.items()
        ]
        return pd.DataFrame(rows, columns=["product", "reviews", "rating"])

    def quotes(self) -> pd.DataFrame:
        """The best evidence of each product and property, whose first row holds its count."""
        if self._waiting:
            self._merge()
        return pd.concat(self._shards.values(), ignore_index=True)

    def _merge(self) -> None:
        new, self._waiting = pd.concat(self._waiting, ignore_index=True), []
        for shard in range(1 + len(self._products) // _PRODUCTS_A_SHARD):
            rows = new[new["product"] // _PRODUCTS_A_SHARD == shard]
            self._shards[shard] = best_quotes(pd.concat([self._shards.get(shard), rows]))

    def _count(self, review: Review) -> int:
        product = self._products.get(review.product)
        if product is None:
            product = self._products[review.product] = _Product(len(self._products))
        product.reviews += 1
        if review.rating is not None:
            product.rated += 1
            product.stars += review.rating
        self.words += word_count(" ".join([review.text, *(p.text for p in review.keyphrases)]))
        return product.number


def best_quotes(table: pd.DataFrame) -> pd.DataFrame:
    """The few best distinct quotes of each product and property. The first takes all the count."""
    # There may be millions of rows, so they are chosen by their numbers and copied only once.
    keys = table["product"].to_numpy(np.int64) << 16 | table["column"].to_numpy()
    order = np.lexsort((-table["merit"].to_numpy(), keys))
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


def word_count(text: str) -> int:
    """Spaces part the words of ASCII text, and are far quicker to find."""
    return len(text.split() if text.isascii() else words(text))
