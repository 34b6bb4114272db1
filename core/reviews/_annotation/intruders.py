"""Find the intruder: a cluster is coherent if people can spot a phrase that is not one of it."""

import random
from dataclasses import dataclass, field

import pandas as pd

from core.reviews._annotation.ballot import ballot_on
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.state import State

MEMBERS_SHOWN = 4
_COMMONEST = 12  # phrases are drawn from this many of a cluster's most mentioned


@dataclass(frozen=True)
class Question:
    """Phrases of one cluster, and somewhere among them one of another."""

    choices: tuple[str, ...]
    _cluster: str = field(repr=False)
    _intruder: str = field(repr=False)
    _place: int = field(repr=False)


def questions(clustering: Clustering) -> list[Question]:
    """One for each cluster that is large enough. All annotators get the same ones."""
    commonest = clustering.phrases.groupby("cluster").head(_COMMONEST)
    texts = commonest["text"].to_dict()
    members = {
        cluster: list(phrases) for cluster, phrases in commonest.groupby("cluster").groups.items()
    }
    found = []
    for cluster, polarity in clustering.clusters["polarity"].items():
        # An intruder of the other polarity would give itself away.
        others = sorted(set(clustering.open_to(polarity)) - {cluster})
        if others and len(members[cluster]) >= MEMBERS_SHOWN:
            chance = random.Random(cluster)
            shown = chance.sample(members[cluster], MEMBERS_SHOWN)
            intruder = chance.choice(members[chance.choice(others)])
            place = chance.randrange(MEMBERS_SHOWN + 1)
            shown.insert(place, intruder)
            found.append(Question(tuple(map(texts.__getitem__, shown)), cluster, intruder, place))
    # Not by size, or the order would hint at the cluster.
    return sorted(found, key=lambda question: random.Random(f"order {question._cluster}").random())


def answered(state: State, annotator: str) -> set[str]:
    return {cluster for cluster, _ in ballot_on("intruder", state.entries).own(annotator)}


def unanswered(state: State, annotator: str) -> list[Question]:
    done = answered(state, annotator)
    return [question for question in questions(state.clustering) if question._cluster not in done]


def answers(state: State) -> pd.DataFrame:
    """One row an answer: annotator, cluster, intruder, and whether it was found."""
    ballot = ballot_on("intruder", state.entries)
    rows = [
        (annotator, cluster, intruder, found)
        for annotator in ballot.annotators
        for (cluster, intruder), found in ballot.own(annotator).items()
    ]
    return pd.DataFrame(rows, columns=["annotator", "cluster", "intruder", "found"])


def results(state: State) -> pd.DataFrame:
    """For each cluster that was tested, how often its intruder was found. The worst come first."""
    table = answers(state).groupby("cluster")["found"].agg(answers="size", found="sum")
    table.insert(0, "property", [state.clustering.title(cluster) for cluster in table.index])
    table["share"] = table["found"] / table["answers"]
    return table.sort_values("share", kind="stable").reset_index()
