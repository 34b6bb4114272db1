"""`gistbench reviews trends`."""

from typing import TYPE_CHECKING, Annotated, Literal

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
from core.workspace.frontend import records

if TYPE_CHECKING:
    import pandas as pd

    from core.reviews import Summary

_POINT = ["period", "reviews", "share", "low", "high", "expected"]


@with_reading_options
def trends(
    model_file: ModelFile,
    file: ReviewFile,
    period: Annotated[
        Literal["day", "week", "month", "quarter", "year"] | None,
        typer.Option(help="Of the points in --json. Otherwise it is chosen from the dates."),
    ] = None,
    only: OnlyOption = None,
    text_only: TextOnlyFlag = False,
    no_embeddings: WordsOnlyFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Show what is rising, new or falling in each product, and what flared up and passed."""
    model = load_model(model_file, no_embeddings)
    summary = summarize_file(model, file, reading, only, lists=not text_only)
    changes = summary.changes()
    if not as_json:
        print_line(*summary.coverage, summary.notes["trends"])
        print_changes(summary, changes)
        return
    points = {
        cluster: records(rows[_POINT])
        for cluster, rows in summary.over_time(period).groupby("cluster")
    }
    found = records(summary.trends(period).rename(columns={"cluster": "id"}))
    print_answer(
        summary,
        trends=[row | {"points": points[row["id"]]} for row in found],
        changes=records(changes.rename(columns={"cluster": "id"})),
        note=summary.notes["changes"],
    )


def print_changes(summary: "Summary", changes: "pd.DataFrame") -> None:
    rows = [(name_of(row), row.description, row.evidence) for row in changes.itertuples()]
    if rows:
        print_table("What changed", ["property", "change", "a quote from that time"], rows)
    if more := len(summary.changes()) - len(rows):
        print_line(f"{more:,} more: see them with `gistbench reviews trends`.")
    else:
        print_line(summary.notes["changes"])
