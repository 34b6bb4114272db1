"""`gistbench reviews questions` and `gistbench reviews answer`."""

from pathlib import Path
from typing import Annotated

import typer

from core import reviews
from core.cli.destinations import keep_earlier
from core.cli.output import JsonFlag, print_json, print_line, print_table, progress_bar, tell, warn
from core.cli.reviews.clusters import ModelFile
from core.cli.reviews.reading import Reading, ReviewFile, with_reading_options
from core.workspace.frontend import counted, percent, records


@with_reading_options
def questions(
    model_file: ModelFile,
    file: ReviewFile,
    count: Annotated[int, typer.Option(min=1, help="How many to ask.")] = 200,
    finding: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Ask only about this finding. Repeat it for several."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save them to fill in, as .xlsx, .csv or .jsonl."),
    ] = None,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Draw reviews for a checker, who says of each whether it says a finding."""
    model, corpus = reviews.load(model_file), reading.read(file)
    with progress_bar() as progress:
        drawn = model.questions(corpus, count, findings=finding, progress=progress)
    if len(drawn) < count:
        tell(f"Only {counted(len(drawn), 'question')} could still be asked.")
    if out:
        keep_earlier(out, out)  # it may hold answers by now
        reviews.save_questions(drawn, out)
        tell(f"Saved {out}. Fill in “yes” with yes or no, and give it to gistbench reviews answer.")
    if as_json:
        print_json({"questions": [q._asdict() | {"clause": q.clause} for q in drawn]})
    elif not out:
        marked = (f"{q.text[: q.start]}»{q.clause}«{q.text[q.end :]}" for q in drawn)
        rows = ((q.id, q.label, q.review, text) for q, text in zip(drawn, marked, strict=True))
        print_table("Does the review say the finding?", ["id", "finding", "review", "text"], rows)
        tell("To answer them, save them with --out.")


@with_reading_options
def answer(
    model_file: ModelFile,
    file: ReviewFile,
    answers: Annotated[
        Path, typer.Argument(metavar="ANSWERS", help="The questions, with “yes” filled in.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="MODEL", help="Where to save the model. It may be MODEL itself.")
    ],
    annotator: Annotated[
        str, typer.Option(metavar="NAME", help="Who answered. Their earlier answers give way.")
    ] = "",
    model_labelled: Annotated[
        bool, typer.Option("--model-labelled", help="A language model answered, and no person.")
    ] = False,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Take in a checker's answers, which adapt the matcher and correct the shares."""
    model, corpus = reviews.load(model_file), reading.read(file)
    with progress_bar() as progress:
        given = reviews.read_answers(
            answers,
            model,
            corpus,
            annotator=annotator,
            model_labelled=model_labelled,
            progress=progress,
        )
        model = model.with_answers(given.answers)
        keep_earlier(model_file, out)
        model.save(out)
        shares = model.summarize(corpus, progress=progress).properties().set_index("cluster")
    warn(given.warnings)
    table = model.checks().query("answers > 0").join(shares[["share", "low", "high"]], on="id")
    table = table.sort_values("share", ascending=False, kind="stable")
    if as_json:
        checks = records(table)
        print_json({"answers": len(given.answers), "checks": checks, "warnings": given.warnings})
    else:
        rows = [
            (r.id, r.label, r.check, percent(r.share), f"{percent(r.low)} to {percent(r.high)}")
            for r in table.dropna(subset="share").itertuples()
        ]
        rows += [
            (r.id, r.label, r.check, "", "") for r in table[table["share"].isna()].itertuples()
        ]
        print_line(f"Took in {counted(len(given.answers), 'answer')}.")
        if rows:
            print_table("Checks", ["id", "finding", "check", "share", "95% interval"], rows)
    tell(f"Saved the model as {out}.")
