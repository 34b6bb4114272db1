"""`gistbench reviews evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from core import reviews
from core.cli.output import (
    JsonFlag,
    NoEmbeddingsFlag,
    print_frame,
    print_json,
    progress_bar,
    warn,
)
from core.cli.reviews import fitting
from core.cli.reviews.reading import Reading, ReviewFile, with_reading_options

_METHOD_HELP = (
    "A model to compare: dtm, pca, gtm, ablation (λ = 1) or default. Repeat it for several, or "
    "leave it out for all. The others are tested against the first. The baselines always run."
)
_GOLD_HELP = "A table of polarity, phrase and property, for Tables 3.3 and 3.4 and the Rand index."
_TEST_HELP = "Test on these reviews, and keep all of the others for training and development."


@with_reading_options
def evaluate(
    file: ReviewFile,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_METHOD_HELP)] = None,
    gold_clusters: Annotated[Path | None, typer.Option(metavar="FILE", help=_GOLD_HELP)] = None,
    test: Annotated[Path | None, typer.Option(metavar="FILE", help=_TEST_HELP)] = None,
    clusters: fitting.ClustersOption = None,
    seed: fitting.SeedOption = 0,
    sweeps: fitting.SweepsOption = None,
    chains: fitting.ChainsOption = 2,
    threads: fitting.ThreadsOption = None,
    min_count: fitting.MinCountOption = 2,
    no_embeddings: NoEmbeddingsFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Compare the models with the baselines, as in the thesis's tables.

    Ctrl-C prints the methods that have finished.
    """
    settings = reviews.Settings(
        clusters=clusters,
        seed=seed,
        sweeps=sweeps,
        chains=chains,
        min_count=min_count,
        embeddings=not no_embeddings,
    )
    with progress_bar() as progress:
        progress("Reading the file", 0, None)
        evaluation = reviews.evaluate(
            reading.read(file),
            settings,
            methods=[name.strip() for names in method for name in names.split(",")]
            if method
            else None,
            gold_clusters=None if gold_clusters is None else reviews.read_clusters(gold_clusters),
            test=None if test is None else reading.read(test),
            threads=threads,
            progress=progress,
        )
    warn(evaluation.warnings)
    if as_json:
        print_json(evaluation.to_json())
        return
    print(evaluation.describe_split(), end="\n\n")
    for table in evaluation.tables():
        print_frame(table.title, table.frame)
        print(table.note, end="\n\n")
    if len(evaluation.models):
        print_frame("The models", evaluation.model_table())
