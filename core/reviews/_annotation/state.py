"""What a log amounts to at one moment. Each part is worked out when it is first asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from core.reviews._annotation import labels
from core.reviews._annotation.ballot import Answers, Ballot, answers_in, ballot_on, latest
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.log import Entry, in_force
from core.reviews._data.corpus import Review

CLUSTER_KINDS = ("phrase", "cluster", "name")


@dataclass(frozen=True, eq=False)
class State:
    fitted: Clustering
    reviews: Mapping[str, Review]
    log: Sequence[Entry]

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return in_force(self.log)

    @cached_property
    def undone(self) -> tuple[Entry, ...]:
        kept = {entry.id for entry in self.entries}
        return tuple(e for e in self.log if e.id not in kept and e.action != "undo")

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
        return ballot_on("cluster", self.edits)

    @cached_property
    def names(self) -> Ballot:
        return ballot_on("name", self.edits)

    @cached_property
    def clustering(self) -> Clustering:
        """The clustering that applies everywhere."""
        return self.seen_by(None)

    @cached_property
    def changes(self) -> tuple[dict[str, str | None], dict[str, str]]:
        """How `clustering` differs from the fitted one, as `Model.with_clustering` takes it."""
        if not self.edits:
            return {}, {}
        now, fitted = self.clustering, self.fitted
        cluster_of = {
            p: home for p, home in now.assignments.items() if home != fitted.cluster_of[p]
        }
        names = {c: now.names[c] for c in now.titles if now.names[c] != fitted.names.get(c)}
        return cluster_of, names

    def seen_by(self, viewer: str | None) -> Clustering:
        outcomes = [ballot.outcome(viewer) for ballot in self._ballots]
        if viewer is not None and outcomes == [ballot.outcome() for ballot in self._ballots]:
            return self.clustering
        return self._edited(*outcomes)

    def made_by(self, annotator: str) -> Clustering:
        """The fitted model's clustering with one annotator's edits alone."""
        return self._edited(*(ballot.own(annotator) for ballot in self._ballots))

    @property
    def _ballots(self) -> tuple[Ballot, Ballot, Ballot]:
        return self.moves, self.verdicts, self.names

    def _edited(self, moves: Answers, verdicts: Answers, names: Answers) -> Clustering:
        chosen = {cluster: name for (cluster,), name in names.items()}
        return self.fitted.edited(moves, verdicts, self.first_names | chosen)

    @cached_property
    def first_names(self) -> dict[str, str]:
        """Every cluster there ever was: phrases may have joined one whose split was undone."""
        names = dict(self.fitted.names)
        for entry in self.log:
            if entry.action == "split":
                for (cluster,), name in answers_in(entry, "name").items():
                    names.setdefault(cluster, name)
        return names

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
        # A cluster that has a chosen name or labels must be found again in the new fit.
        for cluster in {subject[-1] for subject in (*self.names.votes, *self.labels.votes)}:
            pinned.update(clustering.core(cluster))
        cluster_of = {phrase: clustering.assignments[phrase] for phrase in sorted(pinned)}
        return {
            phrase: home and clustering.distinct_names[home] for phrase, home in cluster_of.items()
        }

    @cached_property
    def labels(self) -> Ballot:
        return labels.ballot_on_labels(self.entries, self.clustering)

    def labels_in(self, view: Clustering) -> Ballot:
        return (
            self.labels if view is self.clustering else labels.ballot_on_labels(self.entries, view)
        )

    @cached_property
    def gold(self) -> pd.DataFrame:
        return labels.undisputed(self.labels)

    @cached_property
    def chosen_properties(self) -> Sequence[str]:
        chosen: Sequence[str] = latest("properties", self.entries).get((), ())
        return chosen

    def properties_in(self, view: Clustering) -> list[str]:
        """The clusters that reviews are labelled with. At first, the most mentioned."""
        resolved = dict.fromkeys(map(view.resolve, self.chosen_properties))
        chosen = [cluster for cluster in resolved if cluster and cluster in view.titles]
        return chosen or list(view.titles)[: labels.USUAL_PROPERTY_COUNT]

    @cached_property
    def instructions(self) -> str:
        return str(latest("instructions", self.entries).get((), labels.USUAL_INSTRUCTIONS))

    @cached_property
    def thresholds(self) -> Mapping[str, float]:
        return {
            cluster: value
            for (cluster,), value in latest("threshold", self.entries).items()
            if value is not None and cluster in self.clustering.titles
        }
