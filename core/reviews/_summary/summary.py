"""What the reviews of each product say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from core._errors import InputError
from core._files import FilePath, write_file
from core._tables import records
from core.reviews._data.arrays import NOWHERE, Integers
from core.reviews._summary import exports, report
from core.reviews._summary.proportions import standing_out, wilson_interval
from core.reviews._summary.tally import EVERYTHING, Tally, best_quotes, word_count
from core.text.plurals import counted

if TYPE_CHECKING:
    from core.reviews._model import Model

_NAMED = 3  # pros and cons beside each product
_MOST_SUGGESTED = 5
_PRODUCTS_AT_ONCE = 1000
_SIDES = {"+": "pros", "-": "cons", "": "keyphrases"}


class Summary:
    """The properties of each product. `Model.summarize` makes one.

    A `share` is the fraction of the product's reviews that have the property, `low` and `high`
    are its 95% interval, and `overall` is its share of all the reviews. Where a method's
    `product` is None, it describes all the reviews together.
    """

    def __init__(
        self, _model: "Model", _tally: Tally, _name: str, _warnings: Iterable[str]
    ) -> None:
        self._name, self._warnings, self._words = _name, tuple(_warnings), _tally.words
        self._clusters = _model.clusters()[["id", "label", "polarity", "aspect"]].rename(
            columns={"id": "cluster"}
        )
        self._products, self._quotes = _tally.products(), _tally.quotes()
        self._counts = self._quotes[["product", "column", "reviews"]].query("reviews > 0")
        self._reviews = int(self._products["reviews"].sum())
        totals = np.bincount(self._counts["column"], self._counts["reviews"], len(self._clusters))
        self._overall = totals / self._reviews

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._warnings

    @property
    def compression_rate(self) -> float:
        """The words in the labels of every product's properties, over the words in the reviews."""
        lengths = np.array([word_count(label) for label in self._clusters["label"]])
        return float(lengths[self._counts["column"]].sum() / max(self._words, 1))

    def products(self) -> pd.DataFrame:
        """Most reviewed first, with the mean rating and the commonest pros and cons."""
        return self._product_table.reset_index(drop=True)

    def properties(self, product: str | None = None) -> pd.DataFrame:
        """The properties found, the commonest first, each with its best evidence."""
        return self._shares(self._quotes_of(product))

    def to_frame(self) -> pd.DataFrame:
        """`properties` for every product in turn."""
        return self._shares(self._quotes)

    def aspects(self, product: str | None = None) -> pd.DataFrame:
        """Opposite properties side by side: the shares that praise and that blame each aspect."""
        found = self.properties(product)
        sides = found["polarity"].fillna("").map(_SIDES)
        table = found.groupby(["aspect", sides], sort=False)["share"].sum().unstack(fill_value=0.0)
        table = table.reindex(columns=self._sides, fill_value=0.0).rename_axis(columns=None)
        order = table.sum(axis=1).sort_values(ascending=False, kind="stable").index
        return table.loc[order].reset_index()

    def evidence(self, product: str | None = None) -> pd.DataFrame:
        """Up to three quotes for each property. `start` is missing for a listed pro or con."""
        return self._evidence(self._quotes_of(product))

    def compare(self, products: Iterable[str]) -> pd.DataFrame:
        """Every property for each of two or more products, the clearest differences first.

        `differs` is "more" or "less" where chance cannot explain the gap to the other products.
        """
        names = [products] if isinstance(products, str) else products
        numbers = np.array(list(dict.fromkeys(map(self._product_number, names))))
        if len(numbers) < 2:
            raise InputError("A comparison needs two products or more. Name another.")
        found, sizes = self._found(numbers), self._products["reviews"].to_numpy()[numbers]
        low, high = wilson_interval(found, sizes[:, None])
        differs = standing_out(found, sizes)
        order = np.lexsort((high.min(axis=0) - low.max(axis=0), ~differs.any(axis=0)))
        order = order[found.sum(axis=0)[order] > 0]
        columns, rows = np.repeat(order, len(numbers)), np.tile(range(len(numbers)), len(order))
        cells = {"product": numbers[rows], "column": columns, "reviews": found[rows, columns]}
        words = np.array(["", "more", "less"])[differs[rows, columns]]
        return self._described(pd.DataFrame(cells)).assign(differs=words)

    def search(
        self, having: str | Iterable[str] = (), *, avoiding: str | Iterable[str] = ()
    ) -> pd.DataFrame:
        """The products that have every property of `having`, with each property's share.

        A property is a cluster id or a label, with + or - before it if a pro and a con share it.
        The best match comes first, and a property to avoid counts against it. Ranks go by the
        cautious end of each interval, so that 40 of 50 reviews beat 1 of 1.
        """
        wanted, avoided = self._columns(having), self._columns(avoiding)
        sizes = self._products["reviews"].to_numpy()[:, None]
        found = self._found(np.arange(len(sizes)), wanted + avoided)
        low, high = wilson_interval(found, sizes)
        merit = low[:, : len(wanted)].sum(axis=1) - high[:, len(wanted) :].sum(axis=1)
        names = [self._signed[column] for column in wanted + avoided]
        table = self._products.assign(**dict(zip(names, (found / sizes).T, strict=True)))
        order = np.lexsort((-sizes[:, 0], -merit))
        return table.take(order[found[order, : len(wanted)].all(axis=1)]).reset_index(drop=True)

    def export(self, format: str | None = None, *, out: FilePath | None = None) -> bytes:
        """The summary as csv, xlsx, html or json. `out` saves it, and its suffix names a format."""
        content = exports.WRITERS[exports.format_of(format, out)](self)
        if out is not None:
            write_file(out, content)
        return content

    def __repr__(self) -> str:
        return f"<Summary of {self._reviews:,} reviews of {len(self._products):,} products>"

    def _repr_html_(self) -> str:
        return report.notebook_view(self)

    @property
    def _headline(self) -> str:
        count = len(self._products)
        of_products = f" of {count:,} products" if count > 1 else ""
        return (
            f"{counted(self._reviews, 'review')}{of_products}, "
            f"summarized in {self.compression_rate:.2%} of their words."
        )

    @cached_property
    def _sides(self) -> list[str]:
        present = set(self._clusters["polarity"].fillna(""))
        return [side for sign, side in _SIDES.items() if sign in present]

    @cached_property
    def _signed(self) -> list[str]:
        """A distinct name for each property, such as "+ battery life"."""
        names = (self._clusters["polarity"].fillna("") + " " + self._clusters["label"]).str.strip()
        clashes = names.duplicated(keep=False) | names.isin(self._products.columns)
        return list(names.where(~clashes, names + " (" + self._clusters["cluster"] + ")"))

    @cached_property
    def _product_table(self) -> pd.DataFrame:
        table = self._products.copy()
        ranked = self._counts.sort_values("reviews", ascending=False, kind="stable")
        labels = self._clusters["label"].tolist()
        sides = self._clusters["polarity"].fillna("").map(_SIDES).to_numpy()[ranked["column"]]
        for side in self._sides:
            best = ranked[sides == side].groupby("product").head(_NAMED)
            named: list[list[str]] = [[] for _ in table.index]
            for product, column in zip(best["product"], best["column"], strict=True):
                named[product].append(labels[column])
            table[side] = ["; ".join(names) for names in named]
        return table.sort_values("reviews", ascending=False, kind="stable")

    @cached_property
    def _pooled(self) -> pd.DataFrame:
        return best_quotes(self._quotes.assign(product=NOWHERE))

    def _quotes_of(self, product: str | None) -> pd.DataFrame:
        if product is None:
            return self._pooled
        return self._quotes[self._quotes["product"] == self._product_number(product)]

    def _nested(self, quotes: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
        """Each product's properties as plain values, each with a list of its evidence."""
        evidence = defaultdict(list)
        for row in records(self._evidence(quotes)):
            quote = {
                "review": row["review"],
                "text": row["evidence"],
                "start": row["start"],
                "end": row["end"],
            }
            evidence[row["product"], row["cluster"]].append(quote)
        properties = defaultdict(list)
        for row in records(self._shares(quotes)):
            product, cluster = row.pop("product"), row.pop("cluster")
            properties[product].append(
                {"id": cluster, **row, "evidence": evidence[product, cluster]}
            )
        return properties

    def _each_product(self, most: int | None = None) -> Iterator[dict[str, Any]]:
        """The rows of `products`, each with its nested `properties`, a few at a time."""
        table = self._product_table.iloc[:most]
        for start in range(0, len(table), _PRODUCTS_AT_ONCE):
            some = table.iloc[start : start + _PRODUCTS_AT_ONCE]
            nested = self._nested(self._quotes[self._quotes["product"].isin(some.index)])
            yield from (row | {"properties": nested[row["product"]]} for row in records(some))

    def _found(self, numbers: Integers, columns: list[int] | None = None) -> Integers:
        """(products, properties): how many reviews have each."""
        chosen = self._counts["product"].isin(numbers)
        if columns is not None:
            chosen &= self._counts["column"].isin(columns)
        table = self._counts[chosen].pivot(index="product", columns="column", values="reviews")
        whole = table.reindex(numbers, columns=self._clusters.index if columns is None else columns)
        return np.asarray(whole.fillna(0), dtype=np.int64)

    def _sizes(self, rows: pd.DataFrame) -> Integers:
        # NOWHERE, for all the reviews together, picks the last entry.
        return np.asarray(np.append(self._products["reviews"], self._reviews)[rows["product"]])

    def _in_order(self, quotes: pd.DataFrame) -> pd.DataFrame:
        totals = quotes.groupby(["product", "column"])["reviews"].transform("sum")
        return quotes.take(np.lexsort((-totals, quotes["product"], -self._sizes(quotes))))

    def _named(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = pd.array([*self._products["product"], EVERYTHING], dtype="str")
        table = self._clusters.take(rows["column"]).reset_index(drop=True)
        table.insert(0, "product", names[rows["product"].to_numpy()])
        return table

    def _described(self, rows: pd.DataFrame) -> pd.DataFrame:
        found, sizes = rows["reviews"].to_numpy(), self._sizes(rows)
        low, high = wilson_interval(found, sizes)
        overall = self._overall[rows["column"]]
        return self._named(rows).assign(
            reviews=found, share=found / sizes, low=low, high=high, overall=overall
        )

    def _shares(self, quotes: pd.DataFrame) -> pd.DataFrame:
        counts = self._in_order(quotes[quotes["reviews"] > 0])
        return self._described(counts).assign(evidence=counts["evidence"].array)

    def _evidence(self, quotes: pd.DataFrame) -> pd.DataFrame:
        quotes = self._in_order(quotes)
        quotes = quotes[quotes["evidence"] != ""].reset_index(drop=True)
        start = quotes["start"].astype("Int64").where(quotes["start"] != NOWHERE)
        return self._named(quotes).assign(
            review=quotes["review"],
            evidence=quotes["evidence"],
            start=start,
            end=start + quotes["evidence"].str.len(),
        )

    def _product_number(self, product: str) -> int:
        names = self._products["product"]
        for matches in (names == product, names.str.lower() == str(product).strip().lower()):
            if matches.any():
                return int(matches.argmax())
        raise InputError(f"There is no product {product!r}. {_suggestion(product, list(names))}")

    def _columns(self, properties: str | Iterable[str]) -> list[int]:
        names = [properties] if isinstance(properties, str) else properties
        return list(dict.fromkeys(self._column(str(name)) for name in names))

    def _column(self, name: str) -> int:
        wanted = _spelling(name)
        for spellings in (self._clusters["cluster"], self._signed, self._clusters["label"]):
            matches = [n for n, spelling in enumerate(spellings) if _spelling(spelling) == wanted]
            if len(matches) == 1:
                return matches[0]
            if matches:
                either = " or ".join(repr(self._signed[column]) for column in matches)
                raise InputError(f"Several properties are called {name!r}. Write {either}.")
        raise InputError(f"There is no property {name!r}. {_suggestion(name, self._signed)}")


def _spelling(name: str) -> str:
    return "".join(name.lower().replace("−", "-").split())


def _suggestion(name: str, names: list[str]) -> str:
    alike = [other for other in names if str(name).lower() in other.lower()]
    alike = alike or get_close_matches(str(name), names, _MOST_SUGGESTED) or names
    return f"Try {', '.join(map(repr, alike[:_MOST_SUGGESTED]))}."
