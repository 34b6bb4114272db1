"""A summary as a file."""

import io
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from core._errors import InputError
from core._files import FilePath
from core._tables import to_csv, to_xlsx
from core.reviews._summary.report import web_page

if TYPE_CHECKING:
    from core.reviews._summary.summary import Summary

_SHARES = ("share", "low", "high", "overall")
_POLARITY_WORDS = {"+": "pro", "-": "con"}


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
    for place, product in enumerate(summary._each_product()):
        yield "," * bool(place) + "\n" + json.dumps(product, ensure_ascii=False)
    yield "\n]}\n"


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
