"""What a log amounts to at one moment: the answers about reviews, and the edited clusters.

Each part is worked out when it is first asked for.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import pandas as pd

from core.reviews._annotation.clustering import Clustering, follow_merges
from core.reviews._annotation.log import (
    CARRY,
    CHECK,
    MODEL_CHECK,
    Choices,
    Decision,
    Entry,
    Subject,
    Votes,
    answers_in,
    in_force,
    latest,
    votes_on,
)
from core.reviews._data.answers import ANYWHERE, Answer
from core.reviews._data.clauses import text_of
from core.reviews._data.corpus import Review
from core.reviews._data.properties import OWN_PREFIX, BriefChoices

USUAL_PROPERTY_COUNT = 8  # as in Appendix B

USUAL_INSTRUCTIONS = """\
Tick every property that the review expresses. There may be several, or none.

1. Take the reviewer's side. "Others may like it, but I did not" is a complaint.
2. Tick only what is stated or strongly implied. A neutral description is no opinion.
3. A review can praise and fault the same thing: tick both.
4. Judge value by what the reviewer says of it, not by the price itself.
5. An opinion that is not in the list needs no tick.
"""

CLUSTER_KINDS = ("phrase", "cluster", "name")


class Labelling:
    """Whether reviews say findings, by (review, finding) under today's ids.

    `people` and `models` are apart, as a model's answer is never disputed, only outranked.
    """

    def __init__(self, entries: Sequence[Entry], clustering: Clustering) -> None:
        self.strata: dict[Subject, int] = {}
        """Of the questions that were drawn at random."""
        self.whole: set[Subject] = set()
        """Those that were answered with all of a review's properties, and so are gold."""
        self.rechecked: set[str] = set()
        """The findings whose check was started again."""
        self._clustering, self._merged, self._renamed = clustering, set[str](), dict[str, str]()
        # Newest first, as a later merge, new name or new check changes the earlier answers.
        said = [(entry, self._read(entry)) for entry in reversed(entries)][::-1]
        self.people = Votes(pair for pair in said if pair[0].action != MODEL_CHECK)
        self.models = Votes(pair for pair in said if pair[0].action == MODEL_CHECK)

    def answers(self, reviews: Mapping[str, Review], by: str | None = None) -> tuple[Answer, ...]:
        """Everybody's since each question was last settled, or all of one annotator's."""
        found = []
        for cast in (self.people, self.models):
            votes = {s: {by: yes} for s, yes in cast.own(by).items()} if by else cast.votes
            for (review, finding), said in votes.items():
                if (text := text_of(reviews[review])).strip():
                    how = cast is self.models, self.strata.get((review, finding))
                    found += [Answer(finding, text, yes, name, *how) for name, yes in said.items()]
        return tuple(found)

    def gold(self) -> pd.DataFrame:
        """Reviews by properties: True, False, or missing where none was asked or people differ."""
        rows: dict[str, dict[str, bool]] = {}
        for (review, cluster), votes in self.people.votes.items():
            if (review, cluster) in self.whole and len(said := set(votes.values())) == 1:
                rows.setdefault(review, {})[cluster] = said.pop()
        return pd.DataFrame(list(rows.values()), index=list(rows), dtype="boolean")

    def _read(self, entry: Entry) -> Choices:
        said: dict[Subject, bool] = {}
        drawn = answers_in(entry, "drawn")
        for (review, asked), yes in answers_in(entry, "label").items():
            if (finding := self._today(asked)) is None or finding in self.rechecked:
                continue
            subject = review, finding
            if entry.action == "label":
                self.whole.add(subject)
                self.strata[subject] = ANYWHERE
            elif entry.action != "settle" and finding in self._merged:
                if not yes:  # a no to a cluster that was since merged says nothing of the union
                    continue
            elif (review, asked) in drawn:
                self.strata[subject] = drawn[review, asked]
            said[subject] = yes or said.get(subject, False)
        self._follow(entry)
        return said

    def _follow(self, entry: Entry) -> None:
        for kind, subject, value in entry.decisions:
            if kind == "recheck" and (finding := self._today(subject[0])):
                self.rechecked.add(finding)
            elif kind == "cluster" and value not in (None, subject[0]):
                successor = self._clustering.resolve(value)
                if successor and successor == self._clustering.resolve(subject[0]):
                    self._merged.add(successor)
        if len(defined := list(answers_in(entry, "own"))) == 2 and entry.action == "define":
            (old,), (new,) = defined
            self._renamed[old] = self._renamed.get(new, new)

    def _today(self, finding: str) -> str | None:
        if finding.startswith(OWN_PREFIX):
            return self._renamed.get(finding, finding)
        cluster = self._clustering.resolve(finding)
        return cluster if cluster in self._clustering.titles else None


def complete_part(gold: pd.DataFrame) -> pd.DataFrame:
    """The largest block with no gap, among the sets of properties that reviews were asked about."""
    known = gold.notna()
    blocks = (
        gold.loc[known.loc[:, asked].all(axis="columns"), asked]
        for asked in known.drop_duplicates().to_numpy()
    )
    return max(blocks, key=lambda block: block.size, default=gold).astype(bool)


