"""A summary as tables for a spreadsheet."""

from functools import partial
from string import ascii_uppercase
from typing import Any

import pandas as pd

from core._remedies import reword
from core._tables import sheet_cell, to_csv, to_xlsx
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.brief import Brief, BriefChoices, write_brief
from core.reviews._summary.findings import differences, findings, notes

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
    together = shares.table(shares.quotes_of(None)).drop(columns=["product", "overall"])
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
