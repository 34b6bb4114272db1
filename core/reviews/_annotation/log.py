"""The append-only log of who decided what, and whose decision counts.

Each annotator has one vote on each question, and can change only their own. Where votes differ,
the oldest stays in force until somebody settles the question. So nobody overwrites anybody.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple, Protocol

from core._errors import InputError
from core.reviews._data.answers import STRATA
from core.reviews._data.properties import LONGEST_WORDING, OWN_PREFIX, OwnProperty

DecisionKind = Literal[
    "phrase",
    "cluster",
    "name",
    "label",
    "drawn",
    "recheck",
    "threshold",
    "instructions",
    "properties",
    "intruder",
    "own",
    "brief",
    "title",
    "undo",
    "added",
    "origin",
]
Subject = tuple[str, ...]

CARRY = "carry"
"""The action of an entry that nobody made: it fits the model's clusters to carried entries."""

CHECK, MODEL_CHECK = "check", "model-check"
"""The actions of answers about single findings: a person's, and a language model's."""

REVISE = "revise"
"""The action of a person who accepts a language model's revision."""

Choices = Mapping[Subject, Any]


class Decision(NamedTuple):
    """One answer to one question. docs/annotators.md gives each kind's subject and value."""

    kind: DecisionKind
    subject: Subject
    value: Any

    @property
    def clusters(self) -> list[str]:
        """The ids of those that it names."""
        form, value = KINDS[self.kind], self.value
        in_value = (
            (value if isinstance(value, tuple) else (value,)) if form.value_is_cluster else ()
        )
        in_subject = () if self._cluster_at is None else (self.subject[self._cluster_at],)
        return [cluster for cluster in (*in_subject, *in_value) if cluster is not None]

    @property
    def _cluster_at(self) -> int | None:
        """A property of the user's own is no cluster, and has one id in every model."""
        place = KINDS[self.kind].cluster_at
        return None if place is None or self.subject[place].startswith(OWN_PREFIX) else place

    def with_clusters(self, ids: Mapping[str, str]) -> "Decision":
        form, value = KINDS[self.kind], self.value
        if form.value_is_cluster and value is not None:
            value = tuple(map(ids.__getitem__, value)) if isinstance(value, tuple) else ids[value]
        parts = (
            ids[part] if n == self._cluster_at else part for n, part in enumerate(self.subject)
        )
        return Decision(self.kind, tuple(parts), value)


@dataclass(frozen=True, slots=True)
class Entry:
    """One action by one person. It is undone whole, by a later entry."""

    id: str
    annotator: str
    time: datetime
    action: str
    summary: str
    decisions: tuple[Decision, ...]
    blind: bool | None = None  # whether colleagues' edits were hidden; version 1 did not say

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "annotator": self.annotator,
            "time": self.time.isoformat(),
            "action": self.action,
            "summary": self.summary,
            "blind": self.blind,
            "decisions": [
                [kind, list(subject), list(value) if isinstance(value, tuple) else value]
                for kind, subject, value in self.decisions
            ],
        }

    @classmethod
    def from_json(cls, data: Any) -> "Entry":
        """Anything malformed raises KeyError, TypeError or ValueError."""
        id_, annotator, action, summary = (
            data[key] for key in ("id", "annotator", "action", "summary")
        )
        time = datetime.fromisoformat(data["time"])
        if not _are_texts([id_, annotator, action, summary]) or time.tzinfo is None:
            raise ValueError("an entry lacks its text or its time zone")
        decisions = tuple(_read_decision(*decision) for decision in data["decisions"])
        blind = None if data.get("blind") is None else bool(data["blind"])
        return cls(id_, annotator, time, action, summary, decisions, blind)


class Log(Protocol):
    def entries(self) -> Sequence[Entry]:
        """Every entry so far, as a sequence that later additions leave alone."""

    def add(self, entries: Iterable[Entry]) -> None:
        """Keep all the entries whose ids are new, or none of them."""


class MemoryLog:
    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}

    def entries(self) -> Sequence[Entry]:
        return tuple(self._entries.values())

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._entries.setdefault(entry.id, entry)


def new_id() -> str:
    return uuid.uuid4().hex


def time_after(entries: Iterable[Entry]) -> datetime:
    """Now, unless a coarse clock, or a colleague's fast one, would put that out of order."""
    now = datetime.now(UTC)
    latest = max((entry.time for entry in entries), default=None)
    return now if latest is None or now > latest else latest + timedelta(microseconds=1)


