"""A run as it stands now: its fitted model under everybody's edits, labels and thresholds."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from core import reviews
from core.reviews._annotation.annotations import Annotations
from core.reviews._annotation.log import CHECK, Entry, defining, new_id, time_after
from core.reviews._annotation.state import AnnotationState
from core.reviews._data.properties import OWN_PREFIX
from core.text.formatting import counted
from core.workspace.access import Access, User
from core.workspace.items import Item
from core.workspace.runs import (
    INHERITED,
    add_entries,
    entry_ids,
    load_model,
    open_annotations,
    run_settings,
    start_run,
)


@dataclass(frozen=True)
class Current:
    """`annotations` is live and saves as it goes. `state` is the log when this was made."""

    annotations: Annotations
    state: AnnotationState

    @property
    def model(self) -> "reviews.Model":
        return self.annotations._model_at(self.state)

    @property
    def own_thresholds(self) -> dict[str, float]:
        """The edited model's thresholds, as they would be if nobody had saved any."""
        return self.annotations._scorer_at(self.state).model.thresholds

    @property
    def titles(self) -> Mapping[str, str]:
        return self.state.clustering.titles

    @property
    def version(self) -> str:
        """Changes with `model`: with its clusters, thresholds, answers or users' own properties."""
        return _version(self.sampling_version, self._answering)

    @property
    def sampling_version(self) -> str:
        """Changes as `version` does, except with answers."""
        own = [entry.id for entry in self.definitions]
        return _version(self.state.changes, self.state.thresholds, own)

    @property
    def definitions(self) -> list[Entry]:
        """The entries about users' own properties that are in force, oldest first."""
        return [entry for entry in self.state.entries if entry.action == "define"]

    @property
    def own_work(self) -> list[Entry]:
        """The `definitions`, and people's answers about users' own properties."""
        return [
            entry
            for entry in self.state.entries
            if entry.action in ("define", CHECK)
            and entry.decisions[0].subject[-1].startswith(OWN_PREFIX)
        ]

    @property
    def gold_version(self) -> str:
        """Changes with the clusters and with the labels."""
        return _version(self.state.changes, list(self.state.labels.people.votes.items()))

    @property
    def _answering(self) -> list[str]:
        kinds = ("label", "recheck")
        return [e.id for e in self.state.entries if any(d.kind in kinds for d in e.decisions)]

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
    """Train a new run around the checked phrases. It inherits all the annotations."""
    corpus, pins = run.workspace.get(run.parent), _annotations(run).pins()
    return start_run(corpus, run_settings(run), f"{run.name}, pinned", source=run, pinned=pins)


def left_behind(run: Item) -> tuple[Item, int] | None:
    """A run with entries that this one lacks, and how many.

    It is this run's source or follows from it. For a run with no entries, or only own properties,
    it is any sibling.
    """
    ours, source = entry_ids(run), run.details.get("source")
    is_fresh = not entry_ids(run, without="define")
    for other in annotated_siblings(run):
        is_related = is_fresh or other.id == source or other.details.get("source") == run.id
        if is_related and (lacking := len(entry_ids(other) - ours)):
            return other, lacking
    return None


def with_own_properties(runs: Iterable[Item]) -> Iterator[tuple[Item, list["reviews.OwnProperty"]]]:
    """The finished runs that have own properties, which come from a log or an uploaded model."""
    for run in runs:
        may_have_some = run.revision() or "options" not in run.details
        if (
            run.details["state"] == "finished"
            and may_have_some
            and (own := current(run).model.own_properties)
        ):
            yield run, list(own)


def own_properties_left_behind(run: Item) -> tuple[Item, list["reviews.OwnProperty"]] | None:
    """A sibling, and those of its own properties that this run has never had."""
    now = current(run)
    known = {own.id for own in now.model.own_properties}
    known |= {d.subject[0] for entry in now.state.log for d in entry.decisions if d.kind == "own"}
    for other, theirs in with_own_properties(annotated_siblings(run)):
        if lacking := [own for own in theirs if own.id not in known]:
            return other, lacking
    return None


def bring_own_properties(run: Item, source: Item, wanted: Iterable["reviews.OwnProperty"]) -> None:
    """With their authors' entries, so that a later import knows them again."""
    history = current(source).definitions
    latest = {decision.subject[0]: entry for entry in history for decision in entry.decisions}

    def from_model_file(own: "reviews.OwnProperty") -> Entry:
        summary, decisions = f"Defined “{own.name}”", tuple(defining(own, None, ()))
        author = run.workspace.address or source.name
        return Entry(new_id(), author, time_after(history), "define", summary, decisions)

    add_entries(run, [latest.get(own.id) or from_model_file(own) for own in wanted])


def annotated_siblings(run: Item) -> list[Item]:
    """The other runs whose annotations it could import: on its corpus, or on the same file."""
    workspace = run.workspace
    filename = workspace.get(run.parent).details.get("filename")
    return [
        other
        for corpus in workspace.items("corpus")
        if corpus.id == run.parent or (filename and corpus.details.get("filename") == filename)
        for other in workspace.items("run", corpus)
        if other != run
        and other.details["state"] == "finished"
        and other.revision()
        and entry_ids(other)
    ]


def _annotations(run: Item) -> Annotations:
    return _annotations_for(run.check(Access.READ), run.workspace.user)


@lru_cache(maxsize=64)
def _annotations_for(run: Item, user: User | None) -> Annotations:
    """They write as the user who looked `run` up, so each user has their own."""
    annotations = open_annotations(run, load_model(run))
    may_write = run.access >= Access.ANNOTATE
    if may_write and not annotations.revision and (inherited := run.read(INHERITED)):
        annotations.add_file(inherited)  # the first release left this until a refit was opened
    return annotations


def _version(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
