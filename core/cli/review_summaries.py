"""The `gistbench reviews` commands that apply a model to a file."""

import json
import sys
from collections.abc import Callable, Iterable, Set
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from core import InputError, reviews
from core.cli.options import (
    JsonFlag,
    ModelFile,
    NoEmbeddingsFlag,
    ReadingOptions,
    ReviewFile,
    with_reading_options,
)
from core.cli.output import (
    name_of,
    place_for,
    print_json,
    print_line,
    print_table,
    progress_bar,
    tell,
    warn,
    with_ids,
)
from core.workspace.frontend import percent, records

if TYPE_CHECKING:
    import pandas as pd

    from core.reviews import Corpus, Model, Prediction, Summary

_REVIEWS_A_TABLE = 200

_ROWS_SHOWN = 20
_FINDINGS_A_SECTION = 8
_FIGURES = {"drags": "stars, and share"}
_WITH_BRIEF = (".html", ".xlsx", ".md")
_NOTHING = "No property was found in these reviews."
_MARKS = {"more": " ▲", "less": " ▼", "": ""}

_Names = list[str] | None

_POINT = ["period", "reviews", "share", "low", "high", "expected"]

_TextOnlyFlag = Annotated[
    bool, typer.Option("--text-only", help="Do not count the pros and cons that authors list.")
]
_OnlyOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=VALUE",
        help="Keep the reviews with this product or other value. Repeat it for several. Ratings "
        "and dates take a range, with either end open: rating=1..2, date=2024-06-01..",
    ),
]


