"""Everything that is known of some reviews, for `Summary` to show and the exports to write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from core._errors import InputError
from core._remedies import Remedy
from core.reviews._data.corpus import Corpus
from core.reviews._summary.changes import Changes, change_table, changes, in_order
from core.reviews._summary.coverage import Source, coverage
from core.reviews._summary.drivers import drivers
from core.reviews._summary.groups import compare_groups, groupings
from core.reviews._summary.matches import Matches
from core.reviews._summary.names import find_name
from core.reviews._summary.periods import Period
from core.reviews._summary.shares import Shares
from core.reviews._summary.tally import QUOTES
from core.reviews._summary.trends import Trends, directions, trends
from core.reviews._summary.unexplained import UnexplainedCollector, highest_low_rating


@dataclass(frozen=True, eq=False)
class Analysis:
    source: Source
    shares: Shares
    without_cons: UnexplainedCollector
    kept: tuple[Corpus, Matches] | None  # a stream's are too many to keep
    refused: Mapping[str, Sequence[str]]  # for a finding, the texts that a checker said lack it
    _trends: dict[tuple[Period | None, int | None], Trends] = field(default_factory=dict)
    _groups: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def coverage(self) -> tuple[str, ...]:
        return coverage(self.source, self.shares.observations)

    @property
    def rated(self) -> int:
        return int(np.isfinite(self.shares.observations.ratings).sum())

    @property
    def dated(self) -> int:
        return int(np.count_nonzero(self.shares.observations.days))

    @cached_property
    def drivers(self) -> pd.DataFrame:
        self._require(self.rated, "rating")
        return drivers(self.shares.observations, self.shares.properties)

    @cached_property
    def scanned(self) -> Changes:
        self._require(self.dated, "date")
        found = changes(self.shares.observations)
        is_praise = (self.shares.properties["polarity"] == "+").to_numpy()
        return replace(found, found=in_order(found.found, is_praise))

    @cached_property
    def changes(self) -> pd.DataFrame:
        """A row for each of `scanned.found`."""
        shares, found = self.shares, self.scanned.found
        quotes = [
            [q._asdict() for q in islice(shares.quoted(c.column, c.product, c.quoted_days), QUOTES)]
            for c in found
        ]
        best = pd.array([each[0]["text"] if each else "" for each in quotes], dtype="str")
        table = change_table(found, shares.properties, self._product_names)
        return table.assign(evidence=best, quotes=pd.Series(quotes, dtype=object))

    def trends(self, period: Period | None = None, product: int | None = None) -> Trends:
        seen = self.shares.observations
        self._require(self.dated, "date")
        if product is not None and not seen.days[seen.products == product].any():
            raise InputError(f"No review of {self._product_names[product]} has a date.")
        if (key := (period, product)) not in self._trends:
            self._trends[key] = trends(seen, self.shares.properties, period, product)
        return self._trends[key]

    def directions(self, period: Period | None = None) -> pd.DataFrame:
        shares, drawn = self.shares, self.trends(period)
        return directions(shares.observations, shares.properties, drawn, self.scanned.overall)

    @property
    def _product_names(self) -> list[str | None]:
        """Reviews that name no product at all are simply all the reviews."""
        names = self.shares.names
        return names if len(names) == 1 else list(self.shares.products["product"])

    @cached_property
    def groupings(self) -> dict[str, pd.Categorical]:
        return groupings(self.shares.observations, self.shares.products["product"])

    def groups(self, column: str, among: list[str] | None = None) -> pd.DataFrame:
        if not self.groupings:
            raise InputError(f"No column of {self.source.name} has two values to compare.")
        names = pd.Series(list(self.groupings))
        column = names[find_name(column, names, "column with two values or more called")]
        if among is None and column in self._groups:
            return self._groups[column]
        shares = self.shares
        table = compare_groups(
            shares.observations, shares.properties, self.groupings[column], among
        )
        return table if among else self._groups.setdefault(column, table)

    @cached_property
    def low_rating(self) -> float:
        """The highest rating that counts as low."""
        self._require(self.rated, "rating")
        unfiltered = self.source.filter and self.source.filter.top_rating
        top = unfiltered or np.nanmax(self.shares.observations.ratings)
        return highest_low_rating(float(top))

    @cached_property
    def unexplained(self) -> pd.DataFrame:
        return self.without_cons.result(self.low_rating)

    @property
    def unexplained_counts(self) -> tuple[int, int]:
        """The low-rated reviews with no complaint or request, and all the low-rated ones."""
        observations = self.shares.observations
        low = observations.found[observations.ratings <= self.low_rating]
        is_con = (self.shares.properties["polarity"] == "-").to_numpy()
        return int((~low[:, is_con].any(axis=1)).sum()), len(low)

    def _require(self, count: int, role: str) -> None:
        if not count:
            raise InputError(
                f"No review of {self.source.name} has a {role}. "
                f"If a column holds one, name it {Remedy('columns', key=role)}."
            )
