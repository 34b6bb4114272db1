"""`gistbench reviews update`."""

from pathlib import Path
from typing import Annotated

import typer

from core import reviews
from core.cli.destinations import keep_earlier
from core.cli.output import JsonFlag, print_json, print_line, print_table, progress_bar, tell, warn
from core.cli.reviews import fitting
from core.cli.reviews.clusters import ModelFile
from core.cli.reviews.reading import Reading, ReviewFile, with_reading_options
from core.cli.reviews.summarizing import name_of
from core.workspace.frontend import counted, percent, records


@with_reading_options
def update(
    model_file: ModelFile,
    file: ReviewFile,
    out: Annotated[
        Path, typer.Option(metavar="MODEL", help="Where to save the model. It may be MODEL itself.")
    ],
    threads: fitting.ThreadsOption = None,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Keep a model's findings, and add those that new reviews newly have.

    Name the earlier export too, to see what changed since.
    """
    model = reviews.load(model_file)
    with progress_bar() as progress:
        progress("Reading the file", 0, None)
        done = reviews.update(
            model, file, threads=threads, progress=progress, **reading.arguments()
        )
        found = done.findings()
        changes = done.changes() if len(done.earlier) and len(done.added) else None
    if len(done.added):
        keep_earlier(model_file, out)
    done.model.save(out)
    warn(done.warnings)
    if as_json:
        print_json(
            {
                "added": len(done.added),
                "earlier": len(done.earlier),
                "new": records(found.rename(columns={"cluster": "id"})),
                "changes": None
                if changes is None
                else records(changes.rename(columns={"cluster": "id"})),
                "warnings": done.warnings,
            }
        )
        return
    print_line(done.description)
    if rows := [(r.cluster, name_of(r), percent(r.share), r.evidence) for r in found.itertuples()]:
        print_table("New findings", ["id", "finding", "share", "a quote"], rows)
    if changes is not None:
        earlier = f"the {counted(len(done.earlier), 'earlier review')}"
        moved = [(name_of(r), percent(r.before), percent(r.after)) for r in changes.itertuples()]
        if moved:
            print_table(f"Changes from {earlier}", ["finding", "before", "now"], moved)
        else:
            print_line(f"No share differs beyond chance from that in {earlier}.")
    elif len(done.added):
        tell("To see what changed since, give the earlier export as one more FILE.")
    tell(f"Saved the model as {out}.")
