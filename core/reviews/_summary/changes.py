"""Shares over time: what is rising, new, falling or has passed, and the points to draw."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from core._tables import in_natural_order
from core.reviews._data.arrays import NOWHERE, Flags, Integers
from core.reviews._summary.periods import Period, choose_period, cut, dates_in_words, ends_in_words
from core.reviews._summary.scan import (
    CLEAR,
    FEWEST_IN_A_WINDOW,
    LEAST_FACTOR,
    RECENT,
    YEAR,
    Limits,
    Series,
    limits_by_shuffling,
    log_ratio,
)
from core.reviews._summary.tally import POOLED, Observations
from core.text.formatting import percent

MOST_PRODUCTS = 50  # that are scanned one by one
USUAL_SHARE = 0.05  # from which `Changes.least_seen` is reckoned

_NEW = 10  # a property is new if its share was at most a tenth of what it is now
_MONTH = 30
_VERSION = re.compile(r"version|(?<![a-z])(build|release|firmware)\W*$", re.IGNORECASE)
_MOST_VERSIONS = 200
_AS_LIKELY = 2  # log likelihoods that differ by less are the customary tie

_FEW = 30  # reviews in a period: too few to draw, unless that is usual


class Change(NamedTuple):
    """Dates are ordinals. For a burst, `before` is the share until it passed."""

    product: int  # NOWHERE for all
    column: int
    direction: str
    since: int
    until: int
    before: float
    after: float
    earlier: float  # than a burst
    compared_from: int
    reviews: int  # that have the property, from `since` to `until`
    size: int  # all the reviews of that time
    strength: float  # the log likelihood ratio
    version: str | None = None

    @property
    def is_over(self) -> bool:
        return self.direction == "passed"

    @property
    def quoted_days(self) -> tuple[int, int]:
        """When the property was the more common."""
        is_fall = self.direction == "falling"
        return (self.compared_from, self.since - 1) if is_fall else (self.since, self.until)


@dataclass(frozen=True, eq=False)
class Changes:
    found: list[Change]
    overall: list[Change]  # that last, in all the reviews together, whatever their age or cause
    least_seen: dict[int, float]  # by product scanned: the share that a recent rise must reach


def changes(observations: Observations) -> Changes:
    """Some reviews must have a date."""
    dated = np.flatnonzero(observations.days)
    dated = dated[np.argsort(observations.products[dated], kind="stable")]
    products, days = observations.products[dated], observations.days[dated]
    found = observations.found[dated]
    numbers, starts, sizes = np.unique(products, return_index=True, return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[:MOST_PRODUCTS]
    rows = {int(numbers[n]): slice(starts[n], starts[n] + sizes[n]) for n in largest}
    whole = NOWHERE if len(numbers) > 1 else int(numbers[0])
    rows[whole] = slice(0, len(days))
    every = {p: Series.of(products[part], days[part], found[part]) for p, part in rows.items()}
    scanned = {p: series for p, series in every.items() if len(series.windows(0, series.end))}
    if not scanned:
        return Changes([], [], {})
    limits = limits_by_shuffling(products, days, found, [(rows[p], s) for p, s in scanned.items()])
    seen = [
        change
        for product, series in scanned.items()
        for column in np.flatnonzero(series.beyond(series.windows(0, series.end), limits).any(0))
        for change in _read(series.only(int(column)), limits, product, int(column))
    ]

    def is_news(change: Change) -> bool:
        if not change.is_over and change.since <= scanned[change.product].now - YEAR:
            return False
        own = {c.product for c in seen if c.column == change.column} - {NOWHERE}
        if change.product != NOWHERE or not own:
            return True
        rest = ~np.isin(products, list(own))
        return _shows_in(change, products[rest], days[rest], found[rest, change.column])

    def corrected(change: Change) -> Change:
        counted = [change.before, change.after, change.earlier]
        before, after, earlier = observations.correction.share(change.column, counted).tolist()
        return change._replace(before=before, after=after, earlier=earlier)

    news = [corrected(c)._replace(version=_version(c, observations)) for c in seen if is_news(c)]
    return Changes(
        news,
        [corrected(c) for c in seen if c.product == whole and not c.is_over],
        {product: _least_seen(series, limits) for product, series in scanned.items()},
    )


def _read(series: Series, limits: Limits, product: int, column: int) -> Iterator[Change]:
    """The bursts among the levels of one property, and the last step unless it ends one."""
    cuts = series.cuts(limits)
    levels = [series.share(start, end) for start, end in pairwise(cuts)]

    def lasting(start: int, end: int) -> Change:
        ratio, low = series.step(cuts[cuts.index(start) - 1], start, end)
        before, after = series.share(low, start), series.share(start, end)
        return Change(
            product,
            column,
            "new" if before * _NEW <= after else "rising" if before < after else "falling",
            int(series.days[start]),
            int(series.days[end - 1]),
            before,
            after,
            np.nan,
            int(series.days[low]),
            int(series.found[end, 0] - series.found[start, 0]),
            int(series.reviews[end] - series.reviews[start]),
            abs(ratio),
        )

    def burst(start: int, end: int, last: int) -> Change:
        rise, window = lasting(start, end), series.around(start, end, start, last)
        return rise._replace(
            direction="passed",
            earlier=rise.before,
            before=rise.after,
            after=series.share(*window[0, 2:]),
            strength=max(rise.strength, series.ratios(window).item()),
        )

    told = 0
    for peak in range(1, len(levels) - 1):
        if levels[peak - 1] < levels[peak] > levels[peak + 1]:
            left, right = _foot(levels, peak, -1), _foot(levels, peak, 1)
            # It has passed if it came at least half the way back. It holds the levels that are
            # nearer to its peak than to its foot, as ratios.
            if levels[right] <= (levels[left] + levels[peak]) / 2:
                half = np.sqrt(max(levels[left], levels[right]) * levels[peak])
                high = [n for n in range(left + 1, right) if levels[n] >= half]
                yield burst(cuts[high[0]], cuts[high[-1] + 1], cuts[right + 1])
                told = right
    if len(levels) - 1 > told:
        yield lasting(*cuts[-2:])


def _foot(levels: Sequence[float], place: int, way: int) -> int:
    while 0 <= place + way < len(levels) and levels[place + way] < levels[place]:
        place += way
    return place


def _sign(change: Change) -> int:
    return -1 if change.direction == "falling" else 1


def _shows_in(change: Change, products: Integers, days: Integers, has: Flags) -> bool:
    if not len(days):
        return False
    series = Series.of(products, days, has[:, None])
    edges = [change.compared_from, change.since, change.until + 1, change.until + 1]
    return bool(_sign(change) * series.ratios(np.searchsorted(series.days, [edges])) >= CLEAR)


def _version(change: Change, observations: Observations) -> str | None:
    """The first of a run of versions that divides the reviews as well as the dates do."""
    column = next(filter(_VERSION.search, observations.fields), None)
    if column is None or change.product == NOWHERE:
        return None
    days, versions = observations.days, observations.fields[column]
    last = change.until + change.is_over * (change.until - change.since + 1)
    rows = (observations.products == change.product) & (change.compared_from <= days)
    rows &= (days <= last) & ~versions.isna() & (versions != POOLED)
    has = pd.Series(observations.found[rows, change.column], dtype=float)
    counts = has.groupby(np.asarray(versions[rows])).agg(["sum", "size"])
    counts = counts.loc[in_natural_order(counts.nlargest(_MOST_VERSIONS, "size").index)]
    firsts, ends = np.triu_indices(len(counts) + 1, 1)
    # The oldest version brought nothing.
    is_run = (firsts > 0) & (counts["size"].to_numpy()[firsts] >= FEWEST_IN_A_WINDOW)
    if not is_run.any():
        return None
    firsts, ends = firsts[is_run], ends[is_run]

    def ratio(found: Any, size: Any) -> Any:
        pairs = (found, has.sum() - found), (size, len(has) - size)
        return _sign(change) * log_ratio(*pairs, len(has))

    totals = np.insert(counts.to_numpy().cumsum(axis=0), 0, 0, axis=0)
    by_version = ratio(*(totals[ends] - totals[firsts]).T)
    inside = (change.since <= days[rows]) & (days[rows] <= change.until)
    if by_version.max() < max(ratio(has[inside].sum(), inside.sum()) - _AS_LIKELY, CLEAR):
        return None
    return str(counts.index[firsts[by_version.argmax()]])


def _least_seen(series: Series, limits: Limits) -> float:
    """In the last month, or in the last third of a shorter time. 1 if no rise would be seen."""
    length = min(_MONTH, (series.now - series.days[0]) // 3 + 1)
    start = np.searchsorted(series.days, series.now - length, "right")
    low, _, _, high = series.reviews[series.around(start, series.end, 0, series.end)[0]]
    late, early = high - series.reviews[start], series.reviews[start] - low
    shares = np.arange(round(100 * USUAL_SHARE), 101) / 100
    ratios = log_ratio((shares * late, USUAL_SHARE * early), (late, early), late + early)
    is_seen = (ratios > limits.recent_rise) & (shares >= LEAST_FACTOR * USUAL_SHARE)
    return float(shares[is_seen].min(initial=1))


def in_order(found: Sequence[Change], is_praise: Flags) -> list[Change]:
    """Each product's recent rises take turns with all other changes. Praise comes last."""
    now = max((change.until for change in found), default=0)

    def age(change: Change) -> float:
        return (now - (change.until if change.is_over else change.since)) / RECENT

    turns: Counter[object] = Counter()
    places = []
    for change in sorted(found, key=lambda change: -change.strength * 0.5 ** age(change)):
        is_urgent = change.direction in ("rising", "new") and age(change) <= 1
        turns[queue := (is_praise[change.column], change.product if is_urgent else None)] += 1
        places.append(((queue[0], turns[queue], not is_urgent), change))
    return [change for _, change in sorted(places, key=itemgetter(0))]


