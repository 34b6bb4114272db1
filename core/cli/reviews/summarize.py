"""`gistbench reviews summarize`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core import InputError, reviews
from core.cli.destinations import place_for
from core.cli.output import JsonFlag, print_line, print_table, tell
from core.cli.reviews.clusters import ModelFile
from core.cli.reviews.predict import WordsOnlyFlag
from core.cli.reviews.reading import Reading, ReviewFile, with_reading_options
from core.cli.reviews.summarizing import (
    OnlyOption,
    TextOnlyFlag,
    load_model,
    name_of,
    print_answer,
    summarize_file,
)
from core.cli.reviews.trends import print_changes
from core.workspace.frontend import percent, records

if TYPE_CHECKING:
    import pandas as pd

    from core.reviews import Summary

_ROWS_SHOWN = 20
_FINDINGS_A_SECTION = 8
_FIGURES = {"drags": "stars, and share"}
_WITH_BRIEF = (".html", ".xlsx", ".md")
_NOTHING = "No property was found in these reviews."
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
        typer.Option(
            metavar="FILE", help="Save it all as .csv, .xlsx, .html or .json, or the brief as .md."
        ),
    ] = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The title of the brief.")
    ] = None,
    brief: Annotated[
        bool, typer.Option("--brief", help="Print the one-page brief, as Markdown.")
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Keep only those that often, or seldom, have it.")
    ] = False,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Compare the values of any column.")
    ] = None,
    group: Annotated[
        _Names, typer.Option(metavar="VALUE", help="With --by, compare only these values.")
    ] = None,
    unexplained: Annotated[
        bool, typer.Option("--unexplained", help="List the low-rated reviews with no complaint.")
    ] = False,
    only: OnlyOption = None,
    text_only: TextOnlyFlag = False,
    no_embeddings: WordsOnlyFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Show what the reviews complain of, ask for and praise, in all or by product or group."""
    if sum(map(bool, (product, having or avoiding, by, unexplained, brief))) > 1:
        raise InputError(
            "--product, --having or --avoiding, --by, --unexplained and --brief exclude each "
            "other. Use one."
        )
    if title and not (brief or (out and out.suffix.lower() in _WITH_BRIEF)):
        raise InputError(
            f"--title heads the brief. Add --brief, or --out as {', '.join(_WITH_BRIEF)}."
        )
    choices = reviews.BriefChoices(title)
    if group and not by:
        raise InputError("--group chooses among the values of a column. Name that with --by.")
    if out and out.suffix[1:].lower() not in (formats := reviews.Summary.formats):
        raise InputError(f"{out} names no format of a summary. End it in {', '.join(formats)}.")
    model = load_model(model_file, no_embeddings)
    if having or avoiding:
        model.summarize("").search(having or (), avoiding=avoiding or ())  # checks names
    summary = summarize_file(model, file, reading, only, lists=not text_only)
    if out:
        summary.export(out=(out := place_for(out)), choices=choices)
        tell(f"Saved {out}.")
    if brief:
        if as_json:
            print_answer(summary, brief=summary.brief(choices).to_markdown())
        else:
            sys.stdout.buffer.write(summary.export("md", choices=choices))
        return
    if having or avoiding:
        key, table, show = (
            "products",
            summary.search(having or (), avoiding=avoiding or (), strict=strict),
            _show_matches,
        )
    elif by:
        key, table, show = "groups", summary.groups(by, group), _show_differences
    elif unexplained:
        key, table, show = "unexplained", summary.unexplained(), _show_unexplained
    elif product and len(product) > 1:
        key, table, show = "comparison", summary.compare(product), _show_comparison
    elif product:
        key, table, show = "properties", summary.properties(product[0]), _show_properties
    elif as_json:
        sys.stdout.buffer.write(summary.export("json"))
        return
    else:
        key, table, show = "findings", summary.findings(most=_FINDINGS_A_SECTION), _show_overview
    if as_json:
        print_answer(summary, **{key: records(table)})
    else:
        print_line(*summary.coverage)
        show(summary, table)


def _show_overview(summary: "Summary", table: "pd.DataFrame") -> None:
    print_line(summary.headline, _NOTHING * table.empty)
    if "changes" in summary.notes:
        changes, failed = summary.changes(), summary.checks().query("failed")["id"]
        print_changes(summary, changes[~changes["cluster"].isin(failed)].head(_FINDINGS_A_SECTION))
    for section, found in table.query("section != 'growing'").groupby("section", sort=False):
        rows = [
            (_checked_name(summary, row), row.figure, row.evidence) for row in found.itertuples()
        ]
        print_table(
            section.capitalize(), ["property", _FIGURES.get(section, "share"), "evidence"], rows
        )
    print_line(*(summary.notes.get(topic, "") for topic in ("checks", "general", "unexplained")))
    products = summary.products().drop(columns="rating")
    if len(products) > 1:
        _print_first("Products, the most reviewed first", products)


def _checked_name(summary: "Summary", row: Any) -> str:
    """If nothing is checked, a note says so once."""
    return name_of(row) + f" ({row.check})" * bool(summary.checks()["answers"].any())


def _show_properties(summary: "Summary", table: "pd.DataFrame") -> None:
    if table.empty:
        print_line(_NOTHING)
        return
    rows = [
        (
            _checked_name(summary, p),
            percent(p.share),
            f"{percent(p.low)} to {percent(p.high)}",
            p.evidence,
        )
        for p in table.fillna({"kind": ""})
        .sort_values(["kind", "polarity"], kind="stable")
        .itertuples()
    ]
    print_table(table["product"].iloc[0], ["property", "share", "95% interval", "evidence"], rows)
    print_line(summary.notes["checks"])


def _show_comparison(summary: "Summary", table: "pd.DataFrame") -> None:
    rows = [
        [
            name_of(next(cells.itertuples())),
            *(f"{percent(cell.share)}{_MARKS[cell.differs]}" for cell in cells.itertuples()),
        ]
        for _, cells in table.groupby("cluster", sort=False)
        if (cells["differs"] != "").any()
    ]
    if rows:
        print_table("Differences beyond chance", ["property", *table["product"].unique()], rows)
    else:
        print_line("These products do not differ beyond chance in any property.")


def _show_differences(summary: "Summary", table: "pd.DataFrame") -> None:
    print_line(summary.notes["groups"])
    rows = [
        (
            name_of(row),
            row.group,
            f"{row.size:,}",
            percent(row.share) + _MARKS[row.differs],
            percent(row.rest),
        )
        for row in table[table["differs"] != ""].itertuples()
    ]
    if rows:
        print_table(
            "Differences beyond chance",
            ["property", "group", "reviews", "share", "in the rest"],
            rows,
        )
    else:
        print_line("No group differs beyond chance in any property.")


def _show_unexplained(summary: "Summary", table: "pd.DataFrame") -> None:
    print_line(summary.notes["unexplained"])
    if len(table):
        _print_first("Unexplained", table[["review", "text"]])


def _show_matches(summary: "Summary", table: "pd.DataFrame") -> None:
    if table.empty:
        print_line("No product meets all of these criteria.")
        return
    table = table.drop(columns="rating")
    shares = {name: table[name].map(percent) for name in table.columns[2:]}
    _print_first("Products, the best match first", table.assign(**shares))


def _print_first(title: str, table: "pd.DataFrame") -> None:
    print_table(title, list(table), table.head(_ROWS_SHOWN).itertuples(index=False))
    if len(table) > _ROWS_SHOWN:
        print_line(f"{len(table) - _ROWS_SHOWN:,} more: see them with --json or --out.")
