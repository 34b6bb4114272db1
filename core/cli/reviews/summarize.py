"""`gistbench reviews summarize`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core import InputError, reviews
from core.cli.destinations import place_for
from core.cli.output import JsonFlag, print_json, print_table, progress_bar, tell, warn
from core.cli.reviews.clusters import ModelFile
from core.cli.reviews.predict import WordsOnlyFlag
from core.cli.reviews.reading import Reading, ReviewFile, with_reading_options

if TYPE_CHECKING:
    import pandas as pd

    from core.reviews import Summary

_PRODUCTS_SHOWN = 20
_PROPERTIES_A_SIDE = 8
_DIFFERENCES_SHOWN = 20
_MARKS = {"more": " ▲", "less": " ▼", "": ""}

_Names = list[str] | None


@with_reading_options
def summarize(
    model_file: ModelFile,
    file: ReviewFile,
    product: Annotated[
        _Names, typer.Option(metavar="NAME", help="Show this product. Repeat it to compare.")
    ] = None,
    having: Annotated[
        _Names, typer.Option(metavar="PROPERTY", help="Find products by a label or a cluster id.")
    ] = None,
    avoiding: Annotated[
        _Names, typer.Option(metavar="PROPERTY", help="Rank products with this property last.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save it all as .csv, .xlsx, .html or .json."),
    ] = None,
    text_only: Annotated[
        bool, typer.Option("--text-only", help="Do not count the pros and cons that authors list.")
    ] = False,
    no_embeddings: WordsOnlyFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Show what the reviews of each product praise and complain of."""
    if product and (having or avoiding):
        raise InputError(
            "--product shows products, and --having and --avoiding find them. Use one."
        )
    if out and out.suffix[1:].lower() not in (formats := reviews.Summary.formats):
        raise InputError(f"{out} names no format of a summary. End it in {', '.join(formats)}.")
    model = reviews.load(model_file)
    if no_embeddings:
        model = model.without_embeddings()
    if having or avoiding:
        model.summarize("").search(having or (), avoiding=avoiding or ())  # checks names
    with progress_bar() as progress:
        summary = model.summarize(
            reading.stream(file), lists=not text_only, progress=progress, name=file.name
        )
    warn(summary.warnings)
    if out:
        summary.export(out=(out := place_for(out)))
        tell(f"Saved {out}.")
    if having or avoiding:
        _show_matches(summary.search(having or (), avoiding=avoiding or ()), as_json)
    elif product and len(product) > 1:
        _show_comparison(summary.compare(product), as_json)
    elif product:
        _show_properties(summary.properties(product[0]), as_json, most=None)
    elif as_json:
        sys.stdout.buffer.write(summary.export("json"))
    else:
        _show_overview(summary)


def _print_rows(name: str, table: "pd.DataFrame") -> None:
    from core.workspace.frontend import records

    print_json({name: records(table)})


def _show_overview(summary: "Summary") -> None:
    print(summary.headline)
    _show_properties(summary.properties(), as_json=False, most=_PROPERTIES_A_SIDE)
    products = summary.products().drop(columns="rating")
    if len(products) > 1:
        _print_first("Products, the most reviewed first", products)


def _show_properties(table: "pd.DataFrame", as_json: bool, most: int | None) -> None:
    if as_json:
        _print_rows("properties", table)
        return
    if table.empty:
        print("No property was found in these reviews.")
        return
    table = table.fillna({"polarity": "·"}).sort_values("polarity", kind="stable")
    rows = [
        (f"{p.polarity} {p.label}", f"{p.share:.0%}", f"{p.low:.0%} to {p.high:.0%}", p.evidence)
        for p in table.groupby("polarity").head(most or len(table)).itertuples()
    ]
    print_table(table["product"].iloc[0], ["property", "share", "95% interval", "evidence"], rows)


def _show_comparison(table: "pd.DataFrame", as_json: bool) -> None:
    if as_json:
        _print_rows("comparison", table)
        return
    rows = [
        [
            f"{cells['polarity'].fillna('·').iloc[0]} {cells['label'].iloc[0]}",
            *(f"{cell.share:.0%}{_MARKS[cell.differs]}" for cell in cells.itertuples()),
        ]
        for _, cells in table.groupby("cluster", sort=False)
    ]
    title = "The clearest differences (▲ ▼ beyond chance)"
    print_table(title, ["property", *table["product"].unique()], rows[:_DIFFERENCES_SHOWN])


def _show_matches(table: "pd.DataFrame", as_json: bool) -> None:
    if as_json:
        _print_rows("products", table)
    elif table.empty:
        print("No product has all of these properties.")
    else:
        table = table.drop(columns="rating")
        shares = {name: table[name].map("{:.0%}".format) for name in table.columns[2:]}
        _print_first("Products, the best match first", table.assign(**shares))


def _print_first(title: str, products: "pd.DataFrame") -> None:
    print_table(title, list(products), products.head(_PRODUCTS_SHOWN).itertuples(index=False))
    if len(products) > _PRODUCTS_SHOWN:
        print(f"{len(products) - _PRODUCTS_SHOWN:,} more: see them all with --json or --out.")
