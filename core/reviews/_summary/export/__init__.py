"""A summary as a file."""

import io
import json
from collections.abc import Callable
from pathlib import Path

from core._errors import InputError
from core._files import FilePath
from core._remedies import reword
from core._tables import records
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.brief import BriefChoices, write_brief
from core.reviews._summary.export.nesting import each_product
from core.reviews._summary.export.report import web_page
from core.reviews._summary.export.sheets import csv_file, workbook


def format_of(format: str | None, out: FilePath | None) -> str:
    name = (format or Path(out or "").suffix).lower().lstrip(".")
    if name not in WRITERS:
        asked = f"{format!r} is no format" if format else f"{out or 'The call'} names no format"
        raise InputError(f"{asked} of a summary. Choose one of: {', '.join(WRITERS)}.")
    return name


def _json(analysis: Analysis) -> bytes:
    general = analysis.shares.observations.general.mean(axis=0).round(4).tolist()
    about = {
        "reviews": analysis.shares.reviews,
        "compression_rate": analysis.shares.compression_rate,
        "coverage": analysis.coverage,
        "warnings": list(map(reword, analysis.source.warnings)),
        "general": dict(zip(("praise", "blame"), general, strict=True)),
    }
    if analysis.dated:
        about["changes"] = records(analysis.changes.rename(columns={"cluster": "id"}))
    packed = io.BytesIO()
    packed.write(json.dumps(about, ensure_ascii=False)[:-1].encode() + b', "products": [')
    for place, product in enumerate(each_product(analysis.shares)):
        packed.write(b"," * bool(place) + b"\n" + json.dumps(product, ensure_ascii=False).encode())
    packed.write(b"\n]}\n")
    return packed.getvalue()


WRITERS: dict[str, Callable[[Analysis, BriefChoices], bytes]] = {
    "csv": lambda analysis, _: csv_file(analysis),
    "xlsx": workbook,
    "html": lambda analysis, choices: web_page(analysis, choices).encode(),
    "json": lambda analysis, _: _json(analysis),
    "md": lambda analysis, choices: write_brief(analysis, choices).to_markdown().encode(),
}
