"""Entries that were made on another model or another corpus, put in this one's terms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from core.reviews._annotation.ballot import answers_in, ballot_on
from core.reviews._annotation.clustering import Clustering, follow_merges
from core.reviews._annotation.labels import digest
from core.reviews._annotation.log import Decision, Entry, Subject, in_force
from core.reviews._annotation.state import State


def match_reviews(digests: Mapping[str, str], state: State) -> Iterator[tuple[str, str]]:
    """By their text: ids are often row numbers, which another file gives to other reviews."""
    by_text = {digest(review.text): review.id for review in state.reviews.values()}
    for review, wanted in digests.items():
        if review in state.reviews and digest(state.reviews[review].text) == wanted:
            yield review, review
        elif wanted in by_text:
            yield review, by_text[wanted]


def with_reviews(entry: Entry, reviews: Mapping[str, str]) -> Entry:
    decisions = (
        Decision(kind, (reviews[subject[0]], subject[1]) if kind == "label" else subject, value)
        for kind, subject, value in entry.decisions
        if kind != "label" or subject[0] in reviews
    )
    return replace(entry, decisions=tuple(decisions))


def match_clusters(
    theirs: Mapping[str, Mapping[str, int]], entries: Sequence[Entry], ours: Clustering
) -> dict[str, str]:
    """Each cluster becomes the one that holds most of its mentions, if one does.

    Clusters that were kept apart stay apart: the largest gets the match. One that an annotator
    split off, and that has no match, is made again under its own id.
    """
    merged = follow_merges(ballot_on("cluster", in_force(entries)).outcome())
    matches = dict(_split_off(entries, ours))
    owners: dict[str, str | None] = {}
    for cluster in sorted(theirs, key=lambda cluster: -sum(theirs[cluster].values())):
        mentions: Counter[str] = Counter()
        for phrase, count in theirs[cluster].items():
            if home := ours.assignments.get(phrase):
                mentions[home] += count
        for home, count in mentions.most_common(1):
            whole = merged.get(cluster, cluster)
            if 2 * count > mentions.total() and owners.setdefault(home, whole) == whole:
                matches[cluster] = home
    return matches


def _split_off(entries: Iterable[Entry], ours: Clustering) -> Iterator[tuple[str, str]]:
    for entry in entries:
        if entry.action == "split":
            for (phrase,), cluster in answers_in(entry, "phrase").items():
                if phrase in ours.cluster_of:
                    yield cluster, cluster


def with_clusters(entry: Entry, matches: Mapping[str, str], ours: Clustering) -> Entry:
    """Thresholds and intruder answers say nothing of another model, and go."""
    labels: dict[Subject, bool] = {}
    decisions = []
    for kind, subject, value in entry.decisions:
        has_place = kind in ("phrase", "cluster") and (value is None or value in matches)
        if kind == "label" and subject[1] in matches:
            key = subject[0], matches[subject[1]]
            labels[key] = value or labels.get(key, False)
        elif kind == "phrase" and subject[0] in ours.cluster_of and has_place:
            decisions.append(Decision(kind, subject, matches.get(value)))
        elif kind == "cluster" and subject[0] in matches and has_place:
            decisions.append(Decision(kind, (matches[subject[0]],), matches.get(value)))
        elif kind == "name" and subject[0] in matches:
            decisions.append(Decision(kind, (matches[subject[0]],), value))
        elif kind == "properties":
            kept = tuple(matches[cluster] for cluster in value if cluster in matches)
            decisions.append(Decision(kind, subject, kept))
        elif kind in ("instructions", "own", "undo"):
            decisions.append(Decision(kind, subject, value))
    decisions += [Decision("label", subject, applies) for subject, applies in labels.items()]
    return replace(entry, decisions=tuple(decisions))
