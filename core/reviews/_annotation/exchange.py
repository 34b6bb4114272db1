"""The annotations file: the whole log as JSON, with enough beside it to fit another model."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from core._errors import InputError
from core.reviews._annotation.ballot import ballot_on
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.labels import digest
from core.reviews._annotation.log import Decision, Entry, in_force
from core.reviews._annotation.state import State

KIND = "Gistbench annotations"
FORMAT_VERSION = 1
_PHRASES_KEPT = 50  # of each cluster, to recognise it in another model


class Imported(NamedTuple):
    added: int
    known: int
    warnings: tuple[str, ...]


def write(state: State) -> bytes:
    clustering = state.clustering
    labelled = (d.subject[0] for entry in state.log for d in entry.decisions if d.kind == "label")
    head = {
        "kind": KIND,
        "format_version": FORMAT_VERSION,
        "model": state.fitted.fingerprint,
        "clusters": {
            cluster: clustering.members(now)["count"].head(_PHRASES_KEPT).to_dict()
            for cluster in clustering.names
            if (now := clustering.resolve(cluster))
        },
        "reviews": {review: digest(state.reviews[review].text) for review in labelled},
    }
    # One entry a line, so that the file reads and compares well.
    entries = ",\n".join(json.dumps(entry.to_json()) for entry in state.log)
    return f'{json.dumps(head)[:-1]}, "entries": [\n{entries}\n]}}\n'.encode()


def read(content: bytes, name: str, state: State) -> tuple[list[Entry], Imported]:
    """The entries that are new to `state`, in its terms. A damaged file gives none."""
    try:
        data = json.loads(content)
        if data["kind"] != KIND:
            raise ValueError("another kind of file")
        if (version := data["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{name} has format version {version}, and this Gistbench reads up to "
                f"version {FORMAT_VERSION}. Upgrade Gistbench."
            )
        entries, warnings = _translate(data, name, state)
        known = {entry.id for entry in state.log}
        new = [entry for entry in entries if entry.id not in known]
        _check(replace(state, log=[*state.log, *new]))
    except InputError:
        raise
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} is damaged, or is not a file of Gistbench annotations. Export it again."
        ) from error
    return new, Imported(len(new), len(entries) - len(new), tuple(warnings))


def _translate(data: Any, name: str, state: State) -> tuple[list[Entry], list[str]]:
    entries = list({entry.id: entry for entry in map(Entry.from_json, data["entries"])}.values())
    warnings = []
    reviews = dict(_matching_reviews(data["reviews"], state))
    if missing := len(data["reviews"]) - len(reviews):
        warnings.append(
            f"{name} labels {missing:,} reviews that this corpus lacks. They are left out."
        )
    entries = [_with_reviews(entry, reviews) for entry in entries]
    if data["model"] != state.fitted.fingerprint:
        warnings.append(
            f"{name} was made on another model. Its review labels and instructions were matched to "
            "this model's clusters by their phrases. Its thresholds were left out, and so were "
            "the edits that this model does not already agree with, except discarded phrases."
        )
        clusters = dict(_matching_clusters(data["clusters"], state.clustering))
        asked = {d.subject[1] for d in _decisions(in_force(entries)) if d.kind == "label"}
        if lost := len(asked - clusters.keys()):
            warnings.append(
                f"{lost} of the {len(asked)} properties that {name} labels reviews with have no "
                "counterpart here. Their labels are left out."
            )
        places = dict(_places_that_hold(entries, clusters, state.fitted))
        entries = [_with_clusters(entry, clusters, places) for entry in entries]
    return [entry for entry in entries if entry.decisions], warnings


def _matching_reviews(digests: Mapping[str, str], state: State) -> Iterator[tuple[str, str]]:
    """By their text: ids are often row numbers, which another file gives to other reviews."""
    by_text = (
        {digest(review.text): review.id for review in state.reviews.values()} if digests else {}
    )
    for review, wanted in digests.items():
        if review in state.reviews and digest(state.reviews[review].text) == wanted:
            yield review, review
        elif wanted in by_text:
            yield review, by_text[wanted]


def _matching_clusters(
    clusters: Mapping[str, Mapping[str, int]], clustering: Clustering
) -> Iterator[tuple[str, str]]:
    """Each cluster becomes the one that holds most of its mentions, if one does."""
    for cluster, counts in clusters.items():
        mentions: Counter[str] = Counter()
        for phrase, count in counts.items():
            if home := clustering.assignments.get(phrase):
                mentions[home] += count
        for home, count in mentions.most_common(1):
            if 2 * count > mentions.total():
                yield cluster, home


def _places_that_hold(
    entries: Sequence[Entry], clusters: Mapping[str, str], fitted: Clustering
) -> Iterator[tuple[Decision, Decision]]:
    """After a refit with pins these are all the checked phrases, which need no second check."""
    for subject, home in ballot_on("phrase", in_force(entries)).outcome().items():
        if subject[0] in fitted.homes:
            now = home and fitted.homes[subject[0]]
            if home is None or (now and now == clusters.get(home)):
                yield Decision("phrase", subject, home), Decision("phrase", subject, now)


def _with_reviews(entry: Entry, reviews: Mapping[str, str]) -> Entry:
    decisions = (
        Decision(kind, (reviews[subject[0]], subject[1]) if kind == "label" else subject, value)
        for kind, subject, value in entry.decisions
        if kind != "label" or subject[0] in reviews
    )
    return replace(entry, decisions=tuple(decisions))


def _with_clusters(
    entry: Entry, clusters: Mapping[str, str], places: Mapping[Decision, Decision]
) -> Entry:
    labels: dict[tuple[str, str], bool] = {}
    decisions = []
    for decision in entry.decisions:
        kind, subject, value = decision
        if kind == "label" and subject[1] in clusters:
            key = subject[0], clusters[subject[1]]
            labels[key] = value or labels.get(key, False)
        elif kind == "properties":
            kept = tuple(clusters[cluster] for cluster in value if cluster in clusters)
            decisions.append(Decision(kind, subject, kept))
        elif decision in places:
            decisions.append(places[decision])
        elif kind in ("instructions", "undo"):
            decisions.append(decision)
    decisions += [Decision("label", subject, applies) for subject, applies in labels.items()]
    return replace(entry, decisions=tuple(decisions))


def _check(state: State) -> None:
    """A file that was edited by hand must not leave a log that cannot be replayed."""
    polarities = state.fitted.phrases["polarity"].to_dict()
    kinds = state.fitted.clusters["polarity"].to_dict()
    for kind, subject, value in _decisions(state.log):
        if kind == "phrase":
            polarity = polarities[subject[0]]
            if value not in (None, state.fitted.homes[subject[0]]):
                _require(
                    value in state.first_names and kinds.setdefault(value, polarity) == polarity
                )
    for kind, subject, value in _decisions(state.log):
        if kind == "cluster":
            _require(kinds[subject[0]] == kinds[value or subject[0]])


def _decisions(entries: Iterable[Entry]) -> Iterator[Decision]:
    return (decision for entry in entries for decision in entry.decisions)


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("an edit names an unknown cluster, or mixes pros and cons")
