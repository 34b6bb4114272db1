"""The annotations file: the whole log as JSON, and its import into this or another model.

From another model, each cluster takes the id of its counterpart here. What the entries need and
this model lacks goes in one `CARRY` entry, which lies under all edits: missing phrases, clusters
with no counterpart, and where edited phrases came from. So every edit holds, and can be undone.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from core._errors import InputError, check_version
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.log import (
    CARRY,
    REVISE,
    Decision,
    Entry,
    answers_in,
    new_id,
    time_after,
)
from core.reviews._annotation.state import AnnotationState, digest
from core.reviews._data.corpus import Keyphrase, Review
from core.reviews._data.phrases import phrase_of
from core.reviews._data.properties import LONGEST_QUOTE, LONGEST_WORDING
from core.reviews._model import Model

KIND = "Gistbench annotations"
FORMAT_VERSION = 3  # which only has more kinds of decision than 2

_MADE_BY_ANNOTATORS = re.compile(r"[nc][0-9a-f]{8}")  # such an id means the same in every model
_MOST_READ = 12  # of a cluster's phrases that the model lacks


class Imported(NamedTuple):
    added: int
    known: int
    warnings: tuple[str, ...]


def write_log(state: AnnotationState, method: str) -> bytes:
    labelled = (d.subject[0] for d in _decisions(state.log) if d.kind == "label")
    signatures, fitted = state.clustering.signatures, state.fitted
    wanted = state.judged().union(*signatures.values(), _phrases_in(state.log))
    table = fitted.fitted_phrases[fitted.fitted_phrases.index.isin(wanted)]
    head = {
        "kind": KIND,
        "format_version": FORMAT_VERSION,
        "model": state.model.fingerprint,
        "model_names": _names_digest(state.model),
        "method": method,
        "clusters": signatures,
        "names": fitted.names,
        "origins": fitted.origins,
        "phrases": {
            phrase: [text, count, fitted.cluster_of[phrase]]
            for phrase, text, count in table[["text", "count"]].itertuples()
        },
        "reviews": {review: _digest_of(state.reviews[review]) for review in labelled},
    }
    # One entry a line, so that the file reads and compares well.
    entries = ",\n".join(json.dumps(entry.to_json()) for entry in state.log)
    return f'{json.dumps(head)[:-1]}, "entries": [\n{entries}\n]}}\n'.encode()


def read_log(
    content: bytes, name: str, state: AnnotationState, model: Model
) -> tuple[list[Entry], Imported]:
    """The entries that are new to `state`, in its terms. A damaged file gives none."""
    try:
        data = json.loads(content)
        if data["kind"] != KIND:
            raise ValueError("another kind of file")
        check_version(name, version := data["format_version"], FORMAT_VERSION)
        entries = list({e.id: e for e in map(Entry.from_json, data["entries"])}.values())
        data = _to_version_2(data, entries) if version == 1 else data
        known = {entry.id for entry in state.log}
        new = [entry for entry in entries if entry.id not in known]
        repeated = _count(entries) - _count(new)
        new, warnings = _on_our_reviews(new, data["reviews"], name, state)
        is_same_model = data["model"] == state.model.fingerprint
        if not (is_same_model and data["model_names"] in (None, _names_digest(state.model))):
            theirs = AnnotationState(
                _their_clustering(data), {}, [e for e in entries if e.action != CARRY]
            )
            new = _on_our_model(new, theirs, data, name, state, model, warnings)
        _check(replace(state, log=[*state.log, *new]))
    except InputError:
        raise
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} is damaged, or is not a file of Gistbench annotations. Export it again."
        ) from error
    return new, Imported(_count(new), repeated, tuple(warnings))


def _to_version_2(data: Any, entries: Sequence[Entry]) -> Any:
    """Version 1 had only each cluster's commonest phrases, by id, as they stood after the edits."""
    names = {c: "an earlier cluster" for d in _decisions(entries) for c in d.clusters}
    phrases: dict[str, Any] = {p: [phrase_of(p).text, 1, None] for p in _phrases_in(entries)}
    for cluster, counts in data["clusters"].items():
        phrases |= {p: [phrase_of(p).text, count, cluster] for p, count in counts.items()}
        names[cluster] = phrase_of(max(counts, key=counts.get)).text
    return data | {
        "model_names": None,
        "method": None,
        "names": names,
        "origins": {},
        "phrases": phrases,
    }


