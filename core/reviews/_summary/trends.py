"""Each property's share over time, and whether it moved by more than chance and the product mix.

Every test is Cochran, Mantel and Haenszel's, with the products as strata: it asks what would
happen if the dates were shuffled among each product's own reviews.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import pearson3

from core.reviews._data.arrays import Flags, Floats, Integers
from core.reviews._summary.observations import Observations
from core.reviews._summary.periods import Period, choose_period, cut
from core.reviews._summary.proportions import discoveries, totals_by, wilson_interval

_FEW = 30  # reviews in a period: too few to draw, unless that is usual
_NEW = 10  # a property is new if its share was at most a tenth of what it is now


@dataclass(frozen=True, eq=False)
class Trends:
    period: Period
    changes: pd.DataFrame  # a row for each property
    points: pd.DataFrame  # a row for each period of each property


class _Test(NamedTuple):
    """Each is (tests, properties)."""

    slope: Floats
    distance: Floats  # from chance, in standard deviations
    p_value: Floats


@dataclass(frozen=True, eq=False)
class _Counts:
    sizes: sparse.csr_array  # (products, periods): the reviews
    by_product: Integers  # (products, properties): the reviews that have it
    by_period: Integers  # (periods, properties)

    @classmethod
    def of(cls, products: Integers, periods: Integers, found: Flags, count: int) -> "_Counts":
        _, products = np.unique(products, return_inverse=True)
        shape = (products.max() + 1, count)
        sizes = sparse.csr_array((np.ones(len(products)), (products, periods)), shape=shape)
        return cls(sizes, totals_by(products, found, shape[0]), totals_by(periods, found, count))

    @property
    def shares(self) -> Floats:
        return np.asarray(self.by_product / self.sizes.sum(axis=1)[:, None])

    @property
    def expected(self) -> Floats:
        """(periods, properties): the reviews that would have it, if no product ever changed."""
        return np.asarray(self.sizes.T @ self.shares)

    def lift(self, chosen: Floats) -> Floats:
        """What was found over what was expected, in the periods chosen for each property."""
        found, expected = (
            (table * chosen).sum(axis=0) for table in (self.by_period, self.expected)
        )
        return np.asarray(found / expected.clip(1e-9))

    def test(self, scores: Floats) -> _Test:
        """Of the share against each row of scores for the periods.

        The mean, variance and skew under shuffling are exact. Pearson's type III curve through
        them keeps rare properties from the false alarms that a normal curve gives.
        """
        size, share = self.sizes.sum(axis=1), self.shares
        first, second, third = ((self.sizes @ scores.T**power).T for power in (1, 2, 3))
        mean = first / size
        spread, lean = second - mean * first, third - 3 * mean * second + 2 * mean**2 * first
        varying, fewer = share * (1 - share), np.maximum(size - 1, 1)
        excess = scores @ self.by_period - first @ share
        variance = ((spread * size / fewer) @ varying).clip(1e-12)
        skew = (lean * size**2 / (fewer * np.maximum(size - 2, 1))) @ (varying * (1 - 2 * share))
        skew = np.where(variance > 1e-9, np.sign(excess) * skew / variance**1.5, 0)
        distance = (np.abs(excess) - 0.5) / np.sqrt(variance)
        slope = excess / spread.sum(axis=1, keepdims=True).clip(1e-9)
        return _Test(slope, distance, np.minimum(2 * pearson3.sf(distance, skew), 1))


def trends(observations: Observations, properties: pd.DataFrame, period: Period | None) -> Trends:
    """Some reviews must have a date. Properties that none of them has are left out."""
    dated = observations.days > 0
    present = observations.found[dated].any(axis=0)
    found, properties = observations.found[dated][:, present], properties[present]
    period = period or choose_period(observations.days[dated])
    periods, calendar = cut(observations.days[dated], period)
    products = observations.products[dated]
    counts = _Counts.of(products, periods, found, len(calendar))
    sizes = np.bincount(periods)
    overall = found.mean(axis=0)
    totals = observations.found.sum(axis=0)[present]
    changes = properties.assign(reviews=totals, share=totals / len(dated)).reset_index(drop=True)

    # Each period but the first may be where a step came, or the change may have been steady.
    steps = np.triu(np.ones((len(sizes), len(sizes))))
    steady = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    gaps, distances, step_p = counts.test(steps)
    # In a large file, several p-values round to zero.
    best, columns = np.lexsort((-distances, step_p), axis=0)[0], np.arange(len(overall))
    steady_p = counts.test(steady[None]).p_value[0]
    p_values = np.minimum(step_p[best, columns] * (len(sizes) - 1), steady_p)
    moved, gap = discoveries(np.minimum(2 * p_values, 1)) & (best > 0), gaps[best, columns]
    for column in np.flatnonzero(moved):
        moved[column] = _lasts(products, periods, found[:, [column]], best[column], gap[column])
    is_late = steps[best].T
    before, after = (np.minimum(overall * counts.lift(part), 1) for part in (1 - is_late, is_late))
    changes = changes.assign(
        direction=pd.Series(np.where(gap > 0, "rising", "falling"), dtype="str").where(moved),
        new=moved & (before * _NEW <= after),
        since=calendar["period"].take(best).reset_index(drop=True).where(moved),
        before=np.where(moved, before, np.nan),
        after=np.where(moved, after, np.nan),
    )
    changes = changes.take(np.lexsort((-overall, -np.abs(gap) * moved, ~(moved & (gap > 0)))))
    return Trends(period, changes.reset_index(drop=True), _points(counts, calendar, changes))


def _lasts(products: Integers, periods: Integers, found: Flags, step: int, gap: float) -> bool:
    """Whether the first and last reviews differ by half the gap. After a burst they do not."""
    is_late = periods >= step
    first = min(np.median(periods[~is_late]), max(step - 2, 0))
    last = max(np.median(periods[is_late]), min(step + 1, periods.max()))
    ends = (periods <= first) | (periods >= last)
    counts = _Counts.of(products[ends], is_late[ends].astype(int), found[ends], 2)
    left = counts.test(np.array([[0.0, 1.0]])).slope
    return bool(left.item() * gap > gap**2 / 2)


def _points(counts: _Counts, calendar: pd.DataFrame, changes: pd.DataFrame) -> pd.DataFrame:
    columns = changes.index.to_numpy().repeat(len(calendar))
    periods = np.tile(calendar.index, len(changes))
    sizes, found = counts.sizes.sum(axis=0)[periods], counts.by_period[periods, columns]
    low, high = wilson_interval(found, sizes)
    named = changes.loc[columns, ["cluster", "label", "polarity", "kind"]].reset_index(drop=True)
    return named.join(calendar.take(periods).reset_index(drop=True)).assign(
        reviews=sizes.astype(int),
        share=found / sizes,
        low=low,
        high=high,
        expected=counts.expected[periods, columns] / sizes,
        few=sizes < min(_FEW, np.median(counts.sizes.sum(axis=0)) / 2),
    )