@lru_cache(maxsize=2**16)
def digest(text: str) -> str:
    """Recognises a review in another corpus, and shuffles reviews alike for everybody."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def votes_on_clusters(entries: Sequence[Entry]) -> Votes:
    """To place a phrase in a cluster, or to name it, is a vote to keep it.

    It counts against a colleague's merge if the later of the two worked blind, and against a
    colleague's discarding unless it was given in the knowledge of that.
    """
    stated = votes_on("cluster", entries)
    removals = defaultdict(list)
    for entry in entries:
        for (cluster,), target in answers_in(entry, "cluster").items():
            if target != cluster and entry.action != "settle":
                removals[cluster].append((entry, target))
    if not removals:
        return stated
    own_merges = {name: follow_merges(stated.own(name)) for name in stated.annotators}

    def objects(entry: Entry, decision: Decision, cluster: str) -> bool:
        own = own_merges.get(entry.annotator, {})
        if (cluster,) in stated.own(entry.annotator):
            return False
        for removal, target in removals.get(cluster, ()):
            later = max(entry, removal, key=lambda either: either.time)
            if target is None:
                if later.blind or (later is removal and later.blind is not None):
                    return True
            elif later.blind and decision.kind in ("phrase", "name") and own.get(target) != cluster:
                return True
        return False

    last_words = {
        (entry.annotator, decision.kind, decision.subject): (entry, decision)
        for entry in entries
        for decision in entry.decisions
        if decision.kind in ("phrase", "name", "label", "cluster")
        and entry.action not in ("settle", CHECK, MODEL_CHECK)  # checks object to no removal
    }
    implied: dict[str, dict[Subject, str]] = defaultdict(dict)
    for entry, decision in last_words.values():
        for cluster in decision.clusters:
            if objects(entry, decision, cluster):
                implied[entry.id][cluster,] = cluster
    return Votes((e, {**implied.get(e.id, {}), **answers_in(e, "cluster")}) for e in entries)


class ClusterEdits(NamedTuple):
    """How the clustering in force differs from the model's."""

    added: Mapping[str, tuple[str, int]]  # each new phrase's spelling and count
    moves: Mapping[str, str | None]
    names: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class AnnotationState:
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
    def moves(self) -> Votes:
        return votes_on("phrase", self.edits)

    @cached_property
    def verdicts(self) -> Votes:
        """For a cluster: itself if approved, another if merged into it, None if discarded."""
        return votes_on_clusters(self.entries)

    @cached_property
    def names(self) -> Votes:
        return votes_on("name", self.edits)

    @cached_property
    def clustering(self) -> Clustering:
        """The clustering that applies everywhere."""
        return self.seen_by(None)

    @cached_property
    def changes(self) -> ClusterEdits:
        if not (self.edits or self._carries):
            return ClusterEdits({}, {}, {})
        now, model = self.clustering, self.model
        return ClusterEdits(
            self._added,
            {p: to for p, to in now.assignments.items() if to != model.cluster_of.get(p)},
            {c: now.names[c] for c in now.titles if now.names[c] != model.names.get(c)},
        )

    def seen_by(self, viewer: str | None) -> Clustering:
        outcomes = [cast.outcome(viewer) for cast in self._cluster_votes]
        if viewer is not None and outcomes == [cast.outcome() for cast in self._cluster_votes]:
            return self.clustering
        return self.fitted.edited(*outcomes)

    def made_by(self, annotator: str) -> Clustering:
        """The fitted model's clustering with one annotator's edits alone."""
        return self.fitted.edited(*(cast.own(annotator) for cast in self._cluster_votes))

    @property
    def _cluster_votes(self) -> tuple[Votes, Votes, Votes]:
        return self.moves, self.verdicts, self.names

    def judged(self, annotator: str | None = None) -> set[str]:
        """The phrases that somebody placed, one by one or by merging or discarding clusters."""
        if annotator is None:
            clustering = self.clustering
            moves, verdicts = self.moves.outcome(), self.verdicts.outcome()
        else:
            clustering = self.made_by(annotator)
            moves, verdicts = self.moves.own(annotator), self.verdicts.own(annotator)
        changed = {c for (cluster,), to in verdicts.items() if to != cluster for c in (cluster, to)}
        changed.discard(None)
        return {
            phrase
            for phrase, cluster in clustering.cluster_of.items()
            if cluster in changed or (phrase,) in moves
        }

    @property
    def touched(self) -> set[str]:
        """The clusters that any entry bears on."""
        decisions = (d for entry in self.entries for d in entry.decisions if d.kind != "intruder")
        return {cluster for decision in decisions for cluster in decision.clusters}

    @cached_property
    def pins(self) -> Mapping[str, str | None]:
        clustering = self.clustering
        pinned = self.judged()
        # A cluster that anybody has touched must be found again, and apart from the others.
        moved_from = {self.fitted.cluster_of[phrase] or "" for (phrase,) in self.moves.votes}
        for cluster in self.touched | moved_from:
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

    def brief_choices(self, in_file: BriefChoices) -> BriefChoices:
        """Those of the model's file, under the log's."""
        chosen: dict[str, dict[str, Any]] = {
            "left_out": dict.fromkeys(in_file.left_out, True),
            "wording": dict(in_file.wordings),
            "quote": dict(in_file.quotes),
        }
        for (cluster, what), value in latest("brief", self.entries).items():
            chosen.setdefault(what, {})[cluster] = value
        left_out, wordings, quotes = (
            {cluster: value for cluster, value in chosen[what].items() if value}
            for what in ("left_out", "wording", "quote")
        )
        title = latest("title", self.entries).get((), in_file.title) or None
        return BriefChoices(title, tuple(left_out), wordings, quotes)
