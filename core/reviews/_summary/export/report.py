"""A summary as HTML that loads nothing and runs nothing."""

from functools import cache
from html import escape
from importlib.resources import files
from typing import Any

from jinja2 import Environment, Template

from core._remedies import reword
from core.reviews._summary.analysis import Analysis
from core.reviews._summary.export.nesting import each_product, nested
from core.reviews._summary.tally import EVERYTHING

_MOST_PRODUCTS = 200
_MOST_PRODUCTS_IN_A_NOTEBOOK = 10
_PROPERTIES_A_SIDE = 8
_SIDES = {"+": "Pros", "-": "Cons", None: "Keyphrases"}


def web_page(analysis: Analysis) -> str:
    shares, products = analysis.shares, analysis.shares.product_table
    shown = list(each_product(shares, _MOST_PRODUCTS if len(products) > 1 else 0))
    only = products["product"].iloc[0] if len(products) == 1 else None
    return _template().render(
        name=analysis.name,
        headline=shares.headline,
        warnings=map(reword, analysis.warnings),
        everything=nested(shares, shares.quotes_of(None))[EVERYTHING],
        sides_of=_sides,
        only=only,
        products=shown,
        columns=shares.sides,
        left_out=len(products) - len(shown) if only is None else 0,
    )


def notebook_view(analysis: Analysis) -> str:
    products = analysis.shares.product_table.dropna(axis="columns", how="all")
    table = products.head(_MOST_PRODUCTS_IN_A_NOTEBOOK)
    return "".join(
        [
            f"<p><b>{escape(analysis.shares.headline)}</b></p>",
            table.to_html(index=False, na_rep="", float_format="{:.1f}".format),
            *(f"<p>⚠ {escape(warning)}</p>" for warning in analysis.warnings),
        ]
    )


def _sides(properties: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    sides = {
        side: [p for p in properties if p["polarity"] == sign] for sign, side in _SIDES.items()
    }
    return {side: rows[:_PROPERTIES_A_SIDE] for side, rows in sides.items() if rows}


@cache
def _template() -> Template:
    source = files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8")
    return Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
