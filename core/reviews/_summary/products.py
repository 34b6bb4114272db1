"""Choosing between products: side by side, or by the properties that matter."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from core._errors import InputError
from core.reviews._summary.names import signed_names
from core.reviews._summary.proportions import standing_out, wilson_interval
from core.reviews._summary.shares import Shares


def compare(shares: Shares, products: Iterable[str]) -> pd.DataFrame:
    numbers = np.array(list(dict.fromkeys(map(shares.product_number, products))))
    if len(numbers) < 2:
        raise InputError("A comparison needs two products or more. Name another.")
    found, sizes = shares.found(numbers), shares.products["reviews"].to_numpy()[numbers]
    low, high = wilson_interval(found, sizes[:, None])
    differs = standing_out(found, sizes)
    order = np.lexsort((high.min(axis=0) - low.max(axis=0), ~differs.any(axis=0)))
    order = order[found.sum(axis=0)[order] > 0]
    columns, rows = np.repeat(order, len(numbers)), np.tile(range(len(numbers)), len(order))
    cells = {"product": numbers[rows], "column": columns, "reviews": found[rows, columns]}
    words = np.array(["", "more", "less"])[differs[rows, columns]]
    return shares.described(pd.DataFrame(cells)).assign(differs=words)


def search(shares: Shares, wanted: list[int], avoided: list[int]) -> pd.DataFrame:
    sizes = shares.products["reviews"].to_numpy()[:, None]
    found = shares.found(np.arange(len(sizes)), wanted + avoided)
    low, high = wilson_interval(found, sizes)
    merit = low[:, : len(wanted)].sum(axis=1) - high[:, len(wanted) :].sum(axis=1)
    names = [signed_names(shares.properties)[column] for column in wanted + avoided]
    table = shares.products.assign(**dict(zip(names, (found / sizes).T, strict=True)))
    order = np.lexsort((-sizes[:, 0], -merit))
    return table.take(order[found[order, : len(wanted)].all(axis=1)]).reset_index(drop=True)
