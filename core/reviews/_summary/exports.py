"""A summary as a file: an HTML report that loads and runs nothing, CSV, a workbook or JSON."""

import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from html import escape
from importlib.resources import files
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, Template

from core._errors import InputError, notes_as_html, reword
from core._files import FilePath
from core._tables import records, sheet_cell, to_csv, to_xlsx
from core.reviews._data.arrays import NOWHERE
from core.reviews._data.properties import OWN_PREFIX, BriefChoices
from core.reviews._summary.analysis import TITLES, Analysis, differences, findings, notes
from core.reviews._summary.brief import Brief, write_brief
from core.reviews._summary.changes import Change
from core.reviews._summary.shares import NAMED, SIDES, Quote, Shares, side_of
from core.reviews._summary.tally import EVERYTHING
from core.text.formatting import percent

_Record = dict[str, Any]

_PRODUCTS_AT_ONCE = 1000
_CHART_WIDTH, _CHART_HEIGHT = 240, 64
_MOST_PRODUCTS, _MOST_PRODUCTS_IN_A_NOTEBOOK = 200, 10
_PROPERTIES_A_SIDE = 8
_MOST_ROWS = 15  # of a table; the workbook has them all
_UNEXPLAINED_SHOWN = 5
_SHARES = ("share", "low", "high", "overall", "rest", "before", "after", "earlier", "expected")
_POLARITY_WORDS = {"+": "pro", "-": "con"}
_FINDINGS_A_SECTION = 5
_BRIEF_COLUMNS = {  # and their widths
    "Theme": 16,
    "Finding": 64,
    "Kind": 24,
    "Reviews": 9,
    "Share": 8,
    "Over time": 26,
    "Quote": 60,
    "From": 30,
}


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


def trend_lines(points: pd.DataFrame, change: Change | None) -> dict[str, Any]:
    """One property's share and its band, on a scale from zero. Periods keep their distances.

    Each point stands in the middle of its period. `marked` is the time of the change.
    """
    starts = np.array([start.toordinal() for start in points["start"]])
    length = np.diff(starts).min() if len(starts) > 1 else 1

    def x(days: Any) -> Any:
        return np.clip(
            _CHART_WIDTH * (days - starts[0]) / (starts[-1] + length - starts[0]), 0, _CHART_WIDTH
        )

    def line(column: str, top: float) -> list[str]:
        ys = _CHART_HEIGHT * (1 - points[column] / (top or 1))
        return [f"{a:.1f},{b:.1f}" for a, b in zip(x(starts + length / 2), ys, strict=True)]

    top = float(points["high"].max())
    return {
        "share": " ".join(line("share", top)),
        "spark": " ".join(line("share", points["share"].max())),
        "band": " ".join([*line("low", top), *reversed(line("high", top))]),
        "marked": change and x(np.array([change.since, change.until + 1])).round(1).tolist(),
        "top": top,
        "first": points["period"].iloc[0],
        "last": points["period"].iloc[-1],
    }


def web_page(analysis: Analysis, choices: BriefChoices) -> str:
    """The brief, and then the rest. What the brief leaves out or rewords, the rest does too."""
    shares, products = analysis.shares, analysis.shares.product_table

    def id_of(row: _Record) -> str:
        return str(row["id" if "id" in row else "cluster"])

    def kept(rows: list[_Record]) -> list[_Record]:
        return [row for row in rows if id_of(row) not in choices.left_out]

    shown = [
        product | {"properties": kept(product["properties"])}
        for product in each_product(shares, _MOST_PRODUCTS if len(products) > 1 else 0)
    ]
    everything = nested(shares, shares.quotes_of(None))[EVERYTHING]
    return _template().render(
        brief=write_brief(analysis, choices),
        has_appendix=True,
        is_checked=shares.checks["answers"].any(),
        wording=lambda row: choices.wordings.get(id_of(row)) or row["label"],
        coverage=analysis.coverage,
        headline=shares.headline,
        notes=notes(analysis),
        own=kept(records(findings(analysis, 0))),
        titles=TITLES,
        quotes={row["id"]: row["evidence"] for row in everything},
        drivers=kept(records(analysis.drivers.query("clear"))) if analysis.rated else None,
        changes=kept(_changes(analysis)) if analysis.dated else None,
        differences={column: kept(rows) for column, rows in _differences(analysis).items()},
        unexplained=records(analysis.unexplained[:_UNEXPLAINED_SHOWN]) if analysis.rated else None,
        everything=kept(everything),
        together=_together(analysis),
        products=shown,
        columns=shares.sides,
        left_out=len(products) - len(shown) if shown else 0,
    )


