"""What the commands that summarize a file share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core import InputError, reviews
from core.cli.output import print_json, progress_bar, tell, warn
from core.cli.reviews.reading import Reading

if TYPE_CHECKING:
    from core.reviews import Corpus, Model, Summary

TextOnlyFlag = Annotated[
    bool, typer.Option("--text-only", help="Do not count the pros and cons that authors list.")
]
OnlyOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=VALUE",
        help="Keep the reviews with this product or other value. Repeat it for several. Ratings "
        "and dates take a range, with either end open: rating=1..2, date=2024-06-01..",
    ),
]


def load_model(model_file: Path, words_only: bool) -> "Model":
    model = reviews.load(model_file)
    return model.without_embeddings() if words_only else model


def summarize_file(
    model: "Model",
    file: list[Path],
    reading: Reading,
    only: list[str] | None,
    *,
    lists: bool = True,
) -> "Summary":
    tell(
        "Reading with the embedding model. For a very large file, --no-embeddings is much faster."
        if model.reads_with_embeddings
        else "Reading on words alone."
    )
    given = _filtered(reading.read(file), only) if only else reading.stream(file)
    with progress_bar() as progress:
        summary = model.summarize(given, lists=lists, progress=progress)
    warn(summary.warnings)
    return summary


def print_answer(summary: "Summary", **answer: Any) -> None:
    print_json({**answer, "coverage": summary.coverage, "warnings": summary.warnings})


def name_of(row: Any) -> str:
    """A row of any of a summary's tables, as a table on the terminal names its property."""
    sign = row.polarity if isinstance(row.polarity, str) else "·"
    return f"{sign} {row.label}{' (request)' * (row.kind == 'request')}"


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
