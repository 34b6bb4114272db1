"""How properties differ by rating, by group and by product.

The rating's drivers come from least squares, with an intercept for each product. statsmodels gives
the same figures, and the tests compare the two. But it needs the design as a dense matrix, with a
column for every product, which is too much for a large site.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.special import stdtr, stdtrit

from core._errors import InputError
from core._tables import in_natural_order
from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers, totals_by
from core.reviews._summary.checks import wilson_interval
from core.reviews._summary.shares import Shares, find_name, signed_names
from core.reviews._summary.tally import POOLED, Observations

FEWEST_FOR_A_DRIVER = 5  # reviews with a property, and without it
FEWEST_IN_A_GROUP = 20  # reviews, or the group is pooled

_FALSE_ALARMS = 0.05
_ROWS_AT_ONCE = 20_000
_TOLERANCE = 1e-8
_BLANK = "(blank)"
_MOST_GROUPS = 30


def discoveries(p_values: Floats) -> Flags:
    """Benjamini and Hochberg's correction: among sixty properties, a few would stand out by chance.

    Where nothing is going on, it flags anything at all in at most one run of twenty.
    """
    from scipy.stats import false_discovery_control  # slow to import

    adjusted = false_discovery_control(p_values, axis=None) if p_values.size else p_values
    return np.asarray(np.reshape(adjusted, p_values.shape) < _FALSE_ALARMS)


def standing_out(found: Integers, reviews: Integers) -> Integers:
    """1 or -1 where a group (a row) has a property surely more or less than the other rows.

    Fisher's exact test, corrected for the number of groups and properties.
    """
    from scipy.stats import hypergeom

    chance = hypergeom(reviews.sum(), found.sum(axis=0), reviews[:, None])
    above, below = chance.sf(found - 1), chance.cdf(found)
    sure = discoveries(np.minimum(2 * np.minimum(above, below), 1))
    return np.asarray(sure * np.where(above < below, 1, -1))


def drivers(observations: Observations, properties: pd.DataFrame) -> pd.DataFrame:
    """A row for each property whose effect can be estimated, the biggest drag first."""
    rated = ~np.isnan(observations.ratings)
    has = observations.predicted[rated]
    counts = has.sum(axis=0)
    common = np.minimum(counts, len(has) - counts) >= FEWEST_FOR_A_DRIVER
    stars, errors = np.full((2, len(counts)), np.nan)
    freedom = 1
    if common.any():
        _, products = np.unique(observations.products[rated], return_inverse=True)
        ratings = observations.ratings[rated]
        # A rare property gets no row, but the others are still measured with it held equal.
        stars, errors, freedom = _regression(has, ratings, products)
    margin = stdtrit(freedom, 0.975) * errors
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
    clear = discoveries(2 * stdtr(freedom, -np.abs(stars[known] / errors[known])))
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


def groupings(observations: Observations, products: pd.Series) -> dict[str, pd.Categorical]:
    """Each column that has two values or more, with every review's value."""
    stars, ratings = pd.factorize(observations.ratings)
    own = {
        "product": pd.Categorical(products.to_numpy()[observations.products]),
        "rating": pd.Categorical(np.array([*map("{:g}".format, ratings), None])[stars]),
    }
    own = {name: values for name, values in own.items() if _varies(values)}
    kept = {f"{n} (kept)" if n in own else n: v for n, v in observations.fields.items()}
    return own | {name: values for name, values in kept.items() if _varies(values)}


def compare_groups(
    observations: Observations,
    properties: pd.DataFrame,
    values: pd.Categorical,
    among: Iterable[str] | None,
) -> pd.DataFrame:
    """Every property for each group, the clearest differences first."""
    names, groups = _pooled(values) if among is None else _chosen(values, among)
    inside = groups != NOWHERE
    sizes = np.bincount(groups[inside], minlength=len(names))
    found = totals_by(groups[inside], observations.found[inside], len(names))
    order, differs = ranked_differences(found, sizes)
    columns, rows = np.repeat(order, len(names)), np.tile(range(len(names)), len(order))
    count, size = found[rows, columns], sizes[rows]
    correction = observations.correction
    table = properties.take(columns).reset_index(drop=True)
    table.insert(0, "group", pd.array(names, dtype="str")[rows])
    table.insert(1, "size", size)
    rest = (found.sum(axis=0)[columns] - count) / np.where(
        size < sizes.sum(), sizes.sum() - size, np.nan
    )
    return table.assign(
        reviews=count,
        **correction.shares(columns, count, size),
        rest=correction.share(columns, rest),
        differs=differs[rows, columns],
    )


