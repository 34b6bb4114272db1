"""Saved title models."""

import threading
from dataclasses import replace
from functools import lru_cache
from typing import Any

from core import toc
from core._progress import Progress
from core.workspace.documents import load_document
from core.workspace.items import MODEL, Item, Workspace
from core.workspace.job_list import task

_curves: dict[str, list[Any]] = {}  # of the trainings that are running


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