def brief_page(brief: Brief) -> str:
    return _template().render(brief=brief, has_appendix=False)


def notebook_view(analysis: Analysis) -> str:
    products = analysis.shares.product_table.dropna(axis="columns", how="all")
    table = products.head(_MOST_PRODUCTS_IN_A_NOTEBOOK)
    return "".join(
        [
            f"<p><b>{escape(analysis.shares.headline)}</b></p>",
            f"<p>{escape(' '.join(analysis.coverage))}</p>",
            table.to_html(index=False, na_rep="", float_format="{:.1f}".format),
            notes_as_html(analysis.source.warnings),
        ]
    )


def _together(analysis: Analysis) -> str:
    shares = analysis.shares
    if len(shares.products) == 1 and (only := shares.products["product"][0]) != EVERYTHING:
        return str(only)
    return "The reviews that pass the filter" if analysis.source.filter else EVERYTHING


def _changes(analysis: Analysis) -> list[_Record]:
    rows = records(analysis.changes)
    for row, change in zip(rows, analysis.scanned.found, strict=True):
        drawn = analysis.trends(None, None if change.product == NOWHERE else change.product)
        points = drawn.points[(drawn.points["cluster"] == row["cluster"]) & ~drawn.points["few"]]
        row["lines"], row["period"] = trend_lines(points, change), drawn.period
        row["quotes"] = [Quote(**quote) for quote in row["quotes"]]
    return rows


def _differences(analysis: Analysis) -> dict[str, list[_Record]]:
    """Ratings are left to the drivers. A gap between two groups is told once."""
    found = differences(analysis) if analysis.groupings else pd.DataFrame()
    tables = {}
    for column in [name for name in analysis.groupings if name != "rating"]:
        rows = found[found["column"] == column]
        has_more = rows["cluster"].isin(rows.loc[rows["differs"] == "more", "cluster"])
        tables[column] = records(rows[(rows["differs"] == "more") | ~has_more])
    return tables


def _on_side(properties: list[_Record], side: str) -> list[_Record]:
    """Those that failed their check come last."""
    rows = (row for row in properties if side_of(row["polarity"], row["kind"]) == side)
    return sorted(rows, key=lambda row: row["failed"])


def _by_side(properties: list[_Record]) -> dict[str, dict[str, list[_Record]]]:
    """The commonest properties of each side, and the user's own, under their aspects."""
    sides: dict[str, dict[str, list[_Record]]] = {}
    for side in SIDES:
        rows = _on_side(properties, side)
        own = [row for row in rows[_PROPERTIES_A_SIDE:] if row["id"].startswith(OWN_PREFIX)]
        for row in rows[:_PROPERTIES_A_SIDE] + own:
            sides.setdefault(side, {}).setdefault(row["aspect"], []).append(row)
    return sides


@cache
def _template() -> Template:
    source = files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"percent": percent, "count": "{:,}".format, "signed": _signed}
    shared = {"by_side": _by_side, "most_rows": _MOST_ROWS, "trend_lines": trend_lines}
    shared |= {"chart_width": _CHART_WIDTH, "chart_height": _CHART_HEIGHT}
    shared |= {"on_side": _on_side, "named": NAMED}
    return environment.from_string(source, shared)


