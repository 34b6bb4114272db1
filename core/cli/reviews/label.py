"""`gistbench reviews revise` and `label`, which ask the user's own language model."""

from pathlib import Path
from typing import Annotated

import typer

from core import InputError, LanguageModel, reviews
from core.cli.language_model import EndpointOption, NameOption, announce
from core.cli.output import (
    JsonFlag,
    print_frame,
    print_json,
    print_line,
    print_table,
    progress_bar,
    tell,
    warn,
)
from core.cli.reviews.clusters import ModelFile
from core.cli.reviews.reading import Reading, ReviewFile, with_reading_options
from core.workspace.frontend import counted, records


@with_reading_options
def revise(
    model_file: ModelFile,
    file: ReviewFile,
    language_model: NameOption = None,
    endpoint: EndpointOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="Where to save it. Without this, nothing is sent."),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(min=1, metavar="TOKENS", help="At most. Else half as much again as planned."),
    ] = None,
    questions: Annotated[int, typer.Option(min=0, help="How many it should answer.")] = 900,
    even_if_weak: Annotated[
        bool, typer.Option("--even-if-weak", help="Go on with a model that fails the trial.")
    ] = False,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Let a language model of your own word, add, join and check the findings."""
    model, asked = reviews.load(model_file), _named(language_model, endpoint)
    corpus = reading.read(file)
    with progress_bar() as progress:
        plan = reviews.plan_revision(model, corpus, asked, questions=questions, progress=progress)
    budget = budget or plan.budget
    planned = {"destination": plan.destination, "requests": plan.requests, "tokens": plan.tokens}
    planned["budget"] = budget
    stops = ", which may stop it early" * (budget < plan.tokens)
    told = f"{plan.description} The budget is {budget:,} tokens{stops}."
    if out is None:
        print_json({"plan": planned}) if as_json else print_line(told)
        tell("Nothing was sent. To go ahead, give --out.")
        return
    tell(told)
    with progress_bar() as progress:
        done = plan.run(budget, even_if_weak=even_if_weak, progress=progress)
    done.model.save(out)
    if as_json:
        spent = {"requests": done.requests, "tokens": done.tokens, "origin": done.origin}
        about = {"findings": records(done.table), "trial": done.trial, "warnings": done.warnings}
        print_json({"plan": planned, **spent, **about})
    else:
        table = done.table.fillna("")
        rows = [(r.id, r.polarity, r.label, r.note, r.check) for r in table.itertuples()]
        print_table(f"Revised by {done.origin}", ["id", "", "finding", "change", "check"], rows)
        print_line(done.trial, done.description)
    warn(done.warnings)
    tell(f"Saved the model as {out}.")


def label(
    model_file: ModelFile,
    language_model: NameOption = None,
    endpoint: EndpointOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Save a copy that has the new labels.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Ask a language model of your own for better labels, and check them."""
    model, asked = reviews.load(model_file), _named(language_model, endpoint)
    announce("Each property's commonest phrases", asked)
    with progress_bar() as progress:
        labels = reviews.propose_labels(model, asked, progress=progress)
    warn(labels.warnings)
    if out:
        labels.applied_to(model).save(out)
        tell(f"Saved {out}, with {counted(len(labels.names), 'new label')}.")
    if as_json:
        rows = records(labels.table)
        print_json({"labels": rows, "origin": labels.origin, "warnings": labels.warnings})
    else:
        print_frame(f"Labels from {labels.origin}", labels.table)


def _named(name: str | None, endpoint: str | None) -> LanguageModel:
    if asked := LanguageModel.configured(name, endpoint):
        return asked
    raise InputError("No language model is named. Give --language-model and --endpoint.")
