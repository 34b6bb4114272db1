"""A summary as a file."""

import io
import json
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from core._errors import InputError
from core._files import FilePath
from core._tables import to_csv, to_xlsx
from core.reviews._summary.report import web_page

if TYPE_CHECKING:
    from core.reviews._summary.summary import Summary

_SHARES = ("share", "low", "high", "overall")
_POLARITY_WORDS = {"+": "pro", "-": "con"}
_ROWS_AT_ONCE = 20_000


def format_of(format: str | None, out: FilePath | None) -> str:
    name = (format or Path(out or "").suffix).lower().lstrip(".")
    if name not in WRITERS:
        asked = f"{format!r} is no format" if format else f"{out or 'The call'} names no format"
        raise InputError(f"{asked} of a summary. Choose one of: {', '.join(WRITERS)}.")
    return name


def json_parts(summary: "Summary") -> Iterator[str]:
    """One JSON value, a product at a time."""
    about = {
        "reviews": summary._reviews,
        "compression_rate": summary.compression_rate,
        "warnings": summary.warnings,
    }
    yield json.dumps(about, ensure_ascii=False).removesuffix("}") + ', "products": ['
    shares = _ByProduct(summary.to_frame().drop(columns="evidence"))
    quotes = _ByProduct(summary._evidence(summary._quotes))
    products = records(summary.products()[["product", "reviews", "rating"]])
    for place, product in enumerate(products):
        properties = {
            row["cluster"]: {"id": row.pop("cluster"), **row, "evidence": []}
            for row in shares.take(product["product"])
        }
        for row in quotes.take(product["product"]):
            quote = {"review": row["review"], "text": row["evidence"]}
            place_in_text = {"start": row["start"], "end": row["end"]}
            properties[row["cluster"]]["evidence"].append(quote | place_in_text)
        whole = product | {"properties": list(properties.values())}
        yield "," * bool(place) + "\n" + json.dumps(whole, ensure_ascii=False)
    yield "\n]}\n"


class _ByProduct:
    """The rows of a table that is in the order of the products, and may lack some of them."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._groups = groupby(records(table), itemgetter("product"))
        self._next = next(self._groups, None)

    def take(self, product: str) -> list[dict[str, Any]]:
        if self._next is None or self._next[0] != product:
            return []
        rows = [{k: v for k, v in row.items() if k != "product"} for row in self._next[1]]
        self._next = next(self._groups, None)
        return rows


def records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for start in range(0, len(table), _ROWS_AT_ONCE):
        part = table.iloc[start : start + _ROWS_AT_ONCE].round(4)
        columns = [part[name].to_numpy(object, na_value=None).tolist() for name in part]
        names = list(part.columns)
        yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def for_people(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(polarity=table["polarity"].map(_POLARITY_WORDS)).round(4)


def _csv(summary: "Summary") -> bytes:
    return to_csv(for_people(summary.to_frame()))


def _xlsx(summary: "Summary") -> bytes:
    sheets = {
        "Products": summary.products().round(2),
        "Properties": for_people(summary.to_frame()),
        "All reviews": for_people(summary.properties()).drop(columns=["product", "overall"]),
        "Evidence": for_people(summary._evidence(summary._quotes)),
        "Notes": pd.DataFrame({"note": [summary._headline, *summary.warnings]}),
    }
    return to_xlsx(sheets, percentages=_SHARES)


def _json(summary: "Summary") -> bytes:
    packed = io.BytesIO()
    packed.writelines(part.encode() for part in json_parts(summary))
    return packed.getvalue()


WRITERS: dict[str, Callable[["Summary"], bytes]] = {
    "csv": _csv,
    "xlsx": _xlsx,
    "html": lambda summary: web_page(summary).encode(),
    "json": _json,
}
