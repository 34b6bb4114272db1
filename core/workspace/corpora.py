"""Saved corpora. They are kept as read, so that a newer reader cannot move anyone's labels."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from core.reviews._data.corpus import Corpus
from core.reviews._data.corpus_file import corpus_from_bytes, corpus_to_bytes
from core.text.languages import LANGUAGES
from core.workspace.access import Access, may_delete
from core.workspace.items import SOURCE, Item, Workspace

GOLD_CLUSTERS = "gold-clusters"
LANGUAGE_NAMES = {each.code: each.name for each in sorted(LANGUAGES.values(), key=lambda x: x.name)}

_CORPUS = "corpus"


def add_corpus(
    workspace: Workspace, corpus: Corpus, source: bytes | None = None, **details: Any
) -> Item:
    """`source` is the file that it came from, kept so that it can be read another way."""
    files = {_CORPUS: corpus_to_bytes(corpus), **({SOURCE: source} if source else {})}
    details = {"reviews": len(corpus), **details}
    return workspace.add("corpus", corpus.name, details=details, files=files)


def replace_corpus(item: Item, corpus: Corpus, **details: Any) -> Item:
    """Save another reading of the item's file, under its name and with its gold clusters.

    The old reading goes to the bin, unless it `must_stay`.
    """
    workspace, old = item.workspace, load_corpus(item)
    corpus, may_change = replace(corpus, name=item.name), item.is_own
    if replace(corpus, warnings=old.warnings) == old and may_change:  # the same reading
        item.write(_CORPUS, corpus_to_bytes(corpus))
        item.update(**details)
        return workspace.get(item.id)
    files = {_CORPUS: corpus_to_bytes(corpus), SOURCE: item.require(SOURCE)}
    if gold := item.read(GOLD_CLUSTERS):
        files[GOLD_CLUSTERS] = gold
    details = {**workspace.get(item.id).details, "reviews": len(corpus), **details}
    new = workspace.add("corpus", item.name, details=details, files=files)
    if not may_change:
        return new
    with workspace.transaction():
        new.share(item.shared)
        if must_stay(item):
            item.rename(f"{item.name} (earlier reading)")
        else:
            item.delete()
        new.rename(item.name)
    return workspace.get(new.id)


def must_stay(item: Item) -> bool:
    """Whether it may not be deleted, or holds work beyond the run that its upload started."""
    if item.access < Access.MANAGE or not may_delete():
        return True
    runs = item.workspace.seen_by(None).items("run", item)  # other people's too
    files = {file.name for file in item.folder.glob("[!.]*")} - {_CORPUS, SOURCE, GOLD_CLUSTERS}
    was_worked_on = any(each.revision() for each in (item, *runs))
    is_uploaded = any("options" not in run.details for run in runs)
    return bool(files) or was_worked_on or is_uploaded or len(runs) > 1


def load_corpus(item: Item) -> Corpus:
    return _named_corpus(item, item.name, repr(item.details.get("read")))


@lru_cache(maxsize=8)
def _named_corpus(item: Item, name: str, reading: str) -> Corpus:
    """`reading` is only a key: confirming it changes the corpus's warnings."""
    return replace(corpus_from_bytes(item.require(_CORPUS), name), name=name)