def change_table(
    found: Sequence[Change], properties: pd.DataFrame, names: Sequence[str | None]
) -> pd.DataFrame:
    """`names` are the products'. Dates become text, as 2024-07-01."""
    table = pd.DataFrame(found, columns=Change._fields)
    table = table.assign(
        product=[None if change.product == NOWHERE else names[change.product] for change in found],
        **{
            column: [datetime.date.fromordinal(day).isoformat() for day in table[column]]
            for column in ("since", "until", "compared_from")
        },
    ).drop(columns=["column", "strength"])
    kinds = dict.fromkeys(table, "str") | dict.fromkeys(("before", "after", "earlier"), "float")
    table = table.astype(kinds | {"reviews": "int", "size": "int"})
    named = properties.take([change.column for change in found]).reset_index(drop=True)
    return named.join(table).assign(description=[*map(_change_in_words, table.itertuples())])


def _change_in_words(row: Any) -> str:
    """What follows a property's name in a sentence."""
    before, after = percent(row.before), percent(row.after)
    since, until = map(datetime.date.fromisoformat, (row.since, row.until))
    whose = "the reviews" if pd.isna(row.product) else f"the reviews of {row.product}"
    version = "" if pd.isna(row.version) else f", with version {row.version}"
    if row.direction == "passed":
        return (
            f"flared up {dates_in_words(since, until)}{version}: {before} of {whose}, "
            f"against {percent(row.earlier)} before and {after} after"
        )
    start, _ = ends_in_words(since, until)
    if row.direction == "new":
        return f"is new since {start}{version}: {after} of {whose}, up from {before}"
    verb = "risen" if row.direction == "rising" else "fallen"
    return f"has {verb} from {before} to {after} of {whose} since {start}{version}"


