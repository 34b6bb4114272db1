"""A summary as a file."""

import io
import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from core._errors import InputError
from core._files import FilePath
from core._remedies import reword
from core._tables import to_csv, to_xlsx
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.export.nesting import each_product
from core.reviews._summary.export.report import web_page

_SHARES = ("share", "low", "high", "overall")
_POLARITY_WORDS = {"+": "pro", "-": "con"}


def format_of(format: str | None, out: FilePath | None) -> str:
    name = (format or Path(out or "").suffix).lower().lstrip(".")
    if name not in WRITERS:
        asked = f"{format!r} is no format" if format else f"{out or 'The call'} names no format"
        raise InputError(f"{asked} of a summary. Choose one of: {', '.join(WRITERS)}.")
    return name


def for_people(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(polarity=table["polarity"].map(_POLARITY_WORDS)).round(4)


def _csv(analysis: Analysis) -> bytes:
    return to_csv(for_people(analysis.shares.table(analysis.shares.quotes)))


def _xlsx(analysis: Analysis) -> bytes:
    shares = analysis.shares
    together = shares.table(shares.quotes_of(None)).drop(columns=["product", "overall"])
    sheets = {
        "Products": shares.product_table.round(2),
        "Properties": for_people(shares.table(shares.quotes)),
        "All reviews": for_people(together),
        "Evidence": for_people(shares.evidence(shares.quotes)),
        "Notes": pd.DataFrame({"note": [shares.headline, *map(reword, analysis.warnings)]}),
    }
    return to_xlsx(sheets, percentages=_SHARES)


def _json(analysis: Analysis) -> bytes:
    about = {
        "reviews": analysis.shares.reviews,
        "compression_rate": analysis.shares.compression_rate,
        "warnings": analysis.warnings,
    }
    packed = io.BytesIO()
    packed.write(json.dumps(about, ensure_ascii=False)[:-1].encode() + b', "products": [')
    for place, product in enumerate(each_product(analysis.shares)):
        packed.write(b"," * bool(place) + b"\n" + json.dumps(product, ensure_ascii=False).encode())
    packed.write(b"\n]}\n")
    return packed.getvalue()


WRITERS: dict[str, Callable[[Analysis], bytes]] = {
    "csv": _csv,
    "xlsx": _xlsx,
    "html": lambda analysis: web_page(analysis).encode(),
    "json": _json,
}
