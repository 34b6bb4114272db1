"""`gistbench reviews predict`."""

import json
from collections.abc import Iterable
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core import reviews
from core.cli.output import JsonFlag, print_table, progress_bar
from core.cli.reviews.clusters import ModelFile
from core.cli.reviews.reading import Reading, ReviewFile, with_reading_options

if TYPE_CHECKING:
    from core.reviews import Model, Prediction

IdleNoEmbeddingsFlag = Annotated[
    bool, typer.Option("--no-embeddings", help="Changes nothing: only a fit uses embeddings.")
]

_REVIEWS_A_TABLE = 200


@with_reading_options
def predict(
    model_file: ModelFile,
    file: ReviewFile,
    no_embeddings: IdleNoEmbeddingsFlag = False,
    as_json: JsonFlag = False,
    *,
    reading: Reading,
) -> None:
    """Find the properties of each review in its text, with the evidence."""
    model = reviews.load(model_file)
    with progress_bar() as progress:
        predictions = model.stream(reading.stream(file), progress=progress)
        if as_json:
            _print_json(predictions)
        else:
            _print_tables(model, predictions)


def _print_json(predictions: Iterable["Prediction"]) -> None:
    """One JSON value, written as it comes. A file that is refused at once prints nothing."""
    lines = (json.dumps(_as_json(found), ensure_ascii=False) for found in predictions)
    print('{"reviews": [\n' + next(lines, ""), end="")
    for line in lines:
        print(",\n" + line, end="")
    print("\n]}")


def _as_json(found: "Prediction") -> dict[str, Any]:
    return {
        "id": found.review.id,
        "properties": found.properties,
        "scores": {cluster: round(score, 6) for cluster, score in found.scores.items()},
        "evidence": {cluster: clause._asdict() for cluster, clause in found.evidence.items()},
    }


def _print_tables(model: "Model", predictions: Iterable["Prediction"]) -> None:
    table = model.clusters().fillna({"polarity": "·"})
    names = dict(zip(table["id"], table["polarity"] + " " + table["label"], strict=True))

    def rows(found: "Prediction") -> Iterable[Iterable[object]]:
        return [
            (found.review.id, names[cluster], found.scores[cluster], clause.text)
            for cluster, clause in found.evidence.items()
        ] or [(found.review.id, "none found", None, None)]

    remaining = iter(predictions)
    while some := list(islice(remaining, _REVIEWS_A_TABLE)):
        print_table("", ["review", "property", "score", "evidence"], chain(*map(rows, some)))
