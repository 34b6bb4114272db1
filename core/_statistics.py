"""Statistics that several kinds of evaluation use."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class SignTest(NamedTuple):
    better: int
    worse: int
    equal: int
    p_value: float


def sign_test(first: ArrayLike, second: ArrayLike) -> SignTest:
    """The exact two-sided sign test of paired scores, higher being better. Ties are left out."""
    from scipy.stats import binomtest  # slow to import

    difference = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    better, worse = int((difference > 0).sum()), int((difference < 0).sum())
    p_value = float(binomtest(better, better + worse).pvalue) if better + worse else 1.0
    return SignTest(better, worse, difference.size - better - worse, p_value)


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> float | None:
    """None where it is 0/0: both keep all items together, or all apart, as chance would too."""
    # Not scikit-learn's, whose import would take a tenth of a fit's time.
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in (first, second))
    groupings = rows, columns, rows * len(rows) + columns, np.zeros_like(rows)
    in_first, in_second, in_both, pairs = map(_pairs_together, groupings)
    by_chance = 2 * in_first * in_second
    most = (in_first + in_second) * pairs - by_chance
    return (2 * in_both * pairs - by_chance) / most if most else None


def _pairs_together(groups: ArrayLike) -> int:
    sizes = np.unique(groups, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())
