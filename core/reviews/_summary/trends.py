"""Each property's share of each period, to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.reviews._data.arrays import Integers
from core.reviews._summary.changes import Change
from core.reviews._summary.observations import Observations
from core.reviews._summary.periods import Period, choose_period, cut
from core.reviews._summary.scan import Series

_FEW = 30  # reviews in a period: too few to draw, unless that is usual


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
