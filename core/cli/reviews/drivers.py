"""`gistbench reviews drivers`."""

from core.cli.output import JsonFlag, print_line, print_table
from core.cli.reviews.clusters import ModelFile
from core.cli.reviews.predict import WordsOnlyFlag
from core.cli.reviews.reading import Reading, ReviewFile, with_reading_options
from core.cli.reviews.summarizing import (
    OnlyOption,
    load_model,
    name_of,
    print_answer,
    summarize_file,
)
from core.workspace.frontend import percent, records


@with_reading_options
def drivers(
    model_file: ModelFile,
    file: ReviewFile,
    only: OnlyOption = None,
    no_embeddings: WordsOnlyFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Show how many stars go with each property, and what the mean would gain without it."""
    model = load_model(model_file, no_embeddings)
    summary = summarize_file(model, file, reading, only)
    table = summary.drivers()
    if as_json:
        print_answer(summary, drivers=records(table.rename(columns={"cluster": "id"})))
        return
    print_line(*summary.coverage, summary.notes["drivers"])
    rows = [
        (
            name_of(d),
            percent(d.share),
            f"{d.stars:+z.2f}",
            f"{d.low:+z.2f} to {d.high:+z.2f}",
            f"{d.gain:+z.2f}",
        )
        for d in table[table["clear"]].itertuples()
    ]
    if rows:
        headers = ["property", "share", "stars", "95% interval", "gain without it"]
        print_table("The biggest drag first", headers, rows)
    print_line(f"{len(rows)} of {len(table)} properties go with the rating beyond chance.")
