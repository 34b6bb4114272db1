"""Saved title models."""

from functools import lru_cache

from core import toc
from core.workspace.items import MODEL, Item, Workspace


def add_title_model(workspace: Workspace, model: "toc.TitleModel", name: str) -> Item:
    details = {"methods": list(model.methods)}
    return workspace.add("title_model", name, details=details, files={MODEL: model.to_bytes()})


@lru_cache(maxsize=4)
def load_title_model(item: Item) -> "toc.TitleModel":
    return toc.load(item.require(MODEL), name=item.name)
