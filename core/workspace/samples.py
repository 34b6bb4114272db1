"""The samples as items of a workspace. Asking for one twice gives the same item."""

from collections.abc import Callable
from typing import NamedTuple

from core import samples
from core.toc._tree import Node
from core.workspace.corpora import add_corpus
from core.workspace.documents import add_document
from core.workspace.items import Item, Kind
from core.workspace.store import Workspace


class SampleDocument(NamedTuple):
    name: str
    load: Callable[[], Node]


SAMPLE_DOCUMENTS = {
    "book": SampleDocument("Sample book", lambda: samples.book()),
    "lecture": SampleDocument("Sample lecture", lambda: samples.lecture()),
    "python_reference": SampleDocument("Python reference", lambda: samples.python_reference()),
}


def sample_corpus(workspace: Workspace) -> Item:
    with workspace.transaction():
        return _saved(workspace, "corpus", "restaurants") or add_corpus(
            workspace, samples.restaurants(), sample="restaurants"
        )


def sample_document(workspace: Workspace, sample: str) -> Item:
    name, load = SAMPLE_DOCUMENTS[sample]
    with workspace.transaction():
        return _saved(workspace, "document", sample) or add_document(
            workspace, load(), name, sample=sample
        )


def _saved(workspace: Workspace, kind: Kind, sample: str) -> Item | None:
    found = (item for item in workspace.items(kind) if item.details.get("sample") == sample)
    return next(found, None)
