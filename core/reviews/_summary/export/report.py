"""A summary as HTML that loads nothing and runs nothing."""

from functools import cache
from html import escape
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, Template

from core._remedies import reword
from core._tables import records
from core.reviews._data.own_property import OWN_PREFIX
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.export import drawing
from core.reviews._summary.export.nesting import each_product, nested
from core.reviews._summary.findings import TITLES, change_in_words, differences, findings, notes
from core.reviews._summary.names import SIDES, side_of
from core.reviews._summary.tally import EVERYTHING
from core.text.percentages import percent

_MOST_PRODUCTS = 200
_MOST_PRODUCTS_IN_A_NOTEBOOK = 10
_FINDINGS_A_SECTION = 5
_PROPERTIES_A_SIDE = 8
_MOST_ROWS = 15  # of a table; the workbook has them all
_UNEXPLAINED_SHOWN = 5


def web_page(analysis: Analysis) -> str:
    shares, products = analysis.shares, analysis.shares.product_table
    shown = list(each_product(shares, _MOST_PRODUCTS if len(products) > 1 else 0))
    everything = nested(shares, shares.quotes_of(None))[EVERYTHING]
    found = findings(analysis, _FINDINGS_A_SECTION)
    return _template().render(
        name=analysis.source.name,
        coverage=analysis.coverage,
        headline=shares.headline,
        warnings=list(map(reword, analysis.source.warnings)),
        notes=notes(analysis),
        findings={name: records(rows) for name, rows in found.groupby("section", sort=False)},
        titles=TITLES,
        quotes={row["id"]: row["evidence"] for row in everything},
        drivers=records(analysis.drivers.query("clear")) if analysis.rated else None,
        trends=_trends(analysis) if analysis.dated else None,
        differences=_differences(analysis),
        unexplained=records(analysis.unexplained[:_UNEXPLAINED_SHOWN]) if analysis.rated else None,
        everything=everything,
        together=_together(analysis),
        products=shown,
        columns=shares.sides,
        left_out=len(products) - len(shown) if shown else 0,
    )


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


def _trends(analysis: Analysis) -> list[dict[str, Any]]:
    trends = analysis.trends()
    points = trends.points.groupby("cluster")
    return [
        row._asdict()
        | {"change": change_in_words(row), "period": trends.period}
        | drawing.trend_lines(points.get_group(row.cluster))
        for row in trends.changes.dropna(subset="direction").itertuples()
    ]


def _differences(analysis: Analysis) -> dict[str, list[dict[str, Any]]]:
    """Ratings are left to the drivers. A gap between two groups is told once."""
    found = differences(analysis) if analysis.groupings else pd.DataFrame()
    tables = {}
    for column in [name for name in analysis.groupings if name != "rating"]:
        rows = found[found["column"] == column]
        has_more = rows["cluster"].isin(rows.loc[rows["differs"] == "more", "cluster"])
        tables[column] = records(rows[(rows["differs"] == "more") | ~has_more])
    return tables


def _by_side(properties: list[dict[str, Any]]) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """The commonest properties of each side, and the user's own, under their aspects."""
    sides: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for side in SIDES:
        rows = [row for row in properties if side_of(row["polarity"], row["kind"]) == side]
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
    return environment.from_string(source, shared)


def _signed(stars: float) -> str:
    return f"{stars:+z.2f}".replace("-", "−")
