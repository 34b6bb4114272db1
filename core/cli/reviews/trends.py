"""`gistbench reviews trends`."""

from typing import Annotated, Literal

import typer

from core.cli.output import JsonFlag, print_line, print_table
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
from core.workspace.frontend import percent, records

_POINT = ["period", "reviews", "share", "low", "high", "expected"]


@with_reading_options
def trends(
    model_file: ModelFile,
    file: ReviewFile,
    period: Annotated[
        Literal["day", "week", "month", "quarter", "year"] | None,
        typer.Option(help="Otherwise it is chosen from the dates."),
    ] = None,
    only: OnlyOption = None,
    text_only: TextOnlyFlag = False,
    no_embeddings: WordsOnlyFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Show which properties are rising, falling or new, and since when."""
    model = load_model(model_file, no_embeddings)
    summary = summarize_file(model, file, reading, only, lists=not text_only)
    table = summary.trends(period)
    if as_json:
        points = {
            cluster: records(rows[_POINT])
            for cluster, rows in summary.over_time(period).groupby("cluster")
        }
        found = records(table.rename(columns={"cluster": "id"}))
        print_answer(summary, trends=[row | {"points": points[row["id"]]} for row in found])
        return
    print_line(*summary.coverage, summary.notes["trends"])
    rows = [
        (name_of(t), "new" if t.new else t.direction, t.since, percent(t.before), percent(t.after))
        for t in table.dropna(subset="direction").itertuples()
    ]
    if rows:
        print_table(
            "The steepest rise first", ["property", "trend", "since", "before", "after"], rows
        )
    print_line(f"{len(rows)} of {len(table)} properties are rising or falling beyond chance.")
