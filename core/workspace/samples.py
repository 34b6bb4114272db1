"""The samples as items of a workspace. Asking for one twice gives the same item."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from core import samples
from core.toc._document.tree import Node
from core.workspace.corpora import add_corpus
from core.workspace.documents import add_document
from core.workspace.items import Item, Kind, Workspace


class SampleDocument(NamedTuple):
    name: str
    load: Callable[[], Node]


SAMPLE_DOCUMENTS = {
    "book": SampleDocument("Sample book", samples.book),
    "lecture": SampleDocument("Sample lecture", samples.lecture),
    "python_reference": SampleDocument("Python reference", samples.python_reference),
}

# Not a transaction, which would keep every other tab waiting while the sample is read.
_adding = threading.Lock()


def sample_corpus(workspace: Workspace) -> Item:
    with _adding:
        return _saved(workspace, "corpus", "restaurants") or add_corpus(
            workspace, samples.restaurants(), sample="restaurants"
        )


def sample_document(workspace: Workspace, sample: str) -> Item:
    name, load = SAMPLE_DOCUMENTS[sample]
    with _adding:
        return _saved(workspace, "document", sample) or add_document(
            workspace, load(), name, sample=sample
        )


def _saved(workspace: Workspace, kind: Kind, sample: str) -> Item | None:
    found = (item for item in workspace.items(kind) if item.details.get("sample") == sample)
    return next(found, None)
