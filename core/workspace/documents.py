"""Saved documents and title models, with the jobs of training and of the thesis's experiment.

A document is kept as it was read, so that a newer reader cannot move anyone's pins.
"""

import threading
from dataclasses import replace
from functools import lru_cache
from typing import Any

from core import toc
from core._progress import Progress
from core.toc._document.node_json import dump_node, load_node
from core.toc._document.tree import Node
from core.workspace.items import MODEL, SOURCE, Item, Workspace
from core.workspace.jobs import task

_DOCUMENT = "document.json"

_curves: dict[str, list[Any]] = {}  # of the trainings that are running

EXPERIMENT = "title_experiment"
TABLES = ("scores", "sign_tests", "statistics")


def add_document(
    workspace: Workspace, document: Node, name: str, source: bytes | None = None, **details: Any
) -> Item:
    """`source` is the file that it came from, kept for exports that copy it."""
    files = {_DOCUMENT: dump_node(document).encode(), **({SOURCE: source} if source else {})}
    size = {
        "sections": sum(1 for _ in document.walk()) - 1,
        "words": len(document.full_text().split()),
    }
    return workspace.add(
        "document", name, details={"filename": name, **size, **details}, files=files
    )


@lru_cache(maxsize=16)
def load_document(item: Item) -> Node:
    return load_node(item.require(_DOCUMENT).decode(errors="replace"), item.name)


def add_title_model(workspace: Workspace, model: "toc.TitleModel", name: str) -> Item:
    details = {"methods": list(model.methods)}
    return workspace.add("title_model", name, details=details, files={MODEL: model.to_bytes()})


@lru_cache(maxsize=4)
def load_title_model(item: Item) -> "toc.TitleModel":
    return toc.load(item.require(MODEL), name=item.name)


@task("title training")
def train_title_model(
    item: Item,
    progress: Progress,
    stop: threading.Event,
    *,
    books: list[str],
    method: str,
    name: str,
    training: str,
) -> Item:
    """Train on the documents with these ids, and save the model. `training` names the curve."""
    documents = [
        replace(load_document(book), title=book.name) for book in map(item.workspace.get, books)
    ]
    curve = _curves[training] = []
    try:
        model = toc.train(
            documents, method=method, progress=progress, watch=curve.append, stop=stop
        )
    finally:
        del _curves[training]
    return add_title_model(item.workspace, model, name)


def curve_so_far(training: str) -> list[Any]:
    return list(_curves.get(training, ()))


@task("title experiment")
def run_experiment(
    item: Item,
    progress: Progress,
    stop: threading.Event,
    *,
    title_words: "toc.TitleWords",
    splits: int,
) -> None:
    evaluation = toc.evaluate(
        load_document(item),
        title_words=title_words,
        randomizations=splits,
        progress=progress,
        stop=stop,
    )
    lengths = "the author's" if title_words else "the methods' own"
    latest = {
        "caption": f"The last run: {evaluation.protocol}, with {lengths} title lengths.",
        "warnings": evaluation.warnings,
        **{name: getattr(evaluation, name).to_dict("list") for name in TABLES},
    }
    item.set_value(EXPERIMENT, "latest", latest)


def last_experiment(item: Item) -> dict[str, Any] | None:
    """Its `caption`, its `warnings` and each of `TABLES`."""
    latest: dict[str, Any] | None = item.value(EXPERIMENT, "latest")
    return latest
