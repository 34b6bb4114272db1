"""A summary as HTML that loads nothing and runs nothing."""

from functools import cache
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, Template

from core.reviews._summary.tally import EVERYTHING

if TYPE_CHECKING:
    from core.reviews._summary.summary import Summary

_MOST_PRODUCTS = 200
_MOST_PRODUCTS_IN_A_NOTEBOOK = 10
_PROPERTIES_A_SIDE = 8
_SIDES = {"+": "Pros", "-": "Cons", None: "Keyphrases"}


def web_page(summary: "Summary") -> str:
    products = summary.products()
    shown = list(summary._each_product(_MOST_PRODUCTS if len(products) > 1 else 0))
    only = products["product"].iloc[0] if len(products) == 1 else None
    return _template().render(
        name=summary._name,
        headline=summary._headline,
        warnings=summary.warnings,
        everything=summary._nested(summary._pooled)[EVERYTHING],
        sides_of=_sides,
        only=only,
        products=shown,
        columns=summary._sides,
        left_out=len(products) - len(shown) if only is None else 0,
    )


def notebook_view(summary: "Summary") -> str:
    products = summary.products().dropna(axis="columns", how="all")
    table = products.head(_MOST_PRODUCTS_IN_A_NOTEBOOK)
    return "".join(
        [
            f"<p><b>{escape(summary._headline)}</b></p>",
            table.to_html(index=False, na_rep="", float_format="{:.1f}".format),
            *(f"<p>⚠ {escape(warning)}</p>" for warning in summary.warnings),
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
