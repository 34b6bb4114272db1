"""The append-only log: who decided what, and when."""

import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple, Protocol

from core.reviews._data.answers import STRATA
from core.reviews._data.own_property import OWN_PREFIX, OwnProperty
from core.reviews._summary.brief import LONGEST_WORDING

Kind = Literal[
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


class Decision(NamedTuple):
    """One answer to one question. docs/annotators.md gives each kind's subject and value."""

    kind: Kind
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


KINDS: dict[Kind, Form] = {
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


def _read_decision(kind: Kind, subject: Any, value: Any) -> Decision:
    form = KINDS[kind]
    if not (_are_texts(subject) and len(subject) == form.subject_length and form.is_valid(value)):
        raise ValueError(f"a decision of kind {kind} is malformed")
    return Decision(kind, tuple(subject), tuple(value) if isinstance(value, list) else value)
