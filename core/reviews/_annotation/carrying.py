"""Entries that were made on another model, put in this one's terms, whatever the two methods.

Each of their clusters takes the id of its counterpart here. What the entries need and this model
lacks goes in one more entry, which lies under all edits: missing phrases, clusters with no
counterpart, and the places that edited phrases came from. So every edit holds, and can be undone.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from core.reviews._annotation.ballot import answers_in
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.labels import digest
from core.reviews._annotation.log import CARRY, Decision, Entry, new_id, time_after
from core.reviews._annotation.state import State
from core.reviews._data.corpus import Keyphrase
from core.reviews._model import Model

_MADE_BY_ANNOTATORS = re.compile(r"[nc][0-9a-f]{8}")  # such an id means the same in every model
_MOST_READ = 12  # of a cluster's phrases that the model lacks


class Carrying:
    """`new` are those of their entries that are not among ours."""

    def __init__(self, theirs: State, ours: State, new: Sequence[Entry], model: Model) -> None:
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
        return [replace(carry, decisions=(*decisions, *_without_twins(after))), *entries]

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
        """For the splits whose clusters are here only because of them."""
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
    for cluster, other in matches.items():  # one that we have merged away lives on in another
        heir = ours.resolve(other)
        if heir and cluster in theirs.titles and heir not in matches.values():
            matches[cluster] = heir
    return matches


def _without_twins(state: State) -> Iterator[Decision]:
    """A cluster that has another's name, and not by anybody's choice, takes a phrase of its own."""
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
