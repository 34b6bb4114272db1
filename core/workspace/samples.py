"""The samples as items of a workspace. Each user has one copy of each, however often they ask."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from core import reviews, samples
from core.toc._document.tree import Node
from core.workspace.bin import holds_others_runs
from core.workspace.corpora import add_corpus, load_corpus
from core.workspace.documents import add_document
from core.workspace.items import Item, Kind, Workspace
from core.workspace.updates import add_export


class SampleDocument(NamedTuple):
    name: str
    load: Callable[[], Node]


class Reset(NamedTuple):
    """`kept` are the samples that stay for the sake of what was added to them."""

    deleted: list[Item]
    kept: list[Item]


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


def lacks_next_month(corpus: Item) -> bool:
    return corpus.details.get("sample") == "restaurants"


def add_next_month(run: Item) -> Item:
    """The run that has the sample's second export too."""
    corpus, month = run.workspace.get(run.parent), samples.restaurants_next_month()
    joined = reviews.read([load_corpus(corpus), month], name=month.name)
    return add_export(run, joined, sample="next month")


def sample_document(workspace: Workspace, sample: str) -> Item:
    name, load = SAMPLE_DOCUMENTS[sample]
    with _adding:
        return _saved(workspace, "document", sample) or add_document(
            workspace, load(), name, sample=sample
        )


def plan_reset(workspace: Workspace) -> Reset:
    """The user's samples and the runs trained on them go. Uploads and other people's runs stay."""
    reset = Reset([], [])
    for item in workspace.items("corpus") + workspace.items("document"):
        if not (item.is_own and "sample" in item.details):
            continue
        runs = [run for run in workspace.items("run", item) if run.is_own]
        trained = [run for run in runs if run.details.keys() & {"options", "update"}]
        if trained != runs or "gold_clusters" in item.details or holds_others_runs(item):
            reset.deleted.extend(trained)
            reset.kept.append(item)
        else:
            reset.deleted.append(item)
    return reset


def _saved(workspace: Workspace, kind: Kind, sample: str) -> Item | None:
    own = (item for item in workspace.items(kind) if item.owner == workspace.address)
    return next((item for item in own if item.details.get("sample") == sample), None)