def ranked_differences(found: Integers, sizes: Integers) -> tuple[Integers, Integers]:
    """The properties that occur, the clearest first, and "more", "less" or "" for each cell."""
    present = np.flatnonzero(found.any(axis=0))
    differs = np.zeros(found.shape, dtype=int)
    differs[:, present] = standing_out(found[:, present], sizes)
    low, high = wilson_interval(found, sizes[:, None])
    order = np.lexsort((high.min(axis=0) - low.max(axis=0), ~differs.any(axis=0)))
    return order[np.isin(order, present)], np.array(["", "more", "less"])[differs]


def _varies(values: pd.Categorical) -> bool:
    return bool(values.codes.min() < values.codes.max())


def _pooled(values: pd.Categorical) -> tuple[list[str], Integers]:
    sizes = values.value_counts().drop([POOLED, _BLANK], errors="ignore")
    large = sizes[sizes >= FEWEST_IN_A_GROUP].nlargest(_MOST_GROUPS).index
    names = [*in_natural_order(large), POOLED, _BLANK]
    places = pd.Index(names).get_indexer(values.categories)
    blank = len(names) - (1 if values.isna().sum() >= FEWEST_IN_A_GROUP else 2)
    groups = np.append(np.where(places == NOWHERE, len(large), places), blank)[values.codes]
    used, groups = np.unique(groups, return_inverse=True)
    return [names[group] for group in used], groups


def _chosen(values: pd.Categorical, among: Iterable[str]) -> tuple[list[str], Integers]:
    known = pd.Series(values.categories)
    codes = list(dict.fromkeys(find_name(str(name), known, "group") for name in among))
    if len(codes) < 2:
        raise InputError("A comparison needs two groups or more. Name another.")
    return list(known[codes]), pd.Index(codes).get_indexer(values.codes)


def compare(shares: Shares, products: Iterable[str]) -> pd.DataFrame:
    numbers = np.array(list(dict.fromkeys(map(shares.product_number, products))))
    if len(numbers) < 2:
        raise InputError("A comparison needs two products or more. Name another.")
    found, sizes = shares.found(numbers), shares.products["reviews"].to_numpy()[numbers]
    order, differs = ranked_differences(found, sizes)
    columns, rows = np.repeat(order, len(numbers)), np.tile(range(len(numbers)), len(order))
    cells = {"product": numbers[rows], "column": columns, "reviews": found[rows, columns]}
    return shares.described(pd.DataFrame(cells)).assign(differs=differs[rows, columns])


def search(shares: Shares, wanted: list[int], avoided: list[int], strict: bool) -> pd.DataFrame:
    sizes = shares.products["reviews"].to_numpy()[:, None]
    found = shares.found(np.arange(len(sizes)), wanted + avoided)
    low, high = wilson_interval(found, sizes)
    match = low[:, : len(wanted)].sum(axis=1) - high[:, len(wanted) :].sum(axis=1)
    names = [signed_names(shares.properties)[column] for column in wanted + avoided]
    corrected = shares.correction.share(wanted + avoided, found / sizes)
    table = shares.products.assign(**dict(zip(names, corrected.T, strict=True)))
    passes = np.asarray(found[:, : len(wanted)].all(axis=1))
    if strict:
        shared, overall = found / sizes, found.sum(axis=0) / shares.reviews
        passes &= (shared >= overall)[:, : len(wanted)].all(axis=1)
        passes &= (shared <= overall / 2)[:, len(wanted) :].all(axis=1)
    order = np.lexsort((-sizes[:, 0], -match))
    return table.take(order[passes[order]]).reset_index(drop=True)
