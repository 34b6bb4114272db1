"""How the rating goes with each property: least squares, with an intercept for each product.

statsmodels gives the same figures, and the tests hold this to it. It needs the whole design as a
dense matrix, though, with a column for every product: far too much for a large site.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import linalg, sparse, stats

from core.reviews._data.arrays import Flags, Floats, Integers
from core.reviews._summary.observations import Observations
from core.reviews._summary.proportions import discoveries, totals_by

FEWEST_REVIEWS = 5  # with a property, and without it

_ROWS_AT_ONCE = 20_000
_TOLERANCE = 1e-8


def drivers(observations: Observations, properties: pd.DataFrame) -> pd.DataFrame:
    """A row for each property whose effect can be estimated, the biggest drag first."""
    rated = ~np.isnan(observations.ratings)
    has = observations.predicted[rated]
    counts = has.sum(axis=0)
    common = np.minimum(counts, len(has) - counts) >= FEWEST_REVIEWS
    stars, errors = np.full((2, len(counts)), np.nan)
    freedom = 1
    if common.any():
        _, products = np.unique(observations.products[rated], return_inverse=True)
        ratings = observations.ratings[rated]
        # A rare property gets no row, but the others are still measured with it held equal.
        stars, errors, freedom = _regression(has, ratings, products)
    margin = stats.t.ppf(0.975, freedom) * errors
    table = properties.assign(
        reviews=observations.found.sum(axis=0),
        share=observations.shares,
        measured=counts,
        stars=stars,
        low=stars - margin,
        high=stars + margin,
        gain=-stars * counts / max(len(has), 1),
    )
    known = common & (errors > _TOLERANCE)
    clear = discoveries(2 * stats.t.sf(np.abs(stars[known] / errors[known]), freedom))
    table = table[known].assign(clear=clear)
    return table.sort_values("gain", ascending=False, kind="stable").reset_index(drop=True)


def _regression(has: Flags, ratings: Floats, products: Integers) -> tuple[Floats, Floats, int]:
    """Coefficients, standard errors and degrees of freedom. An error is NaN where it is unknown."""
    sizes = np.bincount(products)
    means = totals_by(products, has, len(sizes)) / sizes[:, None]
    centred = ratings - (np.bincount(products, ratings) / sizes)[products]

    def blocks() -> Iterator[tuple[slice, Floats]]:
        for start in range(0, len(has), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            yield rows, has[rows] - means[products[rows]]

    gram = np.sum([block.T @ block for _, block in blocks()], axis=0)
    inverse, rank = linalg.pinvh(gram, atol=_TOLERANCE, rtol=_TOLERANCE, return_rank=True)
    stars = inverse @ (sparse.csr_array(has).T @ centred)
    squares, robust = 0.0, np.zeros(len(stars))
    for rows, block in blocks():
        residuals, influence = centred[rows] - block @ stars, block @ inverse
        leverage = (influence * block).sum(axis=1) + 1 / sizes[products[rows]]
        squares += residuals @ residuals
        robust += (residuals**2 / (1 - leverage).clip(_TOLERANCE)) @ influence**2
    freedom = len(has) - len(sizes) - rank
    # HC2 allows for ratings that vary more with some properties than with others. Alone, it is too
    # sure of a rare property whose few ratings happen to agree, so the wider error is taken.
    variances = np.maximum(robust, np.diag(inverse) * squares / max(freedom, 1))
    # Properties that always come together, or with one product, cannot be told apart.
    separable = np.isclose(np.diag(inverse @ gram), 1) & (freedom > 0)
    return stars, np.where(separable, np.sqrt(variances), np.nan), max(freedom, 1)
