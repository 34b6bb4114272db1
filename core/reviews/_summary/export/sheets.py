"""A summary as tables for a spreadsheet."""

import pandas as pd

from core._remedies import reword
from core._tables import to_csv, to_xlsx
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.findings import differences, findings, notes

_SHARES = ("share", "low", "high", "overall", "rest", "before", "after", "expected")
_POLARITY_WORDS = {"+": "pro", "-": "con"}
_FINDINGS_A_SECTION = 5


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


def workbook(analysis: Analysis) -> bytes:
    shares = analysis.shares
    together = shares.table(shares.quotes_of(None)).drop(columns=["product", "overall"])
    lines = [*analysis.coverage, shares.headline, *notes(analysis).values()]
    found = findings(analysis, _FINDINGS_A_SECTION)
    sheets = {
        "Notes": pd.DataFrame({"note": [*lines, *map(reword, analysis.source.warnings)]}),
        "Findings": found[["section", "label", "figure", "reviews", "share", "evidence"]].round(4),
        "Products": shares.product_table.round(2),
        "Properties": for_people(shares.table(shares.quotes)),
        "All reviews": for_people(together),
        "Evidence": for_people(shares.evidence(shares.quotes)),
    }
    if analysis.rated:
        in_stars = {"low": "stars low", "high": "stars high"}
        sheets["Drivers"] = for_people(analysis.drivers).rename(columns=in_stars)
        sheets["Unexplained"] = analysis.unexplained
    if analysis.dated:
        sheets["Trends"] = for_people(analysis.trends().changes)
        sheets["Over time"] = for_people(analysis.trends().points.drop(columns="start"))
    if analysis.groupings:
        sheets["Differences"] = for_people(differences(analysis))
    return to_xlsx(sheets, percentages=_SHARES)
