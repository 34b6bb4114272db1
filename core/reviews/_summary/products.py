"""Choosing between products: side by side, or by the properties that matter."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from core._errors import InputError
from core.reviews._summary.groups import ranked_differences
from core.reviews._summary.names import signed_names
from core.reviews._summary.proportions import wilson_interval
from core.reviews._summary.shares import Shares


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
    merit = low[:, : len(wanted)].sum(axis=1) - high[:, len(wanted) :].sum(axis=1)
    names = [signed_names(shares.properties)[column] for column in wanted + avoided]
    corrected = shares.correction.share(wanted + avoided, found / sizes)
    table = shares.products.assign(**dict(zip(names, corrected.T, strict=True)))
    passes = np.asarray(found[:, : len(wanted)].all(axis=1))
    if strict:
        shared, overall = found / sizes, found.sum(axis=0) / shares.reviews
        passes &= (shared >= overall)[:, : len(wanted)].all(axis=1)
        passes &= (shared <= overall / 2)[:, len(wanted) :].all(axis=1)
    order = np.lexsort((-sizes[:, 0], -merit))
    return table.take(order[passes[order]]).reset_index(drop=True)
