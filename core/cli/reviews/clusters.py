"""`gistbench reviews clusters`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from core import reviews
from core.cli.output import JsonFlag, print_json, print_table

if TYPE_CHECKING:
    import pandas as pd

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model that `fit` saved.")]

_PHRASES_SHOWN = 4
_MARKS = {"request": " (request)", "general": " (general)"}


def clusters(model_file: ModelFile, as_json: JsonFlag = False) -> None:
    """Show a model's properties and their phrases."""
    model = reviews.load(model_file)
    if not as_json:
        print_clusters(model)
        return
    members = model.phrases().groupby("cluster")[["text", "polarity", "count", "confidence"]]
    found = [
        cluster
        | {
            "new": cluster["id"] in model.new_findings,
            "threshold": model.thresholds[cluster["id"]],
            "phrases": _records(members.get_group(cluster["id"])),
        }
        for cluster in _records(model.clusters())
    ]
    about = {"embeddings": model.embeddings, "mined": model.mined, "warnings": model.warnings}
    about |= {"method": model.method, "language": model.language, "encoder": model.encoder}
    properties = [cluster for cluster in found if cluster["kind"] != "general"]
    general = [cluster for cluster in found if cluster["kind"] == "general"]
    print_json({"clusters": properties, "general": general, **about})


def print_clusters(model: "reviews.Model") -> None:
    texts = model.phrases().groupby("cluster")["text"]
    rows = [
        (
            c.id,
            c.polarity,
            c.label + _MARKS.get(c.kind, "") + " (new)" * (c.id in model.new_findings),
            f"{c.mentions:,}",
            "; ".join(texts.get_group(c.id)[:_PHRASES_SHOWN]),
        )
        for c in model.clusters().itertuples()
    ]
    title = "Properties, from phrases mined from the text" if model.mined else "Properties"
    print_table(title, ["id", "", "label", "mentions", "most used phrases"], rows)


def _records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    return list(table.round(3).astype(object).where(table.notna(), None).to_dict("records"))
