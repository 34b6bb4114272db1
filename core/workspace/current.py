"""A run as it stands now: its fitted model under everybody's edits, labels and thresholds."""

import hashlib
import json
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from core import reviews
from core.reviews._annotation.annotations import Annotations
from core.reviews._annotation.log import Entry
from core.reviews._annotation.state import State
from core.text.plurals import counted
from core.workspace.access import Access, User
from core.workspace.corpora import load_corpus
from core.workspace.items import Item
from core.workspace.runs import load_model, run_settings, start_run

_LOG = "annotations"
_INHERITED = "inherited-annotations.json"


@dataclass(frozen=True)
class Current:
    """`annotations` is live and saves as it goes. `state` is the log when this was made."""

    annotations: Annotations
    state: State

    @property
    def model(self) -> "reviews.Model":
        return self.annotations._model_at(self.state)

    @property
    def own_thresholds(self) -> dict[str, float]:
        """Those of the edited model, where nobody had saved any."""
        return self.annotations._scorer_at(self.state).model.thresholds

    @property
    def titles(self) -> Mapping[str, str]:
        return self.state.clustering.titles

    @property
    def version(self) -> str:
        """Changes with `model`: with its clusters, its thresholds or the users' own properties."""
        own = [entry.id for entry in self.definitions]
        return _version(self.state.changes, self.state.thresholds, own)

    @property
    def definitions(self) -> list[Entry]:
        """The entries about users' own properties that are in force, oldest first."""
        return [entry for entry in self.state.entries if entry.action == "define"]

    @property
    def gold_version(self) -> str:
        """Changes with the clusters and with the labels."""
        return _version(self.state.changes, list(self.state.labels.votes.items()))

    @property
    def has_edits(self) -> bool:
        return bool(self.state.edits)

    @property
    def has_labels(self) -> bool:
        return not self.state.gold.empty

    @property
    def note(self) -> str:
        """What sets `model` apart from the fitted one, or nothing."""
        parts = []
        if edits := self.state.edits:
            names = ", ".join(dict.fromkeys(entry.annotator for entry in edits))
            parts.append(f"{counted(len(edits), 'edit')} by {names}")
        if thresholds := self.state.thresholds:
            parts.append(counted(len(thresholds), "saved threshold"))
        if own := self.definitions and self.model.own_properties:
            parts.append(f"users' own properties ({', '.join(each.name for each in own)})")
        return f"Includes {' and '.join(parts)}." if parts else ""


def current(run: Item) -> Current:
    """Cheap enough for every rerun: the log is replayed only when it has grown."""
    annotations = _annotations(run)
    return Current(annotations, annotations._state())


def refit_with_pins(run: Item) -> Item:
    """Train a new run around the checked phrases. It inherits the labels and the instructions."""
    annotations = _annotations(run)
    corpus = run.workspace.get(run.parent)
    refit = start_run(corpus, run_settings(run), f"{run.name}, pinned", pinned=annotations.pins())
    refit.write(_INHERITED, annotations.to_bytes())
    return refit


def annotated_siblings(run: Item) -> list[Item]:
    """The other runs of its corpus whose annotations it could import."""
    siblings = run.workspace.items("run", run.parent)
    return [
        other for other in siblings if other != run and other.revision() and other.records(_LOG)
    ]


def _annotations(run: Item) -> Annotations:
    return _annotations_for(run.check(Access.READ), run.workspace.user)


@lru_cache(maxsize=64)
def _annotations_for(run: Item, user: User | None) -> Annotations:
    """They write as the user who looked `run` up, so each user has their own."""
    annotations = Annotations(load_model(run), load_corpus(run.workspace.get(run.parent)))
    annotations._log = _StoredLog(run)
    if not annotations._log.entries() and (inherited := run.read(_INHERITED)):
        annotations.add_file(inherited)
    return annotations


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


def _version(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
