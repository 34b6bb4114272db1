"""The annotations file: the whole log as JSON, with enough beside it to fit another model."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from core._errors import InputError
from core.reviews._annotation import matching
from core.reviews._annotation.labels import digest
from core.reviews._annotation.log import Decision, Entry
from core.reviews._annotation.state import CLUSTER_KINDS, State

KIND = "Gistbench annotations"
FORMAT_VERSION = 2


class Imported(NamedTuple):
    added: int
    known: int
    warnings: tuple[str, ...]


def write(state: State) -> bytes:
    labelled = (d.subject[0] for entry in state.log for d in entry.decisions if d.kind == "label")
    head = {
        "kind": KIND,
        "format_version": FORMAT_VERSION,
        "model": state.fitted.fingerprint,
        "clusters": state.clustering.signatures,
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
    reviews = dict(matching.match_reviews(data["reviews"], state))
    if missing := len(data["reviews"]) - len(reviews):
        warnings.append(
            f"{name} labels {missing:,} reviews that this corpus lacks. They are left out."
        )
    entries = [matching.with_reviews(entry, reviews) for entry in entries]
    if data["model"] != state.fitted.fingerprint:
        ours = state.clustering
        clusters = matching.match_clusters(data["clusters"], entries, ours)
        named = {
            value if kind == "phrase" else subject[-1]
            for kind, subject, value in _decisions(entries)
            if kind in (*CLUSTER_KINDS, "label")
        }
        lost = len(named - {None, *clusters})
        warnings.append(
            f"{name} was made on another model, so its clusters were matched to this one's by "
            "their phrases. Its thresholds and intruder answers are left out."
        )
        if lost:
            warnings.append(
                f"Clusters of {name} with no counterpart here: {lost}. The edits and labels that "
                "name them are left out."
            )
        entries = [matching.with_clusters(entry, clusters, ours) for entry in entries]
    return [entry for entry in entries if entry.decisions], warnings


def _check(state: State) -> None:
    """A file that was edited by hand must not leave a log that cannot be replayed."""
    polarities = state.fitted.phrases["polarity"].to_dict()
    kinds = state.fitted.clusters["polarity"].to_dict()
    for kind, subject, value in _decisions(state.log):
        if kind == "phrase":
            polarity = polarities[subject[0]]
            if value not in (None, state.fitted.cluster_of[subject[0]]):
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
