"""All that is known of some reviews, with its top findings and its notes in words."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from core._errors import InputError, Remedy
from core.reviews._data.arrays import NOWHERE
from core.reviews._data.corpus import Corpus, Filter
from core.reviews._data.properties import OWN_PREFIX
from core.reviews._summary.changes import (
    MOST_PRODUCTS,
    USUAL_SHARE,
    Changes,
    Trends,
    change_table,
    changes,
    directions,
    in_order,
    trends,
)
from core.reviews._summary.comparisons import (
    FEWEST_FOR_A_DRIVER,
    FEWEST_IN_A_GROUP,
    compare_groups,
    drivers,
    groupings,
)
from core.reviews._summary.periods import Period
from core.reviews._summary.scoring import Matches
from core.reviews._summary.shares import Shares, find_name, sides_of
from core.reviews._summary.tally import QUOTES, UnexplainedCollector, highest_low_rating
from core.text.formatting import counted, percent

TITLES = {
    "complaints": "Top complaints",
    "requests": "Requests",
    "praise": "Praise",
    "topics": "Topics",
    "drags": "Biggest drags on the rating",
    "growing": "Growing",
    "own": "Your properties",
}

_SECTIONS = {"cons": "complaints", "requests": "requests", "pros": "praise", "keyphrases": "topics"}
_PLAIN_RISE = 1 / 3  # reviews that could hide a rise to this share are too few to tell


@dataclass(frozen=True)
class Provenance:
    name: str
    warnings: tuple[str, ...]
    with_embeddings: bool
    with_lists: bool
    filter: Filter | None
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Analysis:
    source: Provenance
    shares: Shares
    without_cons: UnexplainedCollector
    kept: tuple[Corpus, Matches] | None  # a stream's are too many to keep
    refused: Mapping[str, Sequence[str]]  # for a finding, the texts that a checker said lack it
    _trends: dict[tuple[Period | None, int | None], Trends] = field(default_factory=dict)
    _groups: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def coverage(self) -> tuple[str, ...]:
        source, dated = self.source, ""
        if self.dated:
            first, last = self.dates
            dated = f", dated {first}" + f" to {last}" * (first != last)
        reader = "with the embedding model" if source.with_embeddings else "on words alone"
        lists = ", and the authors' lists count too" * source.with_lists
        return (
            f"{source.name}: {self.how_many}{dated}.",
            f"Filter: {'; '.join(source.filter.conditions)}." if source.filter else "No filter.",
            f"The text was read {reader}{lists}.",
            *source.notes,
        )

    @property
    def how_many(self) -> str:
        count, chosen = self.shares.reviews, self.source.filter
        return f"{count:,} of {chosen.size:,} reviews" if chosen else counted(count, "review")

    @property
    def dates(self) -> tuple[datetime.date, datetime.date]:
        """The first and the last. Some reviews must have one."""
        days, date = self.shares.observations.days, datetime.date.fromordinal
        return date(int(days[days > 0].min())), date(int(days.max()))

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


def findings(analysis: Analysis, most: int) -> pd.DataFrame:
    shares = analysis.shares
    found = shares.together.set_index("cluster", drop=False)
    is_shown = ~found["failed"] & (found["reviews"] > 0)
    sides, passed = sides_of(found), found.index[is_shown]
    rows = [
        (section, row.cluster, percent(row.share))
        for side, section in _SECTIONS.items()
        for row in found[(sides == side) & is_shown].head(most).itertuples()
    ]
    if analysis.rated:
        # In a file that has few complaints, even praise can go with a lower rating.
        drags = analysis.drivers.query("clear and stars < 0 and polarity != '+'")
        drags = drags[drags["cluster"].isin(passed)].head(most)
        rows += [
            ("drags", row.cluster, f"−{-row.stars:.1f} ★ in {percent(row.share)}")
            for row in drags.itertuples()
        ]
    if analysis.dated:
        rising = analysis.changes.query("direction in ('rising', 'new')")
        rising = rising[rising["cluster"].isin(passed)].drop_duplicates("cluster").head(most)
        rows += [("growing", row.cluster, change_in_short(row)) for row in rising.itertuples()]
    own = shares.properties[shares.properties["cluster"].str.startswith(OWN_PREFIX)]
    # That no review has a property is an answer too, to whoever asked about it.
    absent = own.index[~own["cluster"].isin(found.index)]
    if len(absent):
        none = shares.described(pd.DataFrame({"product": NOWHERE, "column": absent, "reviews": 0}))
        found = pd.concat([found, none.assign(evidence="").set_index("cluster", drop=False)])
    rows += [("own", cluster, percent(found["share"][cluster])) for cluster in own["cluster"]]
    table = pd.DataFrame(rows, columns=["section", "cluster", "figure"], dtype="str")
    return table.join(found.drop(columns=["product", "cluster", "overall"]), on="cluster")


def change_in_short(row: Any) -> str:
    """For a row of `Summary.changes`."""
    where = "" if pd.isna(row.product) else f"{row.product}: "
    when = f"until {row.until}" if row.direction == "passed" else f"from {row.since}"
    return f"{where}{percent(row.before)} → {percent(row.after)} {when}"


def listed(names: Sequence[str]) -> str:
    """As "A, B and C", or "A, B and 5 more"."""
    names = names if len(names) <= 3 else [*names[:2], f"{len(names) - 2:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _what_else_changed(analysis: Analysis) -> str:
    """Where the reviews are too few to tell, and what could have been missed elsewhere."""
    shares, scanned = analysis.shares, analysis.scanned
    sizes = np.bincount(shares.observations.products[shares.observations.days > 0])
    products = sorted(np.flatnonzero(sizes).tolist(), key=lambda product: -sizes[product])
    told = {p: least for p, least in scanned.least_seen.items() if least <= _PLAIN_RISE}
    anything = "anything else" if scanned.found else "anything"
    if not told:
        return f"There are too few recent reviews to tell whether {anything} has changed lately."
    names, alone = shares.products["product"], [p for p in products if p in told]
    least = max(told[product] for product in alone or [NOWHERE])
    lines = [
        f"Nothing{' else' * bool(scanned.found)} changed beyond chance. A rise in the latest "
        f"reviews from {USUAL_SHARE:.0%} to under about {least:.0%} could be missed."
    ]
    if few := [names[p] for p in products[:MOST_PRODUCTS] if p not in told]:
        lines.append(f"There are too few recent reviews to tell for {listed(few)} alone.")
    if len(products) > MOST_PRODUCTS:
        lines.append(f"Only the {MOST_PRODUCTS} most reviewed products were tested one by one.")
    return " ".join(lines)


def _how_checked(analysis: Analysis) -> str:
    checks = analysis.shares.checks
    if not checks["answers"].any():
        return "No finding has been checked, so the shares do not allow for the model's mistakes."
    answers, by_model = int(checks["answers"].sum()), int(checks["model_labelled"].sum())
    whose = f", of which {by_model:,} are model-labelled" * bool(by_model)
    corrected = int(checks["corrected"].sum())
    lines = [
        f"The shares of {counted(corrected, 'finding')} are estimates, corrected by "
        f"{counted(answers, 'answer')}{whose}. The others are the model's counts."
        if corrected
        else "Too few of the answers are about these reviews to correct a share."
    ]
    if failed := [f"“{label}”" for label in analysis.shares.properties["label"][checks["failed"]]]:
        lines.append(f"Left out of the top findings after failing a check: {listed(failed)}.")
    return " ".join(lines)


def notes(analysis: Analysis) -> dict[str, str]:
    """By topic: a line on what has no table, or on how to read one."""
    shares, lines = analysis.shares, {}
    lines["checks"] = _how_checked(analysis)
    if emptied := [f"“{label}”" for label in shares.together.query("reviews == 0")["label"]]:
        lines["checks"] += f" After the answers, no review is left for {listed(emptied)}."
    praise, blame = shares.observations.general.mean(axis=0)
    if praise or blame:
        lines["general"] = (
            f"Besides these, {percent(praise)} of the reviews have praise that names no subject, "
            f"and {percent(blame)} such criticism."
        )
    if analysis.rated:
        unexplained, low = analysis.unexplained_counts
        rated = f"rated {analysis.low_rating:g} or less"
        verb = "has" if unexplained == 1 else "have"
        lines["unexplained"] = (
            f"{unexplained:,} of the {counted(low, 'review')} {rated} {verb} no complaint or "
            "request that the model could find."
            if unexplained
            else f"Every review {rated} has a complaint or a request."
            if low
            else f"No review is {rated}."
        )
        lines["drivers"] = (
            "These are associations, and not causes: the difference in rating that goes with a "
            "property in the text, the other properties and the product held equal. They are "
            f"estimated from the text of {counted(analysis.rated, 'rated review')}. "
            "A property is left out if fewer than "
            f"{FEWEST_FOR_A_DRIVER} have it, or if it cannot be told apart from another."
        )
    if analysis.dated:
        lines["changes"] = _what_else_changed(analysis)
        lines["trends"] = (
            "Each stretch of time is compared with the time around it, for each product and for "
            "all together, allowing for changes in the mix of products. If nothing had changed, at "
            "most one analysis in twenty would report a change. This rests on "
            f"{counted(analysis.dated, 'dated review')}."
        )
    if analysis.groupings:
        lines["groups"] = (
            "Each group is compared with the rest, by a test that is corrected for the number of "
            f"groups and properties. Groups of under {FEWEST_IN_A_GROUP} reviews, and the smallest "
            "of very many, are pooled as (other)."
        )
    return lines


def differences(analysis: Analysis) -> pd.DataFrame:
    """For every `column`, the differences that chance does not explain. There must be a column."""
    tables = {
        column: analysis.groups(column).query("differs != ''") for column in analysis.groupings
    }
    return pd.concat(tables, names=["column"]).reset_index("column").reset_index(drop=True)
