"""A tally as tables of shares and quotes, whose products and properties are found by name."""

import datetime
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from core._errors import InputError
from core.reviews._data.arrays import NOWHERE, Floats, Integers
from core.reviews._data.corpus import Corpus
from core.reviews._summary.periods import date_in_words
from core.reviews._summary.tally import EVERYTHING, UNNAMED, Observations, Tally, best_quotes
from core.text.formatting import counted
from core.text.tokens import word_count

SIDES = ("pros", "cons", "requests", "keyphrases")
NAMED = 3  # pros and cons beside each product

_MOST_SUGGESTED = 5
_TAKEN = ("product", "reviews", "rating")  # the columns that a search sets properties beside


def side_of(polarity: object, kind: object) -> str:
    """The one of SIDES that a property is listed under."""
    if kind == "request":
        return "requests"
    return "pros" if polarity == "+" else "cons" if polarity == "-" else "keyphrases"


def sides_of(properties: pd.DataFrame) -> pd.Series:
    sides = map(side_of, properties["polarity"], properties["kind"])
    return pd.Series(list(sides), properties.index, dtype="str")


def signed_names(properties: pd.DataFrame) -> list[str]:
    """A distinct name for each property, such as "+ battery life"."""
    names = (properties["polarity"].fillna("") + " " + properties["label"]).str.strip()
    clashes = names.duplicated(keep=False) | names.isin(_TAKEN)
    return list(names.where(~clashes, names + " (" + properties["cluster"] + ")"))


def find_name(name: str, names: pd.Series, what: str) -> int:
    for matches in (names == name, names.str.lower() == str(name).strip().lower()):
        if matches.any():
            return int(matches.argmax())
    raise InputError(f"There is no {what} {name!r}. {_suggestion(name, list(names))}")


def find_properties(wanted: str | Iterable[str], properties: pd.DataFrame) -> list[int]:
    """Each is a cluster id, or a label with or without its sign."""
    names = [wanted] if isinstance(wanted, str) else wanted
    return list(dict.fromkeys(_find_property(str(name), properties) for name in names))


