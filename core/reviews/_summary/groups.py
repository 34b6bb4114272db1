"""Any column as a group: which of its values have a property more, or less, than the rest."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from natsort import natsorted, ns

from core._errors import InputError
from core.reviews._data.arrays import NOWHERE, Integers
from core.reviews._summary.names import find_name
from core.reviews._summary.observations import POOLED, Observations
from core.reviews._summary.proportions import standing_out, totals_by, wilson_interval

FEWEST_REVIEWS = 20  # of a group that is not pooled

_BLANK = "(blank)"
_MOST_GROUPS = 30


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
    large = sizes[sizes >= FEWEST_REVIEWS].nlargest(_MOST_GROUPS).index
    # 4.9 comes before 4.10, as versions do.
    names = [*natsorted(large, alg=ns.IGNORECASE), POOLED, _BLANK]
    places = pd.Index(names).get_indexer(values.categories)
    blank = len(names) - (1 if values.isna().sum() >= FEWEST_REVIEWS else 2)
    groups = np.append(np.where(places == NOWHERE, len(large), places), blank)[values.codes]
    used, groups = np.unique(groups, return_inverse=True)
    return [names[group] for group in used], groups


def _chosen(values: pd.Categorical, among: Iterable[str]) -> tuple[list[str], Integers]:
    known = pd.Series(values.categories)
    codes = list(dict.fromkeys(find_name(str(name), known, "group") for name in among))
    if len(codes) < 2:
        raise InputError("A comparison needs two groups or more. Name another.")
    return list(known[codes]), pd.Index(codes).get_indexer(values.codes)
