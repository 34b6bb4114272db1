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
    from sklearn.metrics import adjusted_rand_score  # slow to import

    groups = {len(np.unique(side)) for side in (first, second)}
    return None if groups in ({1}, {np.size(first)}) else float(adjusted_rand_score(first, second))
