"""A run's annotations, saved as they are made, and handed on to the runs that follow from it."""

import json
import threading
from collections.abc import Iterable, Sequence

from core import reviews
from core.reviews._annotation.log import CARRY, Entry
from core.workspace.corpora import load_corpus
from core.workspace.items import MODEL, Item

INHERITED = "inherited-annotations.json"  # a copy, in case the earlier run is deleted meanwhile

_LOG = "annotations"


def open_annotations(run: Item, model: "reviews.Model") -> "reviews.Annotations":
    annotations = reviews.Annotations(model, load_corpus(run.workspace.get(run.parent)))
    annotations._log = _StoredLog(run)
    return annotations


def exported(run: Item) -> bytes | None:
    """The run's annotations file, if it has any entry."""
    if not run.records(_LOG):
        return run.read(INHERITED)
    return open_annotations(run, reviews.load(run.require(MODEL), name=run.name)).to_bytes()


def inherit(run: Item, model: "reviews.Model") -> tuple[str, ...]:
    """Give a new model the work on its source as that is by now, and return the warnings."""
    source = run.workspace.find(run.details["source"]) if "source" in run.details else None
    content = exported(source) if source else run.read(INHERITED)
    if content is None:
        return ()
    name = source.name if source else "The earlier run"
    return open_annotations(run, model).add_file(content, name=name).warnings


def add_entries(run: Item, entries: Iterable[Entry]) -> None:
    """For entries that name no cluster, and so suit any model, even one still in training."""
    _StoredLog(run).add(entries)


def copy_entries(source: Item, run: Item) -> None:
    """For a run whose model has all the clusters and phrases of its source's, by the same ids."""
    add_entries(run, _StoredLog(source).entries())


def as_uploaded(run: Item, content: bytes) -> bytes:
    """A file can claim any name, so on a student's upload other names say who vouches for them."""
    user = run.workspace.user
    if user is None or user.teacher:
        return content
    try:
        data = json.loads(content)
        for entry in data["entries"]:
            if entry["annotator"] != user.address:
                entry["annotator"] += f" (imported by {user.address})"
    except (LookupError, RecursionError, TypeError, ValueError):
        return content  # importing it will say that it is damaged
    return json.dumps(data).encode()


def entry_ids(run: Item, *, without: str = CARRY) -> set[str]:
    """An entry keeps its id in every run that it is carried to."""
    entries = (record.data for record in run.records(_LOG))
    return {entry["id"] for entry in entries if entry["action"] not in (CARRY, without)}


class _StoredLog:
    """A run's entries in the workspace's database, which other servers may add to as well."""

    def __init__(self, run: Item) -> None:
        self._run = run
        self._entries: tuple[Entry, ...] = ()
        self._last_read = 0
        self._lock = threading.Lock()

    def entries(self) -> Sequence[Entry]:
        records = self._run.records(_LOG, after=self._last_read)
        with self._lock:
            if unread := [record for record in records if record.number > self._last_read]:
                self._entries += tuple(Entry.from_json(record.data) for record in unread)
                self._last_read = unread[-1].number
            return self._entries

    def add(self, entries: Iterable[Entry]) -> None:
        with self._run.workspace.transaction():
            known = {entry.id for entry in self.entries()}
            for entry in entries:
                if entry.id not in known:
                    self._run.append(_LOG, entry.to_json(), entry.annotator)