def _their_clustering(data: Any) -> Clustering:
    phrases = data["phrases"]
    known = {phrase: (text, count) for phrase, (text, count, _) in phrases.items()}
    bare = Clustering(pd.DataFrame(), {}, data["names"], origins=data["origins"]).with_phrases(
        known
    )
    return replace(bare, cluster_of={phrase: phrases[phrase][2] for phrase in bare.cluster_of})


def _on_our_reviews(
    entries: Sequence[Entry], digests: Mapping[str, str], name: str, state: AnnotationState
) -> tuple[list[Entry], list[str]]:
    """By their text: ids are often row numbers, which another file gives to other reviews."""
    by_text = {_digest_of(review): review.id for review in state.reviews.values() if digests}
    ours = {
        review: review
        if review in state.reviews and _digest_of(state.reviews[review]) == wanted
        else by_text.get(wanted)
        for review, wanted in digests.items()
    }

    def translated(entry: Entry) -> Iterator[Decision]:
        for decision in entry.decisions:
            if decision.kind not in ("label", "drawn"):
                yield decision
            elif review := ours.get(decision.subject[0]):
                yield decision._replace(subject=(review, decision.subject[1]))

    warnings = []
    if missing := sum(review is None for review in ours.values()):
        warnings.append(
            f"{name} labels {missing:,} reviews that this corpus lacks. They are left out."
        )
    kept = (replace(entry, decisions=tuple(translated(entry))) for entry in entries)
    return [entry for entry in kept if entry.decisions or entry.action == REVISE], warnings


def _on_our_model(
    new: list[Entry],
    theirs: AnnotationState,
    data: Any,
    name: str,
    state: AnnotationState,
    model: Model,
    warnings: list[str],
) -> list[Entry]:
    warnings.append(
        f"{name} was made on another model, so its clusters were matched to this one's."
    )
    new = [entry for entry in new if entry.action != CARRY]
    if any(entry.action == "threshold" for entry in new):
        if data["method"] == model.method:
            warnings.append("The saved thresholds were chosen on the other model. Check them.")
        else:
            new = [entry for entry in new if entry.action != "threshold"]
            warnings.append(
                f"The thresholds stay in {name}, as its model may score on another scale."
            )
    if not new:
        return []
    carrying = Carrying(theirs, state, new, model)
    splits = {c for e in theirs.log if e.action == "split" for d in e.decisions for c in d.clusters}
    titles = {c: title for c, title in theirs.clustering.titles.items() if c not in splits}
    if restored := [title for cluster, title in titles.items() if cluster in carrying.restored]:
        warnings.append(
            "Annotated clusters that this model lacks were made again from their phrases: "
            f"{', '.join(restored)}."
        )
    return [e for e in carrying.entries(undoable=data["format_version"] > 1) if e.decisions]


def _check(state: AnnotationState) -> None:
    """A file that was edited by hand must not leave a log that cannot be replayed."""
    for kind, subject, value in _decisions(state.log):
        if kind == "brief" and subject[1] != "left_out":
            _require(len(value) <= (LONGEST_QUOTE if subject[1] == "quote" else LONGEST_WORDING))
    polarities = state.fitted.phrases["polarity"].to_dict()
    kinds = {**state.model.clusters["polarity"], **state.fitted.clusters["polarity"]}
    for decision in _decisions(state.log):
        if decision.kind in ("phrase", "cluster", "origin"):
            _require(all(cluster in state.fitted.names for cluster in decision.clusters))
        if decision.kind == "phrase":
            polarity = polarities[decision.subject[0]]
            _require(all(kinds.setdefault(c, polarity) == polarity for c in decision.clusters))
    for decision in _decisions(state.log):
        if decision.kind in ("cluster", "origin"):
            _require(len({kinds[c] for c in decision.clusters if c in kinds}) <= 1)


def _names_digest(model: Clustering) -> str:
    return digest(json.dumps(model.names, sort_keys=True))


def _count(entries: Iterable[Entry]) -> int:
    return sum(entry.action != CARRY for entry in entries)


def _phrases_in(entries: Iterable[Entry]) -> list[str]:
    return [d.subject[0] for d in _decisions(entries) if d.kind == "phrase"]


