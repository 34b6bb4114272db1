"""The questions that annotators answered differently, in words."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from core.reviews._annotation.ballot import Ballot
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.labels import digest
from core.reviews._annotation.log import Decision, Entry, Kind, Subject
from core.reviews._annotation.state import State


class Side(NamedTuple):
    answer: str
    annotators: list[str]
    decision: Decision

    @property
    def review(self) -> str | None:
        return self.decision.subject[0] if self.decision.kind == "label" else None

    @property
    def id(self) -> str:
        return digest(json.dumps(self.decision))


class Disagreement(NamedTuple):
    """For clusters the first side applies meanwhile. A disputed label stays out of the gold."""

    question: str
    sides: list[Side]


def disagreements(state: State) -> list[Disagreement]:
    ballots: dict[Kind, Ballot] = {
        "cluster": state.verdicts,
        "name": state.names,
        "phrase": state.moves,
        "label": state.labels.people,
    }
    own_view = cache(state.made_by)
    return [
        found
        for kind, ballot in ballots.items()
        for found in _among(kind, ballot, state)
        if kind != "phrase" or _groups_differ(found, own_view)
    ]


def _groups_differ(found: Disagreement, own_view: Callable[[str], Clustering]) -> bool:
    """Two people who each split the same phrases off agree, though they made two clusters."""
    groups = set()
    for side in found.sides:
        view = own_view(side.annotators[0])
        if (cluster := view.resolve(side.decision.value)) is None:
            return True
        groups.add(view.groups.get(cluster, cluster))
    return len(groups) > 1


def _among(kind: Kind, ballot: Ballot, state: State) -> Iterator[Disagreement]:
    for subject, votes in ballot.votes.items():
        if len(set(votes.values())) == 1:
            continue
        question, in_words = _wording(kind, subject, state)
        # Compared in words, as two clusters that were merged since are one answer.
        sides: dict[str, Side] = {}
        for annotator, value in votes.items():
            side = Side(in_words(value), [], Decision(kind, subject, value))
            sides.setdefault(side.answer, side).annotators.append(annotator)
        if len(sides) > 1:
            yield Disagreement(question, list(sides.values()))


def _wording(kind: Kind, subject: Subject, state: State) -> tuple[str, Callable[[Any], str]]:
    clustering = state.clustering

    def place(cluster: str | None) -> str:
        return clustering.title(clustering.resolve(cluster))

    def verdict(target: str | None) -> str:
        if target is None:
            return "Discard it"
        return "Keep it" if target == subject[0] else f"Merge it into {clustering.title(target)}"

    match kind:
        case "phrase":
            return f"Where does “{clustering.phrases.at[subject[0], 'text']}” belong?", place
        case "cluster":
            return f"What becomes of the cluster “{clustering.title(subject[0])}”?", verdict
        case "name":
            return f"What should “{clustering.title(subject[0])}” be called?", str
        case _:
            question = f"Does review {subject[0]} say “{state.title(subject[1])}”?"
            return question, lambda applies: "Yes" if applies else "No"


def is_contested(state: State, entry: Entry) -> bool:
    """Whether somebody else's answer stands against one in `entry`."""
    subjects = {(kind, subject) for kind, subject, _ in entry.decisions}
    return any(found.sides[0].decision[:2] in subjects for found in disagreements(state))
