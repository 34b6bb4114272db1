"""How sure a share of the reviews is."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import false_discovery_control, hypergeom

from core.reviews._data.arrays import Floats, Integers

_Z = 1.959964  # for 95%
_FALSE_DISCOVERIES = 0.05


def wilson_interval(found: ArrayLike, reviews: ArrayLike) -> tuple[Floats, Floats]:
    """The 95% Wilson score interval, which stays sensible for one review and for none found."""
    count, size = np.asarray(found, dtype=float), np.asarray(reviews, dtype=float)
    centre = count + _Z**2 / 2
    margin = _Z * np.sqrt(count * (size - count) / size + _Z**2 / 4)
    low, high = (centre - margin) / (size + _Z**2), (centre + margin) / (size + _Z**2)
    return np.where(count == 0, 0, low), np.where(count == size, 1, high)


def standing_out(found: Integers, reviews: Integers) -> Integers:
    """1 or -1 where a product (a row) has a property surely more or less than the other rows.

    Fisher's exact test, with the Benjamini-Hochberg correction: among sixty properties, a few
    would differ by chance.
    """
    sizes = reviews[:, None]
    chance = hypergeom(reviews.sum(), found.sum(axis=0), sizes)
    above, below = chance.sf(found - 1), chance.cdf(found)
    p_values = np.minimum(2 * np.minimum(above, below), 1)
    sure = false_discovery_control(p_values, axis=None).reshape(found.shape) < _FALSE_DISCOVERIES
    return np.asarray(sure * np.where(above < below, 1, -1))
