"""`gistbench reviews predict`."""

import json
from collections.abc import Iterable, Set
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core import reviews
from core.cli.output import JsonFlag, print_table, progress_bar
from core.cli.reviews.clusters import ModelFile
from core.cli.reviews.reading import Reading, ReviewFile, with_reading_options

if TYPE_CHECKING:
    from core.reviews import Model, Prediction

WordsOnlyFlag = Annotated[
    bool, typer.Option("--no-embeddings", help="Read on words alone, which is faster and rougher.")
]

_REVIEWS_A_TABLE = 200


@with_reading_options
def predict(
    model_file: ModelFile,
    file: ReviewFile,
    no_embeddings: WordsOnlyFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Find the properties of each review in its text, with the evidence."""
    model = reviews.load(model_file)
    if no_embeddings:
        model = model.without_embeddings()
    with progress_bar() as progress:
        # It counts nothing, and a program may look up each row of its file.
        given = reading.stream(file, skip_repeats=len(file) > 1)
        predictions = model.stream(given, progress=progress)
        if as_json:
            _print_json(predictions, set(model.clusters().query("kind == 'general'")["id"]))
        else:
            _print_tables(model, predictions)


def _print_json(predictions: Iterable["Prediction"], general: Set[str]) -> None:
    """One JSON value, written as it comes. A file that is refused at once prints nothing."""
    lines = (json.dumps(_as_json(found, general), ensure_ascii=False) for found in predictions)
    print('{"reviews": [\n' + next(lines, ""), end="")
    for line in lines:
        print(",\n" + line, end="")
    print("\n]}")


def _as_json(found: "Prediction", general: Set[str]) -> dict[str, Any]:
    """Praise or blame of the whole is no property, and has a key of its own."""
    scores = {cluster: round(score, 6) for cluster, score in found.scores.items()}
    quotes = {cluster: clause._asdict() for cluster, clause in found.evidence.items()}
    return {
        "id": found.review.id,
        "properties": [cluster for cluster in found.properties if cluster not in general],
        "scores": {cluster: scores[cluster] for cluster in scores if cluster not in general},
        "evidence": {cluster: quotes[cluster] for cluster in quotes if cluster not in general},
        "general": {c: quotes[c] | {"score": scores[c]} for c in quotes if c in general},
    }


def _print_tables(model: "Model", predictions: Iterable["Prediction"]) -> None:
    table = model.clusters().fillna({"polarity": "·"})
    names = dict(zip(table["id"], table["polarity"] + " " + table["label"], strict=True))
    names |= {own.id: own.name for own in model.own_properties}

    def rows(found: "Prediction") -> Iterable[Iterable[object]]:
        return [
            (found.review.id, names[cluster], found.scores[cluster], clause.text)
            for cluster, clause in found.evidence.items()
        ] or [(found.review.id, "none found", None, None)]

    remaining = iter(predictions)
    while some := list(islice(remaining, _REVIEWS_A_TABLE)):
        print_table("", ["review", "property", "score", "evidence"], chain(*map(rows, some)))
