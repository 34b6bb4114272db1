"""Saved documents. They are kept as read, so that a newer reader cannot move anyone's pins."""

from functools import lru_cache
from typing import Any

from core.toc._document.node_json import dump_node, load_node
from core.toc._document.tree import Node
from core.workspace.items import SOURCE, Item, Workspace

_DOCUMENT = "document.json"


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
