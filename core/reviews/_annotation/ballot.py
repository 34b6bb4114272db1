"""Whose decision counts.

Each annotator has one vote on each question, and can change only their own. Where votes differ,
the oldest stays in force until somebody settles the question. So nobody overwrites anybody.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from core.reviews._annotation.log import Entry, Kind, Subject

Answers = Mapping[Subject, Any]


class Ballot:
    """Everybody's answers to one kind of question."""

    def __init__(self, answers: Iterable[tuple[Entry, Answers]]) -> None:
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
            del votes[entry.annotator]  # a changed mind goes to the back
        votes[entry.annotator] = value

    @property
    def annotators(self) -> list[str]:
        return sorted(self._own)

    def own(self, annotator: str) -> Answers:
        """What one annotator said, whatever was settled later. Agreement is measured on this."""
        return self._own.get(annotator, {})

    def outcome(self, viewer: str | None = None) -> Answers:
        """What is in force. A `viewer` sees their own side of every open disagreement."""
        return {
            subject: votes[viewer] if viewer in votes else next(iter(votes.values()))
            for subject, votes in self.votes.items()
        }


def answers_in(entry: Entry, kind: Kind) -> Answers:
    return {found.subject: found.value for found in entry.decisions if found.kind == kind}


def ballot_on(kind: Kind, entries: Iterable[Entry]) -> Ballot:
    return Ballot((entry, answers_in(entry, kind)) for entry in entries)


def latest(kind: Kind, entries: Iterable[Entry]) -> Answers:
    """For settings that the team shares, such as thresholds, the last word counts."""
    return {
        subject: value for entry in entries for subject, value in answers_in(entry, kind).items()
    }
