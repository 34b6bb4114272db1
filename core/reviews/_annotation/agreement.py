"""How far annotators agree (thesis 3.3.1 and 3.3.2), and the questions on which they differ."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from core._statistics import adjusted_rand
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.log import Choices, Decision, DecisionKind, Entry, Subject, Votes
from core.reviews._annotation.state import AnnotationState, digest

ALL_PROPERTIES = "all properties"
MODEL = "the model"

_Side = TypeVar("_Side")


def cohens_kappa(first: Sequence[bool], second: Sequence[bool]) -> float | None:
    """None where both always gave one and the same answer, so that chance explains it all."""
    observed = float(np.mean(np.equal(first, second)))
    yes_first, yes_second = float(np.mean(first)), float(np.mean(second))
    expected = yes_first * yes_second + (1 - yes_first) * (1 - yes_second)
    return None if expected == 1 else (observed - expected) / (1 - expected)


def on_labels(state: AnnotationState, predicted: Choices) -> pd.DataFrame:
    """Kappa for each pair, on the reviews that both labelled: overall, then by property."""
    columns = ["first", "second", "property", "reviews", "same", "kappa"]
    rows = _label_rows(state, predicted)
    return pd.DataFrame(rows, columns=columns).astype({"kappa": "Float64"})


def _label_rows(state: AnnotationState, predicted: Choices) -> Iterator[tuple[object, ...]]:
    all_votes = {"": state.labels.people, " (model-labelled)": state.labels.models}
    sides = [(n + kind, each.own(n)) for kind, each in all_votes.items() for n in each.annotators]
    for (one, first), (other, second) in _pairs(sides, (MODEL, predicted)):
        shared = [subject for subject in first if subject in second]
        groups = {ALL_PROPERTIES: shared}
        for subject in shared:
            groups.setdefault(state.title(subject[1]), []).append(subject)
        for title, subjects in groups.items():
            if subjects:
                said = [first[s] for s in subjects], [second[s] for s in subjects]
                reviews = len({review for review, _ in subjects})
                same = float(np.mean(np.equal(*said)))
                yield one, other, title, reviews, same, cohens_kappa(*said)


def on_clusters(state: AnnotationState) -> pd.DataFrame:
    """Rand indices on the phrases that both sides checked, and on all, where the rest agree."""
    from sklearn.metrics import rand_score  # slow to import

    annotators = sorted({*state.moves.annotators, *state.verdicts.annotators})
    sides = [(name, state.made_by(name), state.judged(name)) for name in annotators]
    model = MODEL, state.fitted.edited({}, {}, {}), set(state.fitted.cluster_of)
    rows = []
    for (first, one, judged), (second, other, also_judged) in _pairs(sides, model):
        placed = [p for p, cluster in one.assignments.items() if cluster or other.assignments[p]]
        pairs = _counterparts(one, other)
        for scope, phrases in ("checked", sorted(judged & also_judged)), ("all", placed):
            if len(phrases) > 1:
                groups = _groups(one, phrases), _groups(other, phrases)
                indices = rand_score(*groups), adjusted_rand(*groups)
                same = np.mean(
                    [pairs.get(one.assignments[p], "") == other.assignments[p] for p in phrases]
                )
                rows.append((first, second, scope, len(phrases), same, *indices))
    columns = ["first", "second", "scope", "phrases", "same", "rand", "adjusted_rand"]
    return pd.DataFrame(rows, columns=columns).astype({"adjusted_rand": float})


def _counterparts(one: Clustering, other: Clustering) -> dict[str | None, str | None]:
    """The pairing of two people's clusters that shares the most phrases, whatever their ids."""
    shared = pd.crosstab(one.phrases["cluster"], other.phrases["cluster"])
    rows, columns = linear_sum_assignment(shared.to_numpy(), maximize=True)
    return {None: None, **dict(zip(shared.index[rows], shared.columns[columns], strict=True))}


def _pairs(people: Sequence[_Side], model: _Side) -> list[tuple[_Side, _Side]]:
    return [*combinations(people, 2), *((person, model) for person in people)]


def _groups(clustering: Clustering, phrases: Sequence[str]) -> list[int]:
    """A phrase in no cluster is a group of its own."""
    numbers = {cluster: -1 - number for number, cluster in enumerate(clustering.titles)}
    cluster_of = (clustering.assignments[phrase] for phrase in phrases)
    return [
        alone if cluster is None else numbers[cluster] for alone, cluster in enumerate(cluster_of)
    ]


class Position(NamedTuple):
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
    sides: list[Position]


def disagreements(state: AnnotationState) -> list[Disagreement]:
    all_votes: dict[DecisionKind, Votes] = {
        "cluster": state.verdicts,
        "name": state.names,
        "phrase": state.moves,
        "label": state.labels.people,
    }
    own_view = cache(state.made_by)
    return [
        found
        for kind, cast in all_votes.items()
        for found in _among(kind, cast, state)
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


def _among(kind: DecisionKind, cast: Votes, state: AnnotationState) -> Iterator[Disagreement]:
    for subject, votes in cast.votes.items():
        if len(set(votes.values())) == 1:
            continue
        question, in_words = _wording(kind, subject, state)
        # Compared in words, as two clusters that were merged since are one answer.
        sides: dict[str, Position] = {}
        for annotator, value in votes.items():
            side = Position(in_words(value), [], Decision(kind, subject, value))
            sides.setdefault(side.answer, side).annotators.append(annotator)
        if len(sides) > 1:
            yield Disagreement(question, list(sides.values()))


def _wording(
    kind: DecisionKind, subject: Subject, state: AnnotationState
) -> tuple[str, Callable[[Any], str]]:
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


def is_contested(state: AnnotationState, entry: Entry) -> bool:
    """Whether somebody else's answer stands against one in `entry`."""
    subjects = {(kind, subject) for kind, subject, _ in entry.decisions}
    return any(found.sides[0].decision[:2] in subjects for found in disagreements(state))
