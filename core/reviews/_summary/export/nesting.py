"""Products as plain values, with their properties and evidence inside them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from core._tables import records
from core.reviews._summary.shares import Shares

_PRODUCTS_AT_ONCE = 1000


def nested(shares: Shares, quotes: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """Each product's properties, each with a list of its evidence."""
    evidence = defaultdict(list)
    for row in records(shares.evidence(quotes).rename(columns={"evidence": "text"})):
        quote = {key: row[key] for key in ("review", "text", "start", "end")}
        evidence[row["product"], row["cluster"]].append(quote)
    properties = defaultdict(list)
    for row in records(shares.table(quotes)):
        product, cluster = row.pop("product"), row.pop("cluster")
        properties[product].append({"id": cluster, **row, "evidence": evidence[product, cluster]})
    return properties


def each_product(shares: Shares, most: int | None = None) -> Iterator[dict[str, Any]]:
    """The most reviewed first, and a few at a time, as plain values take much memory."""
    table = shares.product_table.iloc[:most]
    for start in range(0, len(table), _PRODUCTS_AT_ONCE):
        some = table.iloc[start : start + _PRODUCTS_AT_ONCE]
        found = nested(shares, shares.quotes[shares.quotes["product"].isin(some.index)])
        yield from (row | {"properties": found[row["product"]]} for row in records(some))
