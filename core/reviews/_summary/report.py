"""A summary as HTML that loads nothing and runs nothing."""

from collections.abc import Iterator
from functools import cache
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import pandas as pd
from jinja2 import Environment, Template

if TYPE_CHECKING:
    from core.reviews._summary.summary import Summary

_MOST_PRODUCTS = 200
_MOST_PRODUCTS_IN_A_NOTEBOOK = 10
_PROPERTIES_A_SIDE = 8
_SIDES = {"+": "Pros", "-": "Cons", "": "Keyphrases"}


def web_page(summary: "Summary") -> str:
    products = summary.products()
    shown = products.head(_MOST_PRODUCTS if len(products) > 1 else 0)
    only = products["product"].iloc[0] if len(products) == 1 else None
    return _template().render(
        name=summary._name,
        headline=summary._headline,
        warnings=summary.warnings,
        everything=_sides(summary.properties(), summary.evidence()),
        only=only,
        products=list(_products(summary, shown)),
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


def _products(summary: "Summary", shown: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for product in shown.astype(object).where(shown.notna(), None).to_dict("records"):
        name = product["product"]
        yield product | {"sides": _sides(summary.properties(name), summary.evidence(name))}


def _sides(shares: pd.DataFrame, evidence: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    quotes: dict[str, list[str]] = {}
    for cluster, quote in zip(evidence["cluster"], evidence["evidence"], strict=True):
        quotes.setdefault(cluster, []).append(quote)
    sides: dict[str, list[dict[str, Any]]] = {side: [] for side in _SIDES.values()}
    for row in shares.fillna({"polarity": ""}).to_dict("records"):
        sides[_SIDES[row["polarity"]]].append(row | {"quotes": quotes.get(row["cluster"], [])})
    return {side: rows[:_PROPERTIES_A_SIDE] for side, rows in sides.items() if rows}


@cache
def _template() -> Template:
    source = files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8")
    return Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