def _decisions(entries: Iterable[Entry]) -> Iterator[Decision]:
    return (decision for entry in entries for decision in entry.decisions)


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("an edit names an unknown cluster, or mixes pros and cons")


def _digest_of(review: Review) -> str:
    """Of the text alone, as a colleague's file may lack titles. With no text, of the title."""
    return digest(review.text or review.title)


class Carrying:
    """`new` are those of their entries that are not among ours."""

    def __init__(
        self, theirs: AnnotationState, ours: AnnotationState, new: Sequence[Entry], model: Model
    ) -> None:
        self._theirs, self._ours, self._new = theirs, ours, new
        self._overlaps = _overlaps(theirs.clustering, ours.clustering, model)
        self._matches = _match(theirs.clustering, ours.clustering, self._overlaps)
        self._ids = {c: self._matches.get(c) or self._own_id(c) for c in theirs.fitted.names}
        in_force = {entry.id for entry in theirs.entries}
        self._decisions = [d for entry in new if entry.id in in_force for d in entry.decisions]
        needed = {c for d in self._decisions if d.kind != "intruder" for c in d.clusters}
        self.restored = needed - self._matches.keys()
        """Their clusters that have no counterpart, and are made again from their phrases."""

    def entries(self, *, undoable: bool) -> list[Entry]:
        """`undoable` says that their state knows where edited phrases came from."""
        entries = [
            replace(entry, decisions=tuple(d.with_clusters(self._ids) for d in entry.decisions))
            for entry in self._new
        ]
        placed = self._placed_whole() | (self._places_before() if undoable else {})
        decisions = [Decision("phrase", (phrase,), to) for phrase, to in placed.items()]
        decisions += self._origins()
        everything = [*decisions, *(d for entry in entries for d in entry.decisions)]
        decisions += [*self._names({c for d in everything for c in d.clusters})]
        decisions += [*self._added([d.subject[0] for d in everything if d.kind == "phrase"])]
        time = time_after([*self._ours.log, *entries])
        summary = "Fitted the clusters to entries from another model"
        carry = Entry(new_id(), "Gistbench", time, CARRY, summary, tuple(decisions))
        after = replace(self._ours, log=[*self._ours.log, carry, *entries])
        return [replace(carry, decisions=(*decisions, *_unique_names(after))), *entries]

    def _own_id(self, cluster: str) -> str:
        if _MADE_BY_ANNOTATORS.fullmatch(cluster):
            return cluster
        return f"c{digest(ascii((cluster, self._theirs.fitted.fingerprint)))[:8]}"

    def _nearest(self, cluster: str | None) -> str | None:
        """Where to put a phrase that was in one of their clusters."""
        if cluster is None or cluster in self._matches or cluster in self.restored:
            return cluster and self._ids[cluster]
        overlaps = self._overlaps.get(cluster)
        return max(overlaps, key=overlaps.__getitem__) if overlaps else self._ids[cluster]

    def _placed_whole(self) -> dict[str, str | None]:
        """The phrases of the restored clusters, and of those that were merged or discarded."""
        verdicts = (d for d in self._decisions if d.kind == "cluster" and d.subject != (d.value,))
        whole = self.restored.union(*(verdict.clusters for verdict in verdicts))
        moved = self._theirs.moves.votes
        return {
            phrase: self._ids[cluster]
            for phrase, cluster in self._theirs.clustering.cluster_of.items()
            if cluster in whole and (phrase,) not in moved
        }

    def _places_before(self) -> dict[str, str | None]:
        before = self._theirs.fitted.edited({}, {}, self._theirs.names.outcome()).cluster_of
        edited = [decision.subject[0] for decision in self._decisions if decision.kind == "phrase"]
        return {phrase: self._nearest(before[phrase]) for phrase in edited}

    def _origins(self) -> Iterator[Decision]:
        """For each cluster that only their split brought here, our cluster that it came from."""
        unedited = self._theirs.fitted.edited({}, {}, {}).cluster_of
        for entry in self._new:
            if entry.action == "split":
                for (phrase,), cluster in list(answers_in(entry, "phrase").items())[:1]:
                    if cluster in self.restored or self._was_pinned(cluster):
                        origin = self._nearest(unedited[phrase])
                        yield Decision("origin", (self._ids[cluster],), origin)

    def _was_pinned(self, cluster: str) -> bool:
        name = self._theirs.clustering.distinct_names.get(cluster)
        return name is not None and self._ours.model.names.get(self._ids[cluster]) == name

    def _names(self, used: set[str]) -> Iterator[Decision]:
        """The names before any edit, where the model has none or took an annotator's."""
        for cluster, name in self._theirs.fitted.names.items():
            ours = self._ids[cluster]
            is_missing = ours in used and ours not in self._ours.fitted.names
            if is_missing or (self._was_pinned(cluster) and self._ours.model.names[ours] != name):
                yield Decision("name", (ours,), name)

    def _added(self, phrases: Sequence[str]) -> Iterator[Decision]:
        table = self._theirs.fitted.fitted_phrases
        for phrase in dict.fromkeys(phrases):
            if phrase not in self._ours.fitted.cluster_of:
                known = table.at[phrase, "text"], int(table.at[phrase, "count"])
                yield Decision("added", (phrase,), known)