@dataclass(frozen=True, eq=False)
class Trends:
    period: Period
    points: pd.DataFrame  # a row for each period of each property
    columns: Integers  # the properties that a dated review has


def trends(
    observations: Observations, properties: pd.DataFrame, period: Period | None, product: int | None
) -> Trends:
    """Some of the product's reviews must have a date. Properties that none has are left out."""
    rows = (observations.days > 0) & (product is None or observations.products == product)
    days = observations.days[rows]
    series = Series.of(observations.products[rows], days, observations.found[rows])
    period = period or choose_period(days)
    periods, calendar = cut(series.days, period)
    edges = np.searchsorted(periods, np.arange(len(calendar) + 1))
    present = np.flatnonzero(series.found[-1])
    each = np.diff(series.reviews[edges])
    found, expected = (
        np.diff(totals[edges][:, present], axis=0).T.ravel()
        for totals in (series.found, series.expected)
    )
    sizes = np.tile(each, len(present))
    columns, correction = present.repeat(len(each)), observations.correction
    named = properties[["cluster", "label", "polarity", "kind"]].take(columns)
    dates = calendar.take(np.tile(calendar.index, len(present)))
    points = named.reset_index(drop=True).join(dates.reset_index(drop=True))
    points = points.assign(
        reviews=sizes.astype(int),
        **correction.shares(columns, found, sizes),
        expected=correction.share(columns, expected / sizes),
        few=sizes < min(_FEW, float(np.median(each)) / 2),
    )
    return Trends(period, points, present)


def directions(
    observations: Observations, properties: pd.DataFrame, drawn: Trends, lasting: Sequence[Change]
) -> pd.DataFrame:
    """A row for each property that is drawn, with its lasting change if it has one."""
    columns = ["direction", "new", "since", "before", "after"]
    moved = pd.DataFrame(
        [
            (
                "falling" if change.direction == "falling" else "rising",
                change.direction == "new",
                cut(np.array([change.since]), drawn.period)[1]["period"][0],
                change.before,
                change.after,
            )
            for change in lasting
        ],
        [change.column for change in lasting],
        columns,
    ).astype(dict(zip(columns, ["str", "bool", "str", "float", "float"], strict=True)))
    totals = observations.found.sum(axis=0)
    table = properties.assign(reviews=totals, share=observations.shares)
    table = table.take(drawn.columns).join(moved)
    gap = (table["after"] - table["before"]).fillna(0)
    order = np.lexsort((-table["share"], -gap.abs(), gap <= 0))
    return table.assign(new=table["new"].eq(True)).take(order).reset_index(drop=True)
