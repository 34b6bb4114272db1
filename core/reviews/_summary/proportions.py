"""How sure a share of the reviews is, and whether two shares differ."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import false_discovery_control, hypergeom, norm

from core.reviews._data.arrays import Flags, Floats, Integers, true_cells

_FALSE_ALARMS = 0.05
_Z = norm.ppf(0.975)


def totals_by(groups: Integers, found: Flags, count: int) -> Integers:
    """(groups, properties): how many reviews of each of `count` groups have each property."""
    rows, columns = true_cells(found)
    cells = groups[rows].astype(np.int64) * found.shape[1] + columns
    return np.bincount(cells, minlength=count * found.shape[1]).reshape(count, found.shape[1])


def wilson_interval(found: ArrayLike, reviews: ArrayLike) -> tuple[Floats, Floats]:
    """The 95% Wilson score interval, which stays sensible for one review and for none found."""
    count, size = np.asarray(found, dtype=float), np.asarray(reviews, dtype=float)
    centre = count + _Z**2 / 2
    margin = _Z * np.sqrt(count * (size - count) / size + _Z**2 / 4)
    low, high = (centre - margin) / (size + _Z**2), (centre + margin) / (size + _Z**2)
    return np.where(count == 0, 0, low), np.where(count == size, 1, high)


def discoveries(p_values: Floats) -> Flags:
    """Benjamini and Hochberg's correction: among sixty properties, a few would stand out by chance.

    Where nothing is going on, it flags anything at all in at most one run of twenty.
    """
    adjusted = false_discovery_control(p_values, axis=None) if p_values.size else p_values
    return np.asarray(np.reshape(adjusted, p_values.shape) < _FALSE_ALARMS)


def standing_out(found: Integers, reviews: Integers) -> Integers:
    """1 or -1 where a group (a row) has a property surely more or less than the other rows.

    Fisher's exact test, corrected for the number of groups and properties.
    """
    chance = hypergeom(reviews.sum(), found.sum(axis=0), reviews[:, None])
    above, below = chance.sf(found - 1), chance.cdf(found)
    sure = discoveries(np.minimum(2 * np.minimum(above, below), 1))
    return np.asarray(sure * np.where(above < below, 1, -1))