def in_force(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    """What was not undone, oldest first. The order in which files were imported plays no part."""
    undos = [entry for entry in entries if entry.action == "undo"]
    gone = {entry.id for entry in undos}
    gone.update(decision.subject[0] for entry in undos for decision in entry.decisions)
    kept = (entry for entry in entries if entry.id not in gone and entry.action != CARRY)
    return tuple(sorted(kept, key=lambda entry: (entry.time, entry.id)))


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _are_texts(values: Any) -> bool:
    return isinstance(values, list) and all(map(_is_text, values))


def _is_threshold(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 1


def _is_definition(value: Any) -> bool:
    try:
        return value is None or bool(OwnProperty(**value))
    except (AttributeError, TypeError, ValueError):
        return False


def _is_cluster_or_none(value: Any) -> bool:
    return value is None or _is_text(value)


def _is_spelling_and_count(value: Any) -> bool:
    text, count = value
    return _is_text(text) and type(count) is int and 0 < count < 2**31


class Form(NamedTuple):
    """A kind of decision. One that names no cluster goes to another model as it is."""

    subject_length: int
    is_valid: Callable[[Any], bool]
    cluster_at: int | None = None  # the place of a cluster's id in the subject
    value_is_cluster: bool = False  # or a list of them


KINDS: dict[DecisionKind, Form] = {
    "phrase": Form(1, _is_cluster_or_none, value_is_cluster=True),
    "cluster": Form(1, _is_cluster_or_none, 0, value_is_cluster=True),
    "name": Form(1, _is_text, 0),
    "label": Form(2, lambda value: isinstance(value, bool), 1),
    "drawn": Form(2, lambda value: type(value) is int and 0 <= value < STRATA, 1),
    "recheck": Form(1, lambda value: value is None, 0),
    "threshold": Form(1, lambda value: value is None or _is_threshold(value), 0),
    "instructions": Form(0, lambda value: isinstance(value, str)),
    "properties": Form(0, _are_texts, value_is_cluster=True),
    "intruder": Form(2, lambda value: isinstance(value, bool), 0),
    "own": Form(1, _is_definition),
    "brief": Form(2, lambda value: isinstance(value, bool | str), 0),
    "title": Form(0, lambda value: isinstance(value, str) and len(value) <= LONGEST_WORDING),
    "undo": Form(1, lambda value: value is None),
    "added": Form(1, _is_spelling_and_count),
    "origin": Form(1, _is_cluster_or_none, 0, value_is_cluster=True),
}


def _read_decision(kind: DecisionKind, subject: Any, value: Any) -> Decision:
    form = KINDS[kind]
    if not (_are_texts(subject) and len(subject) == form.subject_length and form.is_valid(value)):
        raise ValueError(f"a decision of kind {kind} is malformed")
    return Decision(kind, tuple(subject), tuple(value) if isinstance(value, list) else value)


class Votes:
    """Everybody's answers to one kind of question."""

    def __init__(self, answers: Iterable[tuple[Entry, Choices]]) -> None:
        self.votes: dict[Subject, dict[str, Any]] = {}
        """On each subject, the votes since it was last settled, oldest first."""
        self._own: dict[str, dict[Subject, Any]] = defaultdict(dict)
        for entry, answered in answers:
            for subject, value in answered.items():
                self._count(entry, subject, value)

    def _count(self, entry: Entry, subject: Subject, value: Any) -> None:
        if entry.action == "settle":
            self.votes[subject] = {entry.annotator: value}
            return
        self._own[entry.annotator][subject] = value
        votes = self.votes.setdefault(subject, {})
        if votes.get(entry.annotator, value) != value:
            del votes[entry.annotator]  # votes are in order, and a changed one is the latest
        votes[entry.annotator] = value

    @property
    def annotators(self) -> list[str]:
        return sorted(self._own)

    def own(self, annotator: str) -> Choices:
        """What one annotator said, whatever was settled later. Agreement is measured on this."""
        return self._own.get(annotator, {})

    def outcome(self, viewer: str | None = None) -> Choices:
        """What is in force. A `viewer` sees their own side of every open disagreement."""
        return {
            subject: votes[viewer] if viewer in votes else next(iter(votes.values()))
            for subject, votes in self.votes.items()
        }


def answers_in(entry: Entry, kind: DecisionKind) -> Choices:
    return {found.subject: found.value for found in entry.decisions if found.kind == kind}


def votes_on(kind: DecisionKind, entries: Iterable[Entry]) -> Votes:
    return Votes((entry, answers_in(entry, kind)) for entry in entries)


def latest(kind: DecisionKind, entries: Iterable[Entry]) -> Choices:
    """For settings that the team shares, such as thresholds, the last word counts."""
    return {
        subject: value for entry in entries for subject, value in answers_in(entry, kind).items()
    }


def own_properties(
    fitted: Iterable[OwnProperty], entries: Iterable[Entry]
) -> tuple[OwnProperty, ...]:
    """Those of the model's file, under the log's. The last word on each counts."""
    by_id: dict[str, OwnProperty | None] = {own.id: own for own in fitted}
    for (id_,), value in latest("own", entries).items():
        by_id[id_] = value and OwnProperty(**value)
    return tuple(filter(None, by_id.values()))


def defining(
    own: OwnProperty, replacing: str | None, known: Sequence[OwnProperty]
) -> list[Decision]:
    old = [] if replacing is None else removing(replacing, known)
    if Decision("own", (own.id,), None) in old:
        old = []
    elif own.id in {other.id for other in known}:
        raise InputError(f"There is a property called {own.name!r} already. Choose another name.")
    plain = {
        key: value if isinstance(value, str) else list(value) for key, value in asdict(own).items()
    }
    return [*old, Decision("own", (own.id,), plain)]


def removing(name: str, known: Sequence[OwnProperty]) -> list[Decision]:
    ids = [own.id for own in known if own.name.casefold() == name.strip().casefold()]
    if not ids:
        raise InputError(f"There is no property of your own called {name!r}.")
    return [Decision("own", (ids[0],), None)]
