"""Saved corpora. They are kept as read, so that a newer reader cannot move anyone's labels."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from core.reviews._data.corpus import Corpus
from core.reviews._data.corpus_file import corpus_from_bytes, corpus_to_bytes
from core.workspace.items import SOURCE, Item, Workspace

_CORPUS = "corpus"


def add_corpus(
    workspace: Workspace, corpus: Corpus, source: bytes | None = None, **details: Any
) -> Item:
    """`source` is the file that it came from, kept so that it can be read another way."""
    files = {_CORPUS: corpus_to_bytes(corpus), **({SOURCE: source} if source else {})}
    details = {"reviews": len(corpus), **details}
    return workspace.add("corpus", corpus.name, details=details, files=files)


def replace_corpus(item: Item, corpus: Corpus, **details: Any) -> Item:
    """Save another reading of the item's file. The old one stays if any work rests on it."""
    workspace, source = item.workspace, item.require(SOURCE)
    details = {"filename": item.details["filename"], **details}
    new = add_corpus(workspace, replace(corpus, name=item.name), source, **details)
    with workspace.transaction():
        if not item.revision() and not workspace.items("run", item):
            item.delete()
            new.rename(item.name)
    return workspace.get(new.id)


def load_corpus(item: Item) -> Corpus:
    return _named_corpus(item, item.name)


@lru_cache(maxsize=8)
def _named_corpus(item: Item, name: str) -> Corpus:
    return replace(corpus_from_bytes(item.require(_CORPUS), name), name=name)