def _find_property(name: str, properties: pd.DataFrame) -> int:
    signed = signed_names(properties)
    for spellings in (properties["cluster"], signed, properties["label"]):
        matches = [n for n, other in enumerate(spellings) if _spelling(other) == _spelling(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            either = " or ".join(repr(signed[column]) for column in matches)
            raise InputError(f"Several properties are called {name!r}. Write {either}.")
    raise InputError(f"There is no property {name!r}. {_suggestion(name, signed)}")


def _spelling(name: str) -> str:
    return "".join(name.lower().replace("−", "-").split())


def _suggestion(name: str, names: list[str]) -> str:
    alike = [other for other in names if str(name).lower() in other.lower()]
    alike = alike or get_close_matches(str(name), names, _MOST_SUGGESTED) or names
    return f"Try {', '.join(map(repr, alike[:_MOST_SUGGESTED]))}."


def with_places(table: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    start = quotes["start"].astype("Int64").where(quotes["start"] != NOWHERE)
    end = start + quotes["evidence"].str.len()
    return table.assign(evidence=quotes["evidence"], start=start, end=end)


class Quote(NamedTuple):
    text: str
    review: str
    product: str | None
    date: str | None
    rating: float | None

    @property
    def source(self) -> str:
        """Such as "Amber Fork, 3 July 2024, 2 ★"."""
        date = self.date and date_in_words(datetime.date.fromisoformat(self.date), to_the_day=True)
        stars = self.rating is not None and f"{self.rating:g} ★"
        return ", ".join(part for part in (self.product, date, stars) if part)


class Shares:
    """A `product` is a row of `products`, or NOWHERE for all, and a `column` of `properties`."""

    def __init__(
        self, properties: pd.DataFrame, tally: Tally, seen: Observations, checks: pd.DataFrame
    ) -> None:
        self.properties, self.quotes = properties, tally.quotes()
        self.names, self._sample = list(tally.products), tally.sample
        self.observations, self.correction = seen, seen.correction
        self.checks = checks.assign(corrected=seen.correction.applies)
        ratings = pd.Series(seen.ratings).groupby(seen.products)
        self.products = pd.DataFrame(
            {"product": tally.product_names(), "reviews": ratings.size(), "rating": ratings.mean()}
        )
        self.reviews = len(seen.products)
        self._counts = self.quotes[["product", "column", "reviews"]].query("reviews > 0")
        self._overall, self._is_found = seen.shares, np.asarray(seen.found.any(axis=0))
        self._sides = sides_of(properties)
        self.sides = [side for side in SIDES if side in set(self._sides)]
        lengths = np.array([word_count(label) for label in properties["label"]])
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
        ranked = self._counts.take(np.argsort(-self._share(self._counts), kind="stable"))
        ranked = ranked[~self.checks["failed"].to_numpy()[ranked["column"]]]
        labels, sides = self.properties["label"].tolist(), self._sides.to_numpy()[ranked["column"]]
        for side in self.sides:
            best = ranked[sides == side].groupby("product").head(NAMED)
            named: list[list[str]] = [[] for _ in table.index]
            for product, column in zip(best["product"], best["column"], strict=True):
                named[product].append(labels[column])
            table[side] = ["; ".join(names) for names in named]
        return table.sort_values("reviews", ascending=False, kind="stable")

    @cached_property
    def together(self) -> pd.DataFrame:
        """The `table` of all the reviews."""
        return self.table(self._pooled)

    def product_number(self, product: str) -> int:
        return find_name(product, self.products["product"], "product")

    def quotes_of(self, product: str | None) -> pd.DataFrame:
        if product is None:
            return self._pooled
        return self.quotes[self.quotes["product"] == self.product_number(product)]

    def quoted(
        self, column: int, product: int = NOWHERE, days: tuple[int, int] | None = None
    ) -> Iterator[Quote]:
        """A property's distinct quotes, the best first, from one product and time or from any."""
        seen = self.observations
        rows = pd.concat([each[each["column"] == column] for each in (self._sample, self.quotes)])
        is_kept = (rows["evidence"] != "") & ((rows["product"] == product) | (product == NOWHERE))
        if days:
            dated = seen.days[rows["row"]]
            is_kept &= (days[0] <= dated) & (dated <= days[1])
        rows = rows[is_kept]
        rows = rows.take(np.lexsort((rows["row"], -rows["quality"])))
        for row in rows[~rows["wording"].duplicated()].itertuples():
            day, rating = int(seen.days[row.row]), float(seen.ratings[row.row])
            yield Quote(
                row.evidence,
                row.review,
                self.names[row.product],
                datetime.date.fromordinal(day).isoformat() if day else None,
                None if np.isnan(rating) else rating,
            )

    def found(self, products: Integers, columns: list[int] | None = None) -> Integers:
        """(products, properties): how many reviews have each."""
        columns = list(self.properties.index) if columns is None else columns
        chosen = self._counts["product"].isin(products) & self._counts["column"].isin(columns)
        table = self._counts[chosen].pivot(index="product", columns="column", values="reviews")
        return np.asarray(table.reindex(products, columns=columns).fillna(0), dtype=np.int64)

    def described(self, counts: pd.DataFrame) -> pd.DataFrame:
        """From rows of `product`, `column` and `reviews`."""
        found, sizes = counts["reviews"].to_numpy(), self._sizes(counts)
        columns = counts["column"].to_numpy(int)
        return self._named(counts).assign(
            reviews=found,
            **self.correction.shares(columns, found, sizes),
            overall=self._overall[columns],
            **{name: self.checks[name].array[columns] for name in ("check", "corrected", "failed")},
        )

    def table(self, quotes: pd.DataFrame) -> pd.DataFrame:
        counts = self._in_order(quotes[(quotes["reviews"] > 0) | ~self._is_found[quotes["column"]]])
        return self.described(counts).assign(evidence=counts["evidence"].array)

    def aspects(self, product: str | None) -> pd.DataFrame:
        found = self.observations.found
        if product is not None:
            found = found[self.observations.products == self.product_number(product)]
        present = found.any(axis=0)
        table = pd.DataFrame(
            0.0, pd.Index(self.properties["aspect"][present].unique(), name="aspect"), self.sides
        )
        for place, members in self.properties[present].groupby(["aspect", self._sides]):
            counted = found[:, members.index].mean(axis=0)
            factors = self.correction.share(members.index, counted) / counted
            table.loc[place] = min((found[:, members.index] * factors).max(axis=1).mean(), 1)
        order = table.sum(axis=1).sort_values(ascending=False, kind="stable").index
        return table.loc[order].reset_index()

    def evidence(self, quotes: pd.DataFrame) -> pd.DataFrame:
        quotes = self._in_order(quotes)
        quotes = quotes[quotes["evidence"] != ""].reset_index(drop=True)
        return with_places(self._named(quotes).assign(review=quotes["review"]), quotes)

    @cached_property
    def _pooled(self) -> pd.DataFrame:
        return best_quotes(self.quotes.assign(product=NOWHERE))

    def _sizes(self, rows: pd.DataFrame) -> Integers:
        # NOWHERE, for all the reviews together, picks the last entry.
        return np.asarray(np.append(self.products["reviews"], self.reviews)[rows["product"]])

    def _share(self, counts: pd.DataFrame) -> Floats:
        return self.correction.share(counts["column"], counts["reviews"] / self._sizes(counts))

    def _in_order(self, quotes: pd.DataFrame) -> pd.DataFrame:
        totals = quotes.groupby(["product", "column"])["reviews"].transform("sum")
        shares = self._share(quotes[["product", "column"]].assign(reviews=totals))
        return quotes.take(np.lexsort((-shares, quotes["product"], -self._sizes(quotes))))

    def _named(self, rows: pd.DataFrame) -> pd.DataFrame:
        names = pd.array([*self.products["product"], EVERYTHING], dtype="str")
        table = self.properties.take(rows["column"]).reset_index(drop=True)
        table.insert(0, "product", names[rows["product"].to_numpy()])
        return table


def mention_table(
    corpus: Corpus,
    mentions: pd.DataFrame,
    properties: pd.DataFrame,
    column: int | None,
    product: str | None,
) -> pd.DataFrame:
    found = mentions if column is None else mentions[mentions["column"] == column]
    found = found.assign(
        product=pd.array([corpus.reviews[row].product for row in found["row"]], dtype="str")
    )
    if product is not None:
        found = found[found["product"].fillna(UNNAMED) == product]
    if column is not None:
        found = found.sort_values("quality", ascending=False, kind="stable")
        # Repeated wordings come last, or one stock sentence could fill the page.
        found = found.take(np.argsort(found["wording"].duplicated(), kind="stable"))
    found = found.reset_index(drop=True)
    named = properties[["cluster", "label", "polarity", "kind"]].take(found["column"])
    return with_places(found[["review", "product"]].join(named.reset_index(drop=True)), found)