@with_reading_options
def predict(
    model_file: ModelFile,
    file: ReviewFile,
    no_embeddings: NoEmbeddingsFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Find the properties of each review in its text, with the evidence."""
    model = _load_model(model_file, no_embeddings)
    with progress_bar() as progress:
        # One file keeps its repeats, so that a program finds a prediction for each row.
        given = reading.stream(file, skip_repeats=len(file) > 1)
        predictions = model.stream(given, progress=progress)
        if as_json:
            _stream_json(predictions, set(model.clusters().query("kind == 'general'")["id"]))
        else:
            _print_predictions(model, predictions)


def _stream_json(predictions: Iterable["Prediction"], general: Set[str]) -> None:
    """One JSON value, written as it comes. A file that is refused at once prints nothing."""
    lines = (json.dumps(_as_json(found, general), ensure_ascii=False) for found in predictions)
    print('{"reviews": [\n' + next(lines, ""), end="")
    for line in lines:
        print(",\n" + line, end="")
    print("\n]}")


def _as_json(found: "Prediction", general: Set[str]) -> dict[str, Any]:
    """General praise and blame are not properties, and have a key of their own."""
    scores = {cluster: round(score, 6) for cluster, score in found.scores.items()}
    quotes = {cluster: clause._asdict() for cluster, clause in found.evidence.items()}
    return {
        "id": found.review.id,
        "properties": [cluster for cluster in found.properties if cluster not in general],
        "scores": {cluster: scores[cluster] for cluster in scores if cluster not in general},
        "evidence": {cluster: quotes[cluster] for cluster in quotes if cluster not in general},
        "general": {c: quotes[c] | {"score": scores[c]} for c in quotes if c in general},
    }


def _print_predictions(model: "Model", predictions: Iterable["Prediction"]) -> None:
    table = model.clusters().fillna({"polarity": "·"})
    names = dict(zip(table["id"], table["polarity"] + " " + table["label"], strict=True))
    names |= {own.id: own.name for own in model.own_properties}

    def rows(found: "Prediction") -> Iterable[Iterable[object]]:
        return [
            (found.review.id, names[cluster], found.scores[cluster], clause.text)
            for cluster, clause in found.evidence.items()
        ] or [(found.review.id, "none found", None, None)]

    remaining = iter(predictions)
    while some := list(islice(remaining, _REVIEWS_A_TABLE)):
        print_table("", ["review", "property", "score", "evidence"], chain(*map(rows, some)))


@with_reading_options
def summarize(
    model_file: ModelFile,
    file: ReviewFile,
    product: Annotated[
        _Names, typer.Option(metavar="NAME", help="Show this product. Repeat it to compare.")
    ] = None,
    having: Annotated[
        _Names,
        typer.Option(
            metavar="PROPERTY", help="Rank products with this property (label or id) first."
        ),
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
        bool,
        typer.Option("--strict", help="Drop the products that do not fit --having and --avoiding."),
    ] = False,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Compare the values of any column.")
    ] = None,
    group: Annotated[
        _Names, typer.Option(metavar="VALUE", help="With --by, compare only these values.")
    ] = None,
    unexplained: Annotated[
        bool,
        typer.Option(
            "--unexplained", help="List the low-rated reviews in which no complaint was found."
        ),
    ] = False,
    only: _OnlyOption = None,
    text_only: _TextOnlyFlag = False,
    no_embeddings: NoEmbeddingsFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Show what the reviews complain of, ask for and praise, in all or by product or group."""
    if sum(map(bool, (product, having or avoiding, by, unexplained, brief))) > 1:
        raise InputError(
            "Use one of these at a time: --product, --having or --avoiding, --by, --unexplained "
            "and --brief."
        )
    if title and not (brief or (out and out.suffix.lower() in _WITH_BRIEF)):
        raise InputError(
            f"--title is for the brief. Add --brief, or --out as {', '.join(_WITH_BRIEF)}."
        )
    if group and not by:
        raise InputError("--group chooses among the values of a column. Name that with --by.")
    if out and out.suffix[1:].lower() not in (formats := reviews.Summary.formats):
        raise InputError(
            f"A summary cannot be saved as {out}. End the name in {', '.join(formats)}."
        )
    model = _load_model(model_file, no_embeddings)
    choices = model.brief_choices.titled(title)
    if having or avoiding:
        model.summarize("").search(having or (), avoiding=avoiding or ())  # checks names
    summary = _summarize_file(model, file, reading, only, lists=not text_only)
    if out:
        summary.export(out=(out := place_for(out)), choices=choices)
        tell(f"Saved {out}.")
    if brief:
        if as_json:
            _print_answer(summary, brief=summary.brief(choices).to_markdown())
        else:
            sys.stdout.buffer.write(summary.export("md", choices=choices))
        return
    if having or avoiding:
        found = summary.search(having or (), avoiding=avoiding or (), strict=strict)
        key, table, show = "products", found, _show_matches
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
        _print_answer(summary, **{key: records(table)})
    else:
        print_line(*summary.coverage)
        show(summary, table)


def _show_overview(summary: "Summary", table: "pd.DataFrame") -> None:
    print_line(summary.headline, _NOTHING * table.empty)
    if "changes" in summary.notes:
        changes, failed = summary.changes(), summary.checks().query("failed")["id"]
        _print_changes(summary, changes[~changes["cluster"].isin(failed)].head(_FINDINGS_A_SECTION))
    name = _namer(summary)
    for section, found in table.query("section != 'growing'").groupby("section", sort=False):
        rows = [(name(row), row.figure, row.evidence) for row in found.itertuples()]
        print_table(
            section.capitalize(), ["property", _FIGURES.get(section, "share"), "evidence"], rows
        )
    print_line(*(summary.notes.get(topic, "") for topic in ("checks", "general", "unexplained")))
    products = summary.products().drop(columns="rating")
    if len(products) > 1:
        _print_first("Products, the most reviewed first", products)


def _namer(summary: "Summary") -> Callable[[Any], str]:
    """As `name_of`, with the result of the row's check once any finding has been checked."""
    checks = summary.checks().set_index("id")
    if not checks["answers"].any():
        return name_of
    return lambda row: f"{name_of(row)} ({checks.at[row.cluster, 'check']})"


def _show_properties(summary: "Summary", table: "pd.DataFrame") -> None:
    if table.empty:
        print_line(_NOTHING)
        return
    name = _namer(summary)
    rows = [
        (
            name(p),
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


@with_reading_options
def drivers(
    model_file: ModelFile,
    file: ReviewFile,
    only: _OnlyOption = None,
    no_embeddings: NoEmbeddingsFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Show how much higher or lower the reviews with each property are rated."""
    model = _load_model(model_file, no_embeddings)
    summary = _summarize_file(model, file, reading, only)
    table = summary.drivers()
    if as_json:
        _print_answer(summary, drivers=with_ids(table))
        return
    print_line(*summary.coverage, summary.notes["drivers"])
    name = _namer(summary)
    rows = [
        (
            name(d),
            percent(d.share),
            f"{d.stars:+z.2f}",
            f"{d.low:+z.2f} to {d.high:+z.2f}",
            f"{d.gain:+z.2f}",
        )
        for d in table[table["clear"]].itertuples()
    ]
    if rows:
        headers = ["property", "share", "stars", "95% interval", "change in mean without it"]
        print_table(
            "Properties, starting with the one that lowers the mean rating most", headers, rows
        )
    print_line(f"{len(rows)} of {len(table)} properties are linked to the rating beyond chance.")


@with_reading_options
def trends(
    model_file: ModelFile,
    file: ReviewFile,
    period: Annotated[
        Literal["day", "week", "month", "quarter", "year"] | None,
        typer.Option(help="The period of each point in --json. By default it suits the dates."),
    ] = None,
    only: _OnlyOption = None,
    text_only: _TextOnlyFlag = False,
    no_embeddings: NoEmbeddingsFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Show what is rising, new or falling in each product, and what flared up and passed."""
    model = _load_model(model_file, no_embeddings)
    summary = _summarize_file(model, file, reading, only, lists=not text_only)
    changes = summary.changes()
    if not as_json:
        print_line(*summary.coverage, summary.notes["trends"])
        _print_changes(summary, changes)
        return
    points = {
        cluster: records(rows[_POINT])
        for cluster, rows in summary.over_time(period).groupby("cluster")
    }
    found = with_ids(summary.trends(period))
    _print_answer(
        summary,
        trends=[row | {"points": points[row["id"]]} for row in found],
        changes=with_ids(changes),
        note=summary.notes["changes"],
    )


def _print_changes(summary: "Summary", changes: "pd.DataFrame") -> None:
    name = _namer(summary)
    rows = [(name(row), row.description, row.evidence) for row in changes.itertuples()]
    if rows:
        print_table("What changed", ["property", "change", "a quote from that time"], rows)
    if more := len(summary.changes()) - len(rows):
        print_line(f"{more:,} more: see them with `gistbench reviews trends`.")
    else:
        print_line(summary.notes["changes"])


def _load_model(model_file: Path, words_only: bool) -> "Model":
    model = reviews.load(model_file)
    return model.without_embeddings() if words_only else model


def _summarize_file(
    model: "Model",
    file: list[Path],
    reading: ReadingOptions,
    only: list[str] | None,
    *,
    lists: bool = True,
) -> "Summary":
    tell(
        "Reading with the embedding model. For a very large file, --no-embeddings is much faster."
        if model.reads_with_embeddings
        else "Reading on words alone, without the embedding model: faster, with more mistakes."
    )
    given = _filtered(reading.read(file), only) if only else reading.stream(file)
    with progress_bar() as progress:
        summary = model.summarize(given, lists=lists, progress=progress)
    warn(summary.warnings)
    return summary


def _print_answer(summary: "Summary", **answer: Any) -> None:
    print_json({**answer, "coverage": summary.coverage, "warnings": summary.warnings})


def _filtered(corpus: "Corpus", conditions: list[str]) -> "Corpus":
    wanted: dict[str, list[str]] = {}
    for condition in conditions:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(
                f"--only {condition} names no column. Write it as product={condition}."
            )
        wanted.setdefault(column, []).append(value)
    low, high = _range(wanted.pop("rating", [".."]), "rating")
    try:
        ratings = (float(low) if low else None, float(high) if high else None)
    except ValueError as error:
        raise InputError("--only rating takes a number, or a range such as 1..2.") from error
    dates = _range(wanted.pop("date", [".."]), "date")
    return corpus.filter(
        products=wanted.pop("product", None), ratings=ratings, dates=dates, fields=wanted
    )


def _range(values: list[str], column: str) -> tuple[str | None, str | None]:
    if len(values) > 1:
        raise InputError(
            f"--only {column} is given twice. Give one range, as {column}=FIRST..LAST."
        )
    first, dots, last = values[0].partition("..")
    return first or None, (last if dots else first) or None
