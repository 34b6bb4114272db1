"""The `gistbench reviews` commands that make, show and evaluate a model."""

from dataclasses import asdict
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core import reviews
from core.cli.options import (
    ChainsOption,
    ClustersOption,
    JsonFlag,
    LanguageOption,
    MinCountOption,
    ModelFile,
    NewModelOption,
    NoEmbeddingsFlag,
    ReadingOptions,
    ReviewFile,
    SeedOption,
    SideOption,
    SweepsOption,
    ThreadsOption,
    with_reading_options,
)
from core.cli.output import (
    keep_earlier,
    name_of,
    place_for,
    print_frame,
    print_json,
    print_line,
    print_table,
    progress_bar,
    tell,
    warn,
    with_ids,
)
from core.workspace.frontend import counted, percent, records

if TYPE_CHECKING:
    from core.reviews import Corpus, Review

_REVIEWS_SHOWN = 5

_ENDINGS = {
    "converged": "at convergence",
    "budget": "at its limit of sweeps",
    "stopped": "on Ctrl-C",
}

_PHRASES_SHOWN = 4
_MARKS = {"request": " (request)", "general": " (general)"}

_METHOD_HELP = (
    "A model to compare: dtm, pca, gtm, ablation (λ = 1) or default. Repeat it for several, or "
    "leave it out for all. The others are tested against the first. The baselines always run."
)
_GOLD_HELP = "A table of polarity, phrase and property, for Tables 3.3 and 3.4 and the Rand index."
_TEST_HELP = "Test on these reviews, and keep all of the others for training and development."


@with_reading_options
def inspect(file: ReviewFile, as_json: JsonFlag = False, *, reading: ReadingOptions) -> None:
    """Show how a file of reviews is read."""
    corpus = reading.read(file)
    if as_json:
        reviews = [_as_json(review) for review in corpus]
        columns = dict(corpus.columns)
        print_json({"reviews": reviews, "columns": columns, "warnings": corpus.warnings})
    else:
        _print_corpus(corpus)


def _as_json(review: "Review") -> dict[str, Any]:
    return {
        "id": review.id,
        "product": review.product,
        "title": review.title,
        "text": review.text,
        "keyphrases": [phrase._asdict() for phrase in review.keyphrases],
        "rating": review.rating,
        "date": review.date and review.date.isoformat(),
        "gold": review.gold,
        "fields": dict(review.fields),
    }


def _print_corpus(corpus: "Corpus") -> None:
    roles = {
        header: role
        for role, used in corpus.columns.items()
        for header in ([used] if isinstance(used, str) else used)
    }
    uses = [(header, roles.get(header, "kept for filtering")) for header in corpus.headers]
    print_table("Columns", ["column", "read as"], uses)
    [counts] = corpus.statistics().round(1).to_dict("records")
    figures = [(name.replace("_", " "), f"{value:,}") for name, value in counts.items()]
    print_table("Statistics", ["", corpus.name], figures)
    first = [
        (
            review.id,
            review.product,
            shorten(review.full_text, 160, placeholder=" …") or review.full_text[:160],
            "\n".join(f"{p.polarity or '·'} {p.text}" for p in review.keyphrases),
        )
        for review in corpus.reviews[:_REVIEWS_SHOWN]
    ]
    print_table("First reviews", ["id", "product", "text", "phrases"], first)


@with_reading_options
def fit(
    file: ReviewFile,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="Where to save the model.")],
    method: Annotated[
        str, typer.Option(metavar="NAME", help=f"default, or one of {', '.join(reviews.METHODS)}.")
    ] = "default",
    clusters: ClustersOption = None,
    seed: SeedOption = 0,
    sweeps: SweepsOption = None,
    chains: ChainsOption = 2,
    threads: ThreadsOption = None,
    min_count: MinCountOption = 2,
    coupling: Annotated[
        float | None,
        typer.Option(
            metavar="λ",
            help="Thesis's methods: fix λ, the share of words that follow the listed phrases.",
        ),
    ] = None,
    clustering: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Hold the clusters fixed, as in this table of polarity, phrase and property.",
        ),
    ] = None,
    no_embeddings: NoEmbeddingsFlag = False,
    as_json: JsonFlag = False,
    side: SideOption = None,
    language: LanguageOption = None,
    *,
    reading: ReadingOptions,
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
        _print_clusters(model)
        sampling = model.sampling
        tell(
            f"Sampling ended {_ENDINGS[sampling.ending]}, after {sampling.sweeps:,} sweeps over "
            f"{sampling.tokens:,} tokens. {sampling.message}\nSaved the model as {out}."
        )


@with_reading_options
def update(
    model_file: ModelFile,
    file: ReviewFile,
    out: NewModelOption,
    threads: ThreadsOption = None,
    as_json: JsonFlag = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Add new reviews to a model. Its findings stay, and new subjects become new findings.

    Give the earlier export as another FILE, to see what has changed since.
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
                "new": with_ids(found),
                "changes": None if changes is None else with_ids(changes),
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


def clusters(model_file: ModelFile, as_json: JsonFlag = False) -> None:
    """Show a model's properties and their phrases."""
    model = reviews.load(model_file)
    if not as_json:
        _print_clusters(model)
        return
    members = model.phrases().groupby("cluster")[["text", "polarity", "count", "confidence"]]
    checks = model.checks().set_index("id")["check"]
    found = [
        cluster
        | {
            "new": cluster["id"] in model.new_findings,
            "check": checks.get(cluster["id"]),
            "threshold": model.thresholds[cluster["id"]],
            "phrases": records(members.get_group(cluster["id"])),
        }
        for cluster in records(model.clusters())
    ]
    about = {"embeddings": model.embeddings, "mined": model.mined, "warnings": model.warnings}
    about |= {"method": model.method, "language": model.language, "encoder": model.encoder}
    properties = [cluster for cluster in found if cluster["kind"] != "general"]
    general = [cluster for cluster in found if cluster["kind"] == "general"]
    print_json({"clusters": properties, "general": general, **about})


def _print_clusters(model: "reviews.Model") -> None:
    texts = model.phrases().groupby("cluster")["text"]
    checks = {c.id: f" ({c.check})" for c in model.checks().itertuples() if c.answers}
    rows = [
        (
            c.id,
            c.polarity,
            c.label
            + _MARKS.get(c.kind, "")
            + " (new)" * (c.id in model.new_findings)
            + checks.get(c.id, ""),
            f"{c.mentions:,}",
            "; ".join(texts.get_group(c.id)[:_PHRASES_SHOWN]),
        )
        for c in model.clusters().itertuples()
    ]
    title = "Properties, with phrases from the text" if model.mined else "Properties"
    print_table(title, ["id", "", "label", "mentions", "most used phrases"], rows)


@with_reading_options
def evaluate(
    file: ReviewFile,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_METHOD_HELP)] = None,
    gold_clusters: Annotated[Path | None, typer.Option(metavar="FILE", help=_GOLD_HELP)] = None,
    test: Annotated[Path | None, typer.Option(metavar="FILE", help=_TEST_HELP)] = None,
    clusters: ClustersOption = None,
    seed: SeedOption = 0,
    sweeps: SweepsOption = None,
    chains: ChainsOption = 2,
    threads: ThreadsOption = None,
    min_count: MinCountOption = 2,
    no_embeddings: NoEmbeddingsFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: ReadingOptions,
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
            methods=method or None,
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
