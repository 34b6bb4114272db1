"""Everything that is known of some reviews, for `Summary` to show and the exports to write."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from core._errors import InputError
from core._remedies import Remedy
from core.reviews._data.corpus import Corpus
from core.reviews._summary.coverage import Source, coverage
from core.reviews._summary.drivers import drivers
from core.reviews._summary.groups import compare_groups, groupings
from core.reviews._summary.matches import Matches
from core.reviews._summary.names import find_name
from core.reviews._summary.periods import Period
from core.reviews._summary.shares import Shares
from core.reviews._summary.trends import Trends, trends
from core.reviews._summary.unexplained import UnexplainedCollector, highest_low_rating


@dataclass(frozen=True, eq=False)
class Analysis:
    source: Source
    shares: Shares
    without_cons: UnexplainedCollector
    kept: tuple[Corpus, Matches] | None  # a stream's are too many to keep
    _trends: dict[Period | None, Trends] = field(default_factory=dict)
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

    def trends(self, period: Period | None = None) -> Trends:
        self._require(self.dated, "date")
        if period not in self._trends:
            self._trends[period] = trends(self.shares.observations, self.shares.properties, period)
        return self._trends[period]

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
