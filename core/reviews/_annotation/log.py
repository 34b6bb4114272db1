"""The append-only log: who decided what, and when."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple, Protocol

from core.reviews._data.own_property import OwnProperty

Kind = Literal[
    "phrase",
    "cluster",
    "name",
    "label",
    "threshold",
    "instructions",
    "properties",
    "intruder",
    "own",
    "undo",
]
Subject = tuple[str, ...]


class Decision(NamedTuple):
    """One answer to one question. docs/annotators.md gives each kind's subject and value."""

    kind: Kind
    subject: Subject
    value: Any


@dataclass(frozen=True, slots=True)
class Entry:
    """One action by one person. It is undone whole, by a later entry."""

    id: str
    annotator: str
    time: datetime
    action: str
    summary: str
    decisions: tuple[Decision, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "annotator": self.annotator,
            "time": self.time.isoformat(),
            "action": self.action,
            "summary": self.summary,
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
        return cls(id_, annotator, time, action, summary, decisions)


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
    kept = (entry for entry in entries if entry.id not in gone)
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


# For each kind: the length of its subject, and the test of its value.
_SHAPES: dict[str, tuple[int, Callable[[Any], bool]]] = {
    "phrase": (1, lambda value: value is None or _is_text(value)),
    "cluster": (1, lambda value: value is None or _is_text(value)),
    "name": (1, _is_text),
    "label": (2, lambda value: isinstance(value, bool)),
    "threshold": (1, lambda value: value is None or _is_threshold(value)),
    "instructions": (0, lambda value: isinstance(value, str)),
    "properties": (0, _are_texts),
    "intruder": (2, lambda value: isinstance(value, bool)),
    "own": (1, _is_definition),
    "undo": (1, lambda value: value is None),
}


def _read_decision(kind: Kind, subject: Any, value: Any) -> Decision:
    length, is_valid = _SHAPES[kind]
    if not (_are_texts(subject) and len(subject) == length and is_valid(value)):
        raise ValueError(f"a decision of kind {kind} is malformed")
    return Decision(kind, tuple(subject), tuple(value) if isinstance(value, list) else value)
