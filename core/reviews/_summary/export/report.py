"""A summary as HTML that loads nothing and runs nothing."""

from functools import cache
from html import escape
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, Template

from core._tables import records
from core.reviews._data.arrays import NOWHERE
from core.reviews._data.own_property import OWN_PREFIX
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.brief import Brief, BriefChoices, write_brief
from core.reviews._summary.export import drawing
from core.reviews._summary.export.nesting import each_product, nested
from core.reviews._summary.findings import TITLES, differences, findings, notes
from core.reviews._summary.names import SIDES, side_of
from core.reviews._summary.shares import NAMED, Quote
from core.reviews._summary.tally import EVERYTHING
from core.text.percentages import percent

_MOST_PRODUCTS = 200
_MOST_PRODUCTS_IN_A_NOTEBOOK = 10
_PROPERTIES_A_SIDE = 8
_MOST_ROWS = 15  # of a table; the workbook has them all
_UNEXPLAINED_SHOWN = 5

_Row = dict[str, Any]


def web_page(analysis: Analysis, choices: BriefChoices) -> str:
    """The brief, and then the rest. What the brief leaves out or rewords, the rest does too."""
    shares, products = analysis.shares, analysis.shares.product_table

    def id_of(row: _Row) -> str:
        return str(row["id" if "id" in row else "cluster"])

    def kept(rows: list[_Row]) -> list[_Row]:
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
            *(f"<p>⚠ {escape(warning)}</p>" for warning in analysis.source.warnings),
        ]
    )


def _together(analysis: Analysis) -> str:
    shares = analysis.shares
    if len(shares.products) == 1 and (only := shares.products["product"][0]) != EVERYTHING:
        return str(only)
    return "The reviews that pass the filter" if analysis.source.filter else EVERYTHING


def _changes(analysis: Analysis) -> list[_Row]:
    rows = records(analysis.changes)
    for row, change in zip(rows, analysis.scanned.found, strict=True):
        drawn = analysis.trends(None, None if change.product == NOWHERE else change.product)
        points = drawn.points[(drawn.points["cluster"] == row["cluster"]) & ~drawn.points["few"]]
        row["lines"], row["period"] = drawing.trend_lines(points, change), drawn.period
        row["quotes"] = [Quote(**quote) for quote in row["quotes"]]
    return rows


def _differences(analysis: Analysis) -> dict[str, list[_Row]]:
    """Ratings are left to the drivers. A gap between two groups is told once."""
    found = differences(analysis) if analysis.groupings else pd.DataFrame()
    tables = {}
    for column in [name for name in analysis.groupings if name != "rating"]:
        rows = found[found["column"] == column]
        has_more = rows["cluster"].isin(rows.loc[rows["differs"] == "more", "cluster"])
        tables[column] = records(rows[(rows["differs"] == "more") | ~has_more])
    return tables


def _on_side(properties: list[_Row], side: str) -> list[_Row]:
    """Those that failed their check come last."""
    rows = (row for row in properties if side_of(row["polarity"], row["kind"]) == side)
    return sorted(rows, key=lambda row: row["failed"])


def _by_side(properties: list[_Row]) -> dict[str, dict[str, list[_Row]]]:
    """The commonest properties of each side, and the user's own, under their aspects."""
    sides: dict[str, dict[str, list[_Row]]] = {}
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
    shared = {"by_side": _by_side, "most_rows": _MOST_ROWS, "drawing": drawing}
    shared |= {"on_side": _on_side, "named": NAMED}
    return environment.from_string(source, shared)


def _signed(stars: float) -> str:
    return f"{stars:+z.2f}".replace("-", "−")