def _signed(stars: float) -> str:
    return f"{stars:+z.2f}".replace("-", "−")


def for_people(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(polarity=table["polarity"].map(_POLARITY_WORDS)).round(4)


def with_coverage(table: pd.DataFrame, analysis: Analysis) -> pd.DataFrame:
    """CSV has no place for a heading, so two more columns say in their first row what it covers."""
    about = {
        "covers": " ".join(analysis.coverage),
        "warnings": " ".join(map(reword, analysis.source.warnings)),
    }
    return pd.concat([table.reset_index(drop=True), pd.DataFrame([about][: len(table)])], axis=1)


def csv_file(analysis: Analysis) -> bytes:
    shares = analysis.shares
    return to_csv(with_coverage(for_people(shares.table(shares.quotes)), analysis))


def workbook(analysis: Analysis, choices: BriefChoices) -> bytes:
    shares = analysis.shares
    together = shares.together.drop(columns=["product", "overall"])
    lines = [*analysis.coverage, shares.headline, *notes(analysis).values()]
    found = findings(analysis, _FINDINGS_A_SECTION)
    sheets = {
        "Notes": pd.DataFrame({"note": [*lines, *map(reword, analysis.source.warnings)]}),
        "Findings": found[
            ["section", "label", "figure", "reviews", "share", "check", "evidence"]
        ].round(4),
        "Products": shares.product_table.round(2),
        "Properties": for_people(shares.table(shares.quotes)),
        "All reviews": for_people(together),
        "Evidence": for_people(shares.evidence(shares.quotes)),
    }
    if shares.checks["answers"].any():
        sheets["Checks"] = for_people(shares.properties.join(shares.checks).query("answers > 0"))
    if analysis.rated:
        in_stars = {"low": "stars low", "high": "stars high"}
        sheets["Drivers"] = for_people(analysis.drivers).rename(columns=in_stars)
        sheets["Unexplained"] = analysis.unexplained
    if analysis.dated:
        sheets["Changes"] = for_people(analysis.changes.drop(columns="quotes"))
        sheets["Trends"] = for_people(analysis.directions())
        sheets["Over time"] = for_people(analysis.trends().points.drop(columns="start"))
    if analysis.groupings:
        sheets["Differences"] = for_people(differences(analysis))
    opening = {"Brief": partial(_fill_brief, write_brief(analysis, choices))}
    return to_xlsx({**opening, **sheets}, percentages=_SHARES)


def _fill_brief(brief: Brief, sheet: Any) -> None:
    from openpyxl.styles import Alignment, Font

    def add(*values: Any, bold: int = 1, size: int = 11, wrap: bool = True) -> None:
        cells = [sheet_cell(sheet, value) for value in values]
        for place, cell in enumerate(cells):
            cell.font = Font(name="Calibri", bold=place < bold, size=size)
            cell.alignment = Alignment(vertical="top", wrap_text=wrap)
            if place == list(_BRIEF_COLUMNS).index("Share"):
                cell.number_format = "0.0%"
        sheet.append(cells)

    for letter, width in zip(ascii_uppercase, _BRIEF_COLUMNS.values(), strict=False):
        sheet.column_dimensions[letter].width = width
    sheet.sheet_view.showGridLines = False
    add(brief.title, size=16, wrap=False)
    for heading, sentences in brief.sections.items():
        for place, sentence in enumerate(sentences):
            add(None if place else heading, sentence)
    add()
    add(*_BRIEF_COLUMNS, bold=len(_BRIEF_COLUMNS))
    for each in brief.findings:
        quote = (each.quote.text, each.quote.source) if each.quote else ()
        chart = f"{each.bars} {each.product or ''}".strip()
        add(each.theme, each.label, each.tags, each.reviews, round(each.share, 4), chart, *quote)
    add()
    for line in (brief.caption, *brief.warnings):
        add(None, line)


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
