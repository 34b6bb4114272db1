"""The `gistbench reviews` commands by which a person or a language model corrects a model."""

from pathlib import Path
from typing import Annotated

import typer

from core import InputError, LanguageModel, reviews
from core.cli.options import (
    EndpointOption,
    JsonFlag,
    LanguageModelOption,
    ModelFile,
    NewModelOption,
    ReadingOptions,
    ReviewFile,
    announce,
    with_reading_options,
)
from core.cli.output import (
    keep_earlier,
    print_frame,
    print_json,
    print_line,
    print_table,
    progress_bar,
    tell,
    warn,
)
from core.workspace.frontend import counted, percent, records

_CONTEXT = 150  # characters on each side of a question's clause


@with_reading_options
def questions(
    model_file: ModelFile,
    file: ReviewFile,
    count: Annotated[int, typer.Option(min=1, help="How many questions to draw.")] = 200,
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
    reading: ReadingOptions,
) -> None:
    """Draw questions for a person to answer: does this review say this finding?"""
    model, corpus = reviews.load(model_file), reading.read(file)
    with progress_bar() as progress:
        drawn = model.questions(corpus, count, findings=finding, progress=progress)
    if len(drawn) < count:
        tell(f"Only {counted(len(drawn), 'question')} could be drawn that nobody has answered.")
    if out:
        keep_earlier(out, out)  # it may hold answers by now
        reviews.save_questions(drawn, out)
        tell(f"Saved {out}. Fill in “yes” with yes or no, and give it to gistbench reviews answer.")
    if as_json:
        print_json({"questions": [q._asdict() | {"clause": q.clause} for q in drawn]})
    elif not out:
        rows = ((q.id, q.label, q.review, _excerpt(q)) for q in drawn)
        print_table("Does the review say the finding?", ["id", "finding", "review", "text"], rows)
        tell("To answer them, save them with --out.")


def _excerpt(question: "reviews.Question") -> str:
    before, after = question.text[: question.start], question.text[question.end :]
    opening, closing = ("…" * (len(side) > _CONTEXT) for side in (before, after))
    return f"{opening}{before[-_CONTEXT:]}»{question.clause}«{after[:_CONTEXT]}{closing}"


@with_reading_options
def answer(
    model_file: ModelFile,
    file: ReviewFile,
    answers: Annotated[
        Path, typer.Argument(metavar="ANSWERS", help="The questions, with “yes” filled in.")
    ],
    out: NewModelOption,
    annotator: Annotated[
        str, typer.Option(metavar="NAME", help="Who answered. Their new answers replace their old.")
    ] = "",
    model_labelled: Annotated[
        bool,
        typer.Option(
            "--model-labelled", help="The answers are a language model's, not a person's."
        ),
    ] = False,
    as_json: JsonFlag = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Read the answers to `reviews questions`. They improve the model and correct its shares."""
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
        print_line(f"Read {counted(len(given.answers), 'answer')}.")
        if rows:
            print_table("Checks", ["id", "finding", "check", "share", "95% interval"], rows)
    if table["failed"].any():
        tell(
            "A finding that failed is left out of the top findings. To reword or split it, upload "
            "the model on the Workspace page, and open Annotate."
        )
    tell(f"Saved the model as {out}.")


@with_reading_options
def revise(
    model_file: ModelFile,
    file: ReviewFile,
    language_model: LanguageModelOption = None,
    endpoint: EndpointOption = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="MODEL",
            help="Where to save the revised model. Without this, only the plan is shown.",
        ),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="TOKENS",
            help="The most tokens to spend. By default, 1.5 times the plan's estimate.",
        ),
    ] = None,
    questions: Annotated[
        int, typer.Option(min=0, help="How many questions to ask it, each about one review.")
    ] = 900,
    even_if_weak: Annotated[
        bool,
        typer.Option(
            "--even-if-weak", help="Go on even if the language model fails its test questions."
        ),
    ] = False,
    as_json: JsonFlag = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Have your own language model reword, add, merge and check the findings."""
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
    language_model: LanguageModelOption = None,
    endpoint: EndpointOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Save a copy that has the new labels.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Ask your own language model for better labels only."""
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
