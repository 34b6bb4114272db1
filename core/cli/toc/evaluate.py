"""`gistbench toc evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from core import InputError, toc
from core.cli.output import (
    EncodingOption,
    JsonFlag,
    NoEmbeddingsFlag,
    print_frame,
    print_json,
    progress_bar,
    warn,
)
from core.cli.toc.title_options import (
    Books,
    IterationsOption,
    MethodsOption,
    SeedOption,
    TitleWordsOption,
    parse_title_words,
    read_books,
)


def evaluate(
    books: Books,
    test: Annotated[
        list[Path] | None,
        typer.Option(help="Train on all of BOOKS, and test on this book. Repeat it for several."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="Train nothing, and test this model on BOOKS.")
    ] = None,
    shipped: Annotated[
        bool, typer.Option("--shipped", help="Train nothing, and test the shipped model on BOOKS.")
    ] = False,
    method: MethodsOption = None,
    title_words: TitleWordsOption = "reference",
    randomizations: Annotated[int, typer.Option(help="How many 80/20 splits to average.")] = 10,
    seed: SeedOption = 0,
    iterations: IterationsOption = None,
    threads: Annotated[int | None, typer.Option(help="Splits to run at once.")] = None,
    encoding: EncodingOption = None,
    no_embeddings: NoEmbeddingsFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """The thesis's tables: train on 80% of the chapters, and score the titles of the rest."""
    if model and shipped:
        raise InputError("--model and --shipped each name a model. Drop one.")
    words = parse_title_words(title_words)
    with progress_bar() as progress:
        evaluation = toc.evaluate(
            read_books(books, encoding),
            test=read_books(test, encoding) if test else None,
            model=toc.load(model) if model or shipped else None,
            method=method,
            title_words=words,
            randomizations=randomizations,
            seed=seed,
            iterations=iterations,
            threads=threads,
            embeddings=not no_embeddings,
            progress=progress,
        )
    warn(evaluation.warnings)
    if not as_json:
        for title, table in evaluation.tables().items():
            if "p_value" in table:  # often far below the three decimals of the other figures
                table = table.assign(p_value=table["p_value"].map("{:.2g}".format))
            print_frame(title, table)
        return
    print_json(
        {
            "statistics": dict(evaluation.statistics.itertuples(index=False)),
            "scores": evaluation.scores.to_dict("records"),
            "sign_tests": evaluation.sign_tests.to_dict("records"),
            "warnings": evaluation.warnings,
        }
    )
