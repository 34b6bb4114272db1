"""What an annotator should look at next: phrases, reviews, and find-the-intruder questions.

People who share the work skip what anybody has done. A blind annotator gives a second opinion, and
so begins with what others have done: only that can show agreement.
"""

import random
from collections.abc import Collection
from dataclasses import dataclass, field

import pandas as pd

from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.log import votes_on
from core.reviews._annotation.state import AnnotationState, digest

MEMBERS_SHOWN = 4
_COMMONEST = 12  # phrases are drawn from this many of a cluster's most mentioned


def phrases_to_check(
    state: AnnotationState, view: Clustering, annotator: str, blind: bool
) -> pd.DataFrame:
    """The most doubtful first, and among equals the most mentioned."""
    begun = {phrase for (phrase,) in state.moves.votes}
    done = {phrase for (phrase,) in state.moves.own(annotator)} if blind else begun
    left = view.phrases[~view.phrases.index.isin(done)]
    order = pd.DataFrame(
        {
            "fresh": ~left.index.isin(begun),
            "unplaced": left["cluster"].isna(),
            "confidence": left["confidence"].where(left["cluster"].notna(), 0),
            "rarity": -left["count"],
        }
    )
    return left.loc[order.sort_values(list(order)).index].reset_index()


def reviews_to_label(
    state: AnnotationState, view: Clustering, held_out: Collection[str], annotator: str, blind: bool
) -> list[str]:
    """In a fixed random order, after those that the model did not learn from: they test it best."""
    labels, properties = state.labels_in(view), state.properties_in(view)
    begun = {review for review, _ in labels.whole}
    answered = labels.whole.intersection(labels.people.own(annotator)) if blind else labels.whole
    done = {review for review in begun if all((review, p) in answered for p in properties)}
    left = [r for r in state.reviews.values() if r.id not in done and r.full_text.strip()]
    left.sort(key=lambda r: (r.id not in begun, r.id not in held_out, digest(r.full_text)))
    return [review.id for review in left]


@dataclass(frozen=True)
class IntruderQuestion:
    """Phrases of one cluster, and somewhere among them one of another."""

    choices: tuple[str, ...]
    _cluster: str = field(repr=False)
    _intruder: str = field(repr=False)
    _place: int = field(repr=False)


def _intruder_questions(clustering: Clustering) -> list[IntruderQuestion]:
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
            found.append(
                IntruderQuestion(tuple(map(texts.__getitem__, shown)), cluster, intruder, place)
            )
    # Not by size, or the order would hint at the cluster.
    return sorted(found, key=lambda question: random.Random(f"order {question._cluster}").random())


def intruders_answered(state: AnnotationState, annotator: str) -> set[str]:
    return {cluster for cluster, _ in votes_on("intruder", state.entries).own(annotator)}


def intruders_to_find(state: AnnotationState, annotator: str) -> list[IntruderQuestion]:
    done = intruders_answered(state, annotator)
    return [q for q in _intruder_questions(state.clustering) if q._cluster not in done]


def intruder_answers(state: AnnotationState) -> pd.DataFrame:
    """One row an answer: annotator, cluster, intruder, and whether it was found."""
    cast = votes_on("intruder", state.entries)
    rows = [
        (annotator, cluster, intruder, found)
        for annotator in cast.annotators
        for (cluster, intruder), found in cast.own(annotator).items()
    ]
    return pd.DataFrame(rows, columns=["annotator", "cluster", "intruder", "found"])


def intruder_results(state: AnnotationState) -> pd.DataFrame:
    """For each cluster that was tested, how often its intruder was found. The worst come first."""
    table = intruder_answers(state).groupby("cluster")["found"].agg(answers="size", found="sum")
    table.insert(0, "property", [state.clustering.title(cluster) for cluster in table.index])
    table["share"] = table["found"] / table["answers"]
    return table.sort_values("share", kind="stable").reset_index()
