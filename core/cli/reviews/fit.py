"""`gistbench reviews fit`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core import reviews
from core.cli.destinations import place_for
from core.cli.output import JsonFlag, NoEmbeddingsFlag, print_json, progress_bar, tell, warn
from core.cli.reviews import fitting
from core.cli.reviews.clusters import print_clusters
from core.cli.reviews.reading import (
    LanguageOption,
    Reading,
    ReviewFile,
    SideOption,
    with_reading_options,
)

if TYPE_CHECKING:
    from core.reviews import Sampling

_ENDINGS = {"converged": "at convergence", "budget": "at its budget", "stopped": "when asked"}


@with_reading_options
def fit(
    file: ReviewFile,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="Where to save the model.")],
    method: Annotated[
        str, typer.Option(metavar="NAME", help=f"default, or one of {', '.join(reviews.METHODS)}.")
    ] = "default",
    clusters: fitting.ClustersOption = None,
    seed: fitting.SeedOption = 0,
    sweeps: fitting.SweepsOption = None,
    chains: fitting.ChainsOption = 2,
    threads: fitting.ThreadsOption = None,
    min_count: fitting.MinCountOption = 2,
    coupling: Annotated[
        float | None, typer.Option(metavar="λ", help="Hold λ at this value, from 0 to 1.")
    ] = None,
    clustering: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Hold this clustering: polarity, phrase and property."),
    ] = None,
    no_embeddings: NoEmbeddingsFlag = False,
    as_json: JsonFlag = False,
    side: SideOption = None,
    language: LanguageOption = None,
    *,
    reading: Reading,
) -> None:
    """Learn the properties of some reviews, and save the model."""
    settings = reviews.Settings(
        method=method,
        clusters=clusters,
        seed=seed,
        sweeps=sweeps,
        chains=chains,
        min_count=min_count,
        coupling=coupling,
        embeddings=not no_embeddings,
    )
    with progress_bar() as progress:
        progress("Reading the file", 0, None)
        corpus = reading.read(file, side=side, language=language)
        given = None if clustering is None else reviews.read_clusters(clustering)
        model = reviews.fit(corpus, settings, clustering=given, threads=threads, progress=progress)
    model.save(out := place_for(out))
    warn(model.warnings)
    if as_json:
        about = {"method": method, "embeddings": model.embeddings, "mined": model.mined}
        found = {
            "clusters": int((model.clusters()["kind"] != "general").sum()),
            "warnings": model.warnings,
        }
        print_json(asdict(model.sampling) | about | found)
    else:
        print_clusters(model)
        tell(f"{_describe(model.sampling)}\nSaved the model as {out}.")


def _describe(sampling: "Sampling") -> str:
    return (
        f"Sampling ended {_ENDINGS[sampling.ending]}, after {sampling.sweeps:,} sweeps over "
        f"{sampling.tokens:,} tokens. {sampling.message}"
    )
