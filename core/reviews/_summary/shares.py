"""A tally as tables: each property's share of each product's reviews, and its evidence."""

from functools import cached_property

import numpy as np
import pandas as pd

from core.reviews._data.arrays import NOWHERE, Integers
from core.reviews._summary.names import find_name
from core.reviews._summary.proportions import wilson_interval
from core.reviews._summary.tally import EVERYTHING, Tally, best_quotes, word_count
from core.text.plurals import counted

_NAMED = 3  # pros and cons beside each product
_SIDES = {"+": "pros", "-": "cons", "": "keyphrases"}


class Shares:
    """A `product` is a row of `products`, or NOWHERE for all, and a `column` of `properties`."""

    def __init__(self, clusters: pd.DataFrame, tally: Tally) -> None:
        shown = clusters[["id", "label", "polarity", "aspect"]]
        self.properties = shown.rename(columns={"id": "cluster"})
        self.products, self.quotes = tally.products(), tally.quotes()
        self.reviews = int(self.products["reviews"].sum())
        self._counts = self.quotes[["product", "column", "reviews"]].query("reviews > 0")
        self._totals = np.bincount(self._counts["column"], self._counts["reviews"], len(shown))
        self._sides = self.properties["polarity"].fillna("").map(_SIDES)
        self.sides = [side for side in _SIDES.values() if side in set(self._sides)]
        lengths = np.array([word_count(label) for label in shown["label"]])
        self.compression_rate = float(lengths[self._counts["column"]].sum() / max(tally.words, 1))

    @property
    def headline(self) -> str:
        count = len(self.products)
        of_products = f" of {count:,} products" if count > 1 else ""
        return (
            f"{counted(self.reviews, 'review')}{of_products}, "
            f"summarized in {self.compression_rate:.2%} of their words."
        )

    @cached_property
    def product_table(self) -> pd.DataFrame:
        table = self.products.copy()
        ranked = self._counts.sort_values("reviews", ascending=False, kind="stable")
        labels, sides = self.properties["label"].tolist(), self._sides.to_numpy()[ranked["column"]]
        for side in self.sides:
            best = ranked[sides == side].groupby("product").head(_NAMED)
            named: list[list[str]] = [[] for _ in table.index]
            for product, column in zip(best["product"], best["column"], strict=True):
                named[product].append(labels[column])
            table[side] = ["; ".join(names) for names in named]
        return table.sort_values("reviews", ascending=False, kind="stable")

    def product_number(self, product: str) -> int:
        return find_name(product, self.products["product"], "product")

    def quotes_of(self, product: str | None) -> pd.DataFrame:
        if product is None:
            return self._pooled
        return self.quotes[self.quotes["product"] == self.product_number(product)]

    def found(self, products: Integers, columns: list[int] | None = None) -> Integers:
        """(products, properties): how many reviews have each."""
        columns = list(self.properties.index) if columns is None else columns
        chosen = self._counts["product"].isin(products) & self._counts["column"].isin(columns)
        table = self._counts[chosen].pivot(index="product", columns="column", values="reviews")
        return np.asarray(table.reindex(products, columns=columns).fillna(0), dtype=np.int64)

    def described(self, counts: pd.DataFrame) -> pd.DataFrame:
        """From rows of `product`, `column` and `reviews`."""
        found, sizes = counts["reviews"].to_numpy(), self._sizes(counts)
        low, high = wilson_interval(found, sizes)
        overall = self._totals[counts["column"]] / self.reviews
        return self._named(counts).assign(
            reviews=found, share=found / sizes, low=low, high=high, overall=overall
        )

    def table(self, quotes: pd.DataFrame) -> pd.DataFrame:
        counts = self._in_order(quotes[quotes["reviews"] > 0])
        return self.described(counts).assign(evidence=counts["evidence"].array)

    def aspects(self, quotes: pd.DataFrame) -> pd.DataFrame:
        found = self.table(quotes)
        sides = found["polarity"].fillna("").map(_SIDES)
        table = found.groupby(["aspect", sides], sort=False)["share"].sum().unstack(fill_value=0.0)
        table = table.reindex(columns=self.sides, fill_value=0.0).rename_axis(columns=None)
        order = table.sum(axis=1).sort_values(ascending=False, kind="stable").index
        return table.loc[order].reset_index()

    def evidence(self, quotes: pd.DataFrame) -> pd.DataFrame:
        quotes = self._in_order(quotes)
        quotes = quotes[quotes["evidence"] != ""].reset_index(drop=True)
        start = quotes["start"].astype("Int64").where(quotes["start"] != NOWHERE)
        return self._named(quotes).assign(
            review=quotes["review"],
            evidence=quotes["evidence"],
            start=start,
            end=start + quotes["evidence"].str.len(),
        )

    @cached_property
    def _pooled(self) -> pd.DataFrame:
        return best_quotes(self.quotes.assign(product=NOWHERE))

    def _sizes(self, rows: pd.DataFrame) -> Integers:
        # NOWHERE, for all the reviews together, picks the last entry.
        return np.asarray(np.append(self.products["reviews"], self.reviews)[rows["product"]])

    def _in_order(self, quotes: pd.DataFrame) -> pd.DataFrame:
        totals = quotes.groupby(["product", "column"])["reviews"].transform("sum")
        return quotes.take(np.lexsort((-totals, quotes["product"], -self._sizes(quotes))))

    def _named(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = pd.array([*self.products["product"], EVERYTHING], dtype="str")
        table = self.properties.take(rows["column"]).reset_index(drop=True)
        table.insert(0, "product", names[rows["product"].to_numpy()])
        return table