def _overlaps(theirs: Clustering, ours: Clustering, model: Model) -> dict[str, Counter[str]]:
    """For each of their clusters, its mentions in each of ours, all before merges.

    A phrase that this model lacks counts for the cluster that the model finds in its words.
    """
    table = theirs.fitted_phrases.assign(cluster=list(theirs.cluster_of.values())).dropna()
    lacking = table[~table.index.isin(ours.cluster_of)].groupby("cluster").head(_MOST_READ)
    phrases = [Keyphrase(row.text, row.polarity or None) for row in lacking.itertuples()]
    here = {
        **ours.cluster_of,
        **dict(zip(lacking.index, model._clusters_for(phrases), strict=True)),
    }
    overlaps: dict[str, Counter[str]] = defaultdict(Counter)
    for phrase, cluster, count in table[["cluster", "count"]].itertuples():
        if found := here.get(phrase):
            overlaps[cluster][found] += count
    return dict(overlaps)


def _match(
    theirs: Clustering, ours: Clustering, overlaps: Mapping[str, Counter[str]]
) -> dict[str, str]:
    """One to one: the cluster of the same name, or else the one with most of its mentions.

    Where several want one cluster, it goes to the group that gives it most, and within a group of
    merged clusters to the one that took the others in.
    """
    matches = {c: c for c in theirs.names if _MADE_BY_ANNOTATORS.fullmatch(c) and c in ours.names}
    by_group: Counter[tuple[str, str]] = Counter()
    claims = []
    for cluster, overlap in overlaps.items():
        name = theirs.distinct_names.get(cluster)
        for other, mentions in overlap.items():
            by_group[theirs.resolve(cluster) or cluster, other] += mentions
            is_namesake = name is not None and ours.distinct_names.get(other) == name
            if is_namesake or 2 * mentions > overlap.total():
                claims.append((is_namesake, cluster, other))

    def strength(claim: tuple[bool, str, str]) -> tuple[bool, int, bool, int]:
        is_namesake, cluster, other = claim
        group = theirs.resolve(cluster) or cluster
        return is_namesake, by_group[group, other], group == cluster, overlaps[cluster][other]

    for _, cluster, other in sorted(claims, key=strength, reverse=True):
        if cluster not in matches and other not in matches.values():
            matches[cluster] = other
    for cluster, other in matches.items():  # where we have merged ours, take its successor
        successor = ours.resolve(other)
        if successor and cluster in theirs.titles and successor not in matches.values():
            matches[cluster] = successor
    return matches


def _unique_names(state: AnnotationState) -> Iterator[Decision]:
    """Rename a cluster after one of its phrases if its name is taken, and nobody chose it."""
    now, chosen = state.clustering, state.names.votes
    taken: set[tuple[str, str]] = set()
    labels = {name.casefold() for name in now.names.values()}
    for cluster in sorted(now.titles, key=lambda cluster: (cluster,) not in chosen):
        name, polarity = now.names[cluster], now.clusters.at[cluster, "polarity"]
        if (name.casefold(), polarity) in taken and (cluster,) not in chosen:
            free = (text for text in now.members(cluster)["text"] if text.casefold() not in labels)
            name = next(free, f"{name} ({cluster})")
            yield Decision("name", (cluster,), name)
        taken.add((name.casefold(), polarity))
