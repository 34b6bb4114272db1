"""What a log amounts to at one moment. Each part is worked out when it is first asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from core.reviews._annotation.ballot import Ballot, answers_in, ballot_on, latest
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.labels import USUAL_INSTRUCTIONS, USUAL_PROPERTY_COUNT, Labelling
from core.reviews._annotation.log import CARRY, Entry, in_force
from core.reviews._annotation.verdicts import ballot_on_clusters
from core.reviews._data.answers import Answer
from core.reviews._data.corpus import Review
from core.reviews._summary.brief import BriefChoices

CLUSTER_KINDS = ("phrase", "cluster", "name")


class Changes(NamedTuple):
    """How the clustering in force differs from the model's."""

    added: Mapping[str, tuple[str, int]]  # each new phrase's spelling and count
    moves: Mapping[str, str | None]
    names: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class State:
    model: Clustering
    reviews: Mapping[str, Review]
    log: Sequence[Entry]

    @cached_property
    def fitted(self) -> Clustering:
        """What the edits are replayed over: the model's clustering, fitted to carried entries."""
        fitted = self.model.with_phrases(self._added)
        moved, names, origins = (
            {subject: value for (subject,), value in latest(kind, self._carries).items()}
            for kind in ("phrase", "name", "origin")
        )
        # Every cluster there ever was: phrases may have joined one whose split was undone.
        for entry in self.log:
            if entry.action == "split":
                for (cluster,), name in answers_in(entry, "name").items():
                    names.setdefault(cluster, fitted.names.get(cluster, name))
        if not (moved or names):
            return fitted
        cluster_of = {phrase: moved.get(phrase, own) for phrase, own in fitted.cluster_of.items()}
        return replace(
            fitted, cluster_of=cluster_of, names={**fitted.names, **names}, origins=origins
        )

    @cached_property
    def _carries(self) -> list[Entry]:
        return sorted((e for e in self.log if e.action == CARRY), key=lambda e: (e.time, e.id))

    @property
    def _added(self) -> dict[str, tuple[str, int]]:
        added = latest("added", self._carries).items()
        return {phrase: value for (phrase,), value in added if phrase not in self.model.cluster_of}

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return in_force(self.log)

    @cached_property
    def undone(self) -> tuple[Entry, ...]:
        kept = {entry.id for entry in self.entries}
        return tuple(e for e in self.log if e.id not in kept and e.action not in ("undo", CARRY))

    @cached_property
    def history(self) -> pd.DataFrame:
        rows = [
            (entry.id, entry.time, entry.annotator, entry.summary, undone)
            for entries, undone in ((self.entries, False), (self.undone, True))
            for entry in entries
        ]
        rows.sort(key=lambda row: row[1], reverse=True)
        return pd.DataFrame(rows, columns=["id", "time", "annotator", "summary", "undone"])

    @cached_property
    def edits(self) -> tuple[Entry, ...]:
        """The entries that bear on the clusters."""
        return tuple(
            entry
            for entry in self.entries
            if any(decision.kind in CLUSTER_KINDS for decision in entry.decisions)
        )

    @cached_property
    def moves(self) -> Ballot:
        return ballot_on("phrase", self.edits)

    @cached_property
    def verdicts(self) -> Ballot:
        """For a cluster: itself if approved, another if merged into it, None if discarded."""
        return ballot_on_clusters(self.entries)

    @cached_property
    def names(self) -> Ballot:
        return ballot_on("name", self.edits)

    @cached_property
    def clustering(self) -> Clustering:
        """The clustering that applies everywhere."""
        return self.seen_by(None)

    @cached_property
    def changes(self) -> Changes:
        if not (self.edits or self._carries):
            return Changes({}, {}, {})
        now, model = self.clustering, self.model
        return Changes(
            self._added,
            {p: to for p, to in now.assignments.items() if to != model.cluster_of.get(p)},
            {c: now.names[c] for c in now.titles if now.names[c] != model.names.get(c)},
        )

    def seen_by(self, viewer: str | None) -> Clustering:
        outcomes = [ballot.outcome(viewer) for ballot in self._ballots]
        if viewer is not None and outcomes == [ballot.outcome() for ballot in self._ballots]:
            return self.clustering
        return self.fitted.edited(*outcomes)

    def made_by(self, annotator: str) -> Clustering:
        """The fitted model's clustering with one annotator's edits alone."""
        return self.fitted.edited(*(ballot.own(annotator) for ballot in self._ballots))

    @property
    def _ballots(self) -> tuple[Ballot, Ballot, Ballot]:
        return self.moves, self.verdicts, self.names

    def judged(self, annotator: str | None = None) -> set[str]:
        """The phrases that somebody placed, one by one or by merging or discarding clusters."""
        if annotator is None:
            clustering, moves, verdicts = (
                self.clustering,
                self.moves.outcome(),
                self.verdicts.outcome(),
            )
        else:
            clustering = self.made_by(annotator)
            moves, verdicts = self.moves.own(annotator), self.verdicts.own(annotator)
        changed = {cluster for (cluster,), verdict in verdicts.items() if verdict != cluster}
        changed |= {
            verdict for (cluster,), verdict in verdicts.items() if verdict not in (cluster, None)
        }
        return {
            phrase
            for phrase, home in clustering.cluster_of.items()
            if home in changed or (phrase,) in moves
        }

    @cached_property
    def pins(self) -> Mapping[str, str | None]:
        clustering = self.clustering
        pinned = self.judged()
        # A cluster that anybody has touched must be found again, and apart from the others.
        touched = {
            c
            for entry in self.entries
            for d in entry.decisions
            if d.kind != "intruder"
            for c in d.clusters
        }
        touched.update(self.fitted.cluster_of[phrase] or "" for (phrase,) in self.moves.votes)
        for cluster in touched:
            pinned.update(clustering.core(cluster))
        placed = {phrase: clustering.assignments[phrase] for phrase in sorted(pinned)}
        return {phrase: c and clustering.distinct_names[c] for phrase, c in placed.items()}

    @cached_property
    def labels(self) -> Labelling:
        return Labelling(self.entries, self.clustering)

    def labels_in(self, view: Clustering) -> Labelling:
        return self.labels if view is self.clustering else Labelling(self.entries, view)

    @cached_property
    def answers(self) -> tuple[Answer, ...]:
        return self.labels.answers(self.reviews)

    def title(self, finding: str) -> str:
        """Of a cluster, or of a property of the user's own."""
        return self._own_names.get(finding) or self.clustering.title(finding)

    @cached_property
    def _own_names(self) -> dict[str, str]:
        defined = (pair for entry in self.entries for pair in answers_in(entry, "own").items())
        return {own: fields["name"] for (own,), fields in defined if fields}

    @cached_property
    def gold(self) -> pd.DataFrame:
        return self.labels.gold()

    @cached_property
    def chosen_properties(self) -> Sequence[str]:
        chosen: Sequence[str] = latest("properties", self.entries).get((), ())
        return chosen

    def properties_in(self, view: Clustering) -> list[str]:
        """The clusters that reviews are labelled with. At first, the most mentioned."""
        resolved = dict.fromkeys(map(view.resolve, self.chosen_properties))
        chosen = [cluster for cluster in resolved if cluster and cluster in view.titles]
        usual = sorted(view.titles, key=lambda cluster: cluster in view.general)
        return chosen or usual[:USUAL_PROPERTY_COUNT]

    @cached_property
    def instructions(self) -> str:
        return str(latest("instructions", self.entries).get((), USUAL_INSTRUCTIONS))

    @cached_property
    def thresholds(self) -> Mapping[str, float]:
        return {
            cluster: value
            for (cluster,), value in latest("threshold", self.entries).items()
            if value is not None and cluster in self.clustering.titles
        }

    @cached_property
    def brief_choices(self) -> BriefChoices:
        chosen = latest("brief", self.entries)
        left_out, wordings, quotes = (
            {cluster: value for (cluster, what), value in chosen.items() if what == name and value}
            for name in ("left_out", "wording", "quote")
        )
        title = latest("title", self.entries).get(()) or None
        return BriefChoices(title, tuple(left_out), wordings, quotes)
