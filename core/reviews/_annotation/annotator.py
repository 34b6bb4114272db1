"""The verbs of annotation. Each checks what it is given, and adds one entry to the log."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Protocol

import pandas as pd

from core._errors import InputError
from core._progress import Progress
from core.reviews._annotation import revisions
from core.reviews._annotation.agreement import disagreements, is_contested
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.log import (
    CHECK,
    MODEL_CHECK,
    REVISE,
    Decision,
    Entry,
    Log,
    defining,
    new_id,
    own_properties,
    removing,
    time_after,
)
from core.reviews._annotation.queues import (
    IntruderQuestion,
    intruders_answered,
    intruders_to_find,
    phrases_to_check,
    reviews_to_label,
)
from core.reviews._annotation.state import CLUSTER_KINDS, AnnotationState, digest
from core.reviews._data.answers import Question
from core.reviews._data.properties import BriefChoices, OwnProperty
from core.reviews._model import Model
from core.reviews._revision.labels import Labels
from core.reviews._revision.revision import Revision
from core.reviews._summary.checks import SamplingFrame


class Annotated(Protocol):
    """What an annotator writes to."""

    _fitted: Model
    _log: Log

    def _state(self) -> AnnotationState: ...

    def _frame(self, progress: Progress | None) -> SamplingFrame: ...

    def _model_at(self, state: AnnotationState) -> Model: ...


class Annotator:
    """What one person sees and does. Phrases and clusters go by their ids in the model's tables.

    A blind annotator works on the fitted model and their own edits, and sees nobody else's.
    """

    def __init__(
        self, annotations: Annotated, name: str, *, blind: bool, model_labelled: bool = False
    ) -> None:
        self._annotations = annotations
        self._state = annotations._state
        self._blind, self._model_labelled = blind, model_labelled
        typed = _tidy(name, "An annotator")
        known = {entry.annotator.casefold(): entry.annotator for entry in self._state().log}
        self.name = known.get(typed.casefold(), typed)

    def __repr__(self) -> str:
        return f"<Annotator {self.name!r}>"

    def clusters(self) -> pd.DataFrame:
        """By id, as this annotator sees them. No two have the same `title`."""
        view = self._view()
        return view.clusters.assign(label=pd.Series(view.names), title=pd.Series(view.titles))

    def phrases(self) -> pd.DataFrame:
        """By id, as this annotator sees them: whether they are `checked`, and `checked_by_me`."""
        moves, table = self._state().moves, self._view().phrases
        own = table.index.isin([phrase for (phrase,) in moves.own(self.name)])
        anybodys = table.index.isin([phrase for (phrase,) in moves.votes])
        return table.assign(checked=own if self._blind else anybodys, checked_by_me=own)

    def nearest_clusters(self, phrase: str) -> list[str]:
        """The others that a phrase could move to, the most like it first."""
        view, model = self._view(), self._annotations._model_at(self._state())
        return view.nearest(_known_phrases(view, phrase)[0], model)

    def cluster_named(self, name: str, polarity: str | None) -> str | None:
        """The id of the cluster with this name or title, in any case, if there is one."""
        return self._view().named(name, polarity or "")

    @property
    def properties(self) -> list[str]:
        """The ids of the clusters that this annotator labels reviews with."""
        return self._state().properties_in(self._view())

    def labels(self) -> dict[tuple[str, ...], bool]:
        """This annotator's labels of whole reviews, by review and cluster, the oldest first."""
        labels = self._state().labels_in(self._view())
        return {s: yes for s, yes in labels.people.own(self.name).items() if s in labels.whole}

    def checks(self) -> pd.DataFrame:
        """As `Model.checks`. A blind annotator sees only what their own answers give."""
        return self._seen_model().checks()

    def findings_to_check(self, *, progress: Progress | None = None) -> list[str]:
        """Their ids, the commonest first, by the model's own count."""
        return self._annotations._frame(progress).ranked()

    def questions(
        self,
        count: int = 200,
        *,
        findings: Iterable[str] | None = None,
        progress: Progress | None = None,
    ) -> list[Question]:
        """As `Model.questions`. A blind annotator is asked what the others were."""
        frame = self._annotations._frame(progress)
        return self._seen_model()._questions(frame, count, findings, self._model_labelled, 0)

    def history(self) -> pd.DataFrame:
        """As `Annotations.history()`, with what this annotator `can` do: undo, redo or dispute."""
        verbs = {"undo": self._undoable(), "redo": self._redoable(), "dispute": self._disputable()}
        can = {entry.id: verb for verb, entries in verbs.items() for entry in entries}
        table = self._state().history
        table = table[table["annotator"] == self.name] if self._blind else table
        return table.assign(can=[can.get(entry, "") for entry in table["id"]])

    def is_contested(self, entry: str) -> bool:
        """Whether a colleague's answer stands against one in this entry. Never if blind."""
        state = self._state()
        found = (other for other in state.entries if other.id == entry and not self._blind)
        return any(is_contested(state, other) for other in found)

    def phrases_to_check(self) -> pd.DataFrame:
        """What is left, as in `Model.phrases()`: the most doubtful first, unplaced last."""
        return phrases_to_check(self._state(), self._view(), self.name, self._blind)

    def reviews_to_label(self) -> list[str]:
        """The ids of the reviews that are left to label, in the order that helps most."""
        held_out = set(self._annotations._fitted._development_ids)
        return reviews_to_label(self._state(), self._view(), held_out, self.name, self._blind)

    def intruder_questions(self) -> list[IntruderQuestion]:
        """The questions of the blind test that are left. Each has `choices`, one an intruder."""
        return intruders_to_find(self._state(), self.name)

    def move(self, phrases: str | Iterable[str], *, to: str) -> None:
        """Put phrases, placed or not, in another cluster of their polarity."""
        view = self._view()
        chosen = _known_phrases(view, phrases)
        _check_polarity(view, view.phrases.loc[chosen, "polarity"], _known_cluster(view, to))
        summary = f"Moved {_count(view, chosen)} to “{view.title(to)}”"
        self._record("move", summary, _placing(chosen, to))

    def approve(self, phrases: str | Iterable[str]) -> None:
        """Say that phrases are right where they are."""
        view = self._view()
        chosen = _known_phrases(view, phrases)
        self._record("approve", f"Approved {_count(view, chosen)}", _keeping(view, chosen))

    def discard(self, phrases: str | Iterable[str]) -> None:
        """Say that phrases belong in no cluster."""
        view = self._view()
        chosen = _known_phrases(view, phrases)
        _check_some_stay(view, chosen)
        self._record("discard", f"Discarded {_count(view, chosen)}", _placing(chosen, None))

    def split(self, phrases: str | Iterable[str], *, name: str) -> str:
        """Make a new cluster of phrases, and give its id. If another has the name, they join it."""
        view = self._view()
        chosen, name = _known_phrases(view, phrases), _tidy(name, "A cluster")
        if view.phrases.loc[chosen, "polarity"].nunique() > 1:
            raise InputError("A cluster cannot mix pros and cons. Choose phrases of one kind.")
        taken = view.named(name, view.phrases.at[chosen[0], "polarity"])
        if taken and any(view.assignments[phrase] != taken for phrase in chosen):
            self.move(chosen, to=taken)
            return taken
        # Two people who make the same split, even on two machines, make one cluster.
        cluster = f"n{digest(ascii(sorted((p, view.assignments[p] or '') for p in chosen)))[:8]}"
        if cluster in view.titles or cluster in view.successors:
            cluster = f"n{new_id()[:8]}"
        decisions = [Decision("name", (cluster,), name), *_placing(chosen, cluster)]
        self._record("split", f"Split {_count(view, chosen)} off as “{name}”", decisions)
        return cluster

    def merge(self, cluster: str, *, into: str) -> None:
        """Make two clusters one, with the id and the name of `into`."""
        view = self._view()
        if _known_cluster(view, cluster) == _known_cluster(view, into):
            raise InputError("A cluster cannot be merged into itself. Choose another one.")
        _check_polarity(view, [view.clusters.at[cluster, "polarity"]], into)
        summary = f"Merged “{view.title(cluster)}” into “{view.title(into)}”"
        self._record("merge", summary, [Decision("cluster", (cluster,), into)])

    def rename(self, cluster: str, name: str) -> None:
        view, name = self._view(), _tidy(name, "A cluster")
        summary = f"Renamed “{view.title(_known_cluster(view, cluster))}” to “{name}”"
        self._record("rename", summary, [Decision("name", (cluster,), name)])

    def accept(self, labels: Labels, clusters: Collection[str] | None = None) -> None:
        """Rename these clusters, or all that it has labels for, as a language model proposed."""
        view, names = self._view(), labels.names
        chosen = [cluster for cluster in names if clusters is None or cluster in clusters]
        changes = (f"“{view.title(_known_cluster(view, c))}” to “{names[c]}”" for c in chosen)
        summary = f"Renamed as the language model {labels.origin} proposed: {', '.join(changes)}"
        self._record("rename", summary, [Decision("name", (c,), names[c]) for c in chosen])

    def accept_revision(self, revision: Revision) -> None:
        """Take in a language model's edits and answers. One undo takes them all back."""
        if not self.has_accepted(revision):
            own = self._own_properties()
            self._annotations._log.add(revisions.accepting(revision, self.name, self._state(), own))

    def has_accepted(self, revision: Revision) -> bool:
        return revisions.is_accepted(revision, self._state())

    def approve_cluster(self, cluster: str) -> None:
        """Say that a cluster should stay, and approve every phrase in it."""
        view = self._view()
        members = view.members(_known_cluster(view, cluster)).index
        decisions = [Decision("cluster", (cluster,), cluster), *_keeping(view, members)]
        self._record("approve", f"Approved the cluster “{view.title(cluster)}”", decisions)

    def discard_cluster(self, cluster: str) -> None:
        """Say that a cluster is no property. Its phrases are left unplaced."""
        view = self._view()
        summary = f"Discarded the cluster “{view.title(_known_cluster(view, cluster))}”"
        _check_some_stay(view, view.members(cluster).index)
        self._record("discard", summary, [Decision("cluster", (cluster,), None)])

    def label(self, review: str, properties: Mapping[str, bool]) -> None:
        """Say, for some clusters, whether the review with this id expresses them."""
        state, view = self._state(), self._view()
        if review not in state.reviews:
            raise InputError(f"There is no review {review!r}. Give an id from the corpus.")
        decisions = [
            Decision("label", (review, _known_cluster(view, cluster)), bool(applies))
            for cluster, applies in properties.items()
        ]
        if not decisions:
            raise InputError("No property was answered. Give True or False for each cluster id.")
        if not state.chosen_properties:  # or the list would shift under the annotators' edits
            decisions.append(Decision("properties", (), tuple(self.properties)))
        ticked = [view.title(c) for c, applies in properties.items() if applies]
        summary = f"Labelled review {review}: {', '.join(ticked) or 'nothing'}"
        self._record("label", summary, decisions)

    def answer(self, question: Question, yes: bool) -> None:
        """Say whether the question's review says its finding."""
        self.answer_all({question: yes})

    def answer_all(self, answers: Mapping[Question, bool]) -> None:
        """Many answers in one entry, which is undone whole."""
        strata = [
            Decision("drawn", (q.review, q.id), q.answered(a).stratum) for q, a in answers.items()
        ]
        self._check({(q.review, q.id): yes for q, yes in answers.items()}, strata)

    def mark(self, review: str, finding: str, yes: bool) -> None:
        """Answer about a review of your choice. That teaches the matcher, but corrects no share."""
        self._check({(review, finding): yes}, [])

    def check_again(self, finding: str, *, name: str | None = None) -> None:
        """Set aside everybody's answers about a finding, as when a new `name` changes its sense."""
        summary = f"Started the check of “{self._finding_titles([finding])[finding]}” again"
        decisions = [Decision("recheck", (finding,), None)]
        if name is not None:
            name = _tidy(name, "A cluster")
            decisions.append(Decision("name", (_known_cluster(self._view(), finding),), name))
            summary += f", as “{name}”"
        self._record("recheck", summary, decisions)

    def set_thresholds(self, thresholds: Mapping[str, float | None]) -> None:
        """Save thresholds for everybody. None goes back to the model's own."""
        view = self._state().clustering
        decisions = []
        for cluster, value in thresholds.items():
            if value is not None and not 0 <= value <= 1:
                raise InputError(f"The threshold {value} is out of range. Give one from 0 to 1.")
            subject = (_known_cluster(view, cluster),)
            decisions.append(
                Decision("threshold", subject, None if value is None else float(value))
            )
        what = f"{len(thresholds)} thresholds"
        if len(thresholds) == 1:
            what = f"the threshold of “{view.title(*thresholds)}”"
        verb = "Reset" if set(thresholds.values()) == {None} else "Set"
        self._record("threshold", f"{verb} {what}", decisions)

    def instruct(
        self, *, instructions: str | None = None, properties: Iterable[str] | None = None
    ) -> None:
        """Set what everybody who labels reviews is told, and the clusters they are asked about."""
        state, changes = self._state(), {}
        if instructions not in (None, state.instructions):
            changes["the instructions"] = Decision("instructions", (), instructions)
        if properties is not None:
            chosen = [_known_cluster(self._view(), c) for c in dict.fromkeys(properties)]
            if not chosen:
                raise InputError("There is no property to label reviews with. Choose one at least.")
            if chosen != self.properties:
                changes["the properties to label"] = Decision("properties", (), tuple(chosen))
        self._record("instruct", f"Changed {' and '.join(changes)}", list(changes.values()))

    def pick_intruder(self, question: IntruderQuestion, choice: str) -> None:
        """Answer with one of `question.choices`. The first answer is final."""
        if choice not in question.choices:
            raise InputError(f"{choice!r} is not among the choices. Give one of them.")
        if question._cluster not in intruders_answered(self._state(), self.name):
            found = question.choices.index(choice) == question._place
            decision = Decision("intruder", (question._cluster, question._intruder), found)
            self._record("intruder", "Answered a find-the-intruder question", [decision])

    def settle(self, answer: str) -> None:
        """End a disagreement, with the answer that has this id in `disagreements()`."""
        for question, sides in disagreements(self._state()):
            for side in sides:
                if side.id == answer:
                    self._record("settle", f"Settled: {question} {side.answer}", [side.decision])
                    return
        raise InputError("That disagreement is no longer open. See the history for who ended it.")

    def define_property(self, own: OwnProperty, *, replacing: str | None = None) -> None:
        """Add a property of your own, or put it in the place of the one with that name."""
        decisions = defining(own, replacing, self._own_properties())
        self._record("define", f"{'Changed' if replacing else 'Defined'} “{own.name}”", decisions)

    def remove_property(self, name: str) -> None:
        """Take away a property that was defined."""
        self._record("define", f"Removed “{name}”", removing(name, self._own_properties()))

    def title_brief(self, title: str) -> None:
        """An empty title goes back to the usual one."""
        title = BriefChoices(" ".join(title.split())).title or ""
        summary = f"Titled the brief “{title}”" if title else "Reset the brief's title"
        self._record("brief", summary, [Decision("title", (), title)])

    def edit_brief(
        self,
        cluster: str,
        *,
        left_out: bool | None = None,
        wording: str | None = None,
        quote: str | None = None,
    ) -> None:
        """Leave a finding out of the report, reword it there, or give the text of its quote.

        An empty wording or quote goes back to the model's.
        """
        name = self._finding_titles([cluster])[cluster]
        wording = wording and " ".join(wording.split())
        BriefChoices(wordings={cluster: wording or ""}, quotes={cluster: quote or ""})  # checks
        given = {
            "left_out": (left_out, "left out" if left_out else "put back"),
            "wording": (wording, f"worded “{wording}”" if wording else "worded as before"),
            "quote": (quote, "quote chosen" if quote else "quote reset"),
        }
        chosen = {what: pair for what, pair in given.items() if pair[0] is not None}
        self._record(
            "brief",
            f"In the brief, “{name}”: {', '.join(said for _, said in chosen.values())}",
            [Decision("brief", (cluster, what), value) for what, (value, _) in chosen.items()],
        )

    def undo(self, entry: str | None = None) -> None:
        """Take back one of your own entries: the one with this id, or else your latest."""
        own = [found for found in self._undoable() if entry in (None, found.id)]
        if not own:
            raise InputError(f"{self.name} has no such entry to undo. See the history.")
        whole = revisions.with_parts(own[-1], self._state().entries)
        undone = [Decision("undo", (part.id,), None) for part in whole]
        self._record("undo", f"Undid: {own[-1].summary}", undone)

    def redo(self, entry: str) -> None:
        """Make again an entry of yours that you undid."""
        undone = next((found for found in self._redoable() if found.id == entry), None)
        if undone is None:
            raise InputError(f"{self.name} has no such entry to redo. See the history.")
        if undone.action == REVISE:
            whole = revisions.with_parts(undone, self._state().undone)
            self._annotations._log.add(revisions.renewed(whole, self._state()))
        else:
            self._record(undone.action, undone.summary, undone.decisions)

    def dispute(self, entry: str) -> None:
        """Take the other side of a colleague's edit, which makes it a disagreement to settle."""
        edit = next((found for found in self._disputable() if found.id == entry), None)
        if edit is None:
            raise InputError("That is no edit of a colleague's. See the history.")
        own = self._state().made_by(self.name)
        before = {"phrase": own.cluster_of, "cluster": own.successors, "name": own.names}
        decisions = [
            Decision(kind, subject, mine)
            for kind, subject, value in edit.decisions
            if kind in CLUSTER_KINDS and (mine := before[kind].get(subject[0], subject[0])) != value
        ]
        if not decisions:
            raise InputError("That edit changed nothing. Move or discard its phrases instead.")
        self._record("dispute", f"Disputed: {edit.summary}", decisions)

    def _check(self, answers: Mapping[tuple[str, str], bool], strata: Sequence[Decision]) -> None:
        titles = self._finding_titles(finding for _, finding in answers)
        if unknown := [review for review, _ in answers if review not in self._state().reviews]:
            raise InputError(f"There is no review {unknown[0]!r}. Give an id from the corpus.")
        summary = f"Answered {len(answers):,} questions"
        if len(answers) == 1:
            (((review, finding), yes),) = answers.items()
            summary = f"Review {review} {'says' if yes else 'does not say'} “{titles[finding]}”"
        said = [Decision("label", subject, bool(yes)) for subject, yes in answers.items()]
        action, how = (MODEL_CHECK, " (model-labelled)") if self._model_labelled else (CHECK, "")
        self._record(action, summary + how, [*said, *strata])

    def _finding_titles(self, findings: Iterable[str]) -> dict[str, str]:
        view, own = self._state().clustering, {o.id: o.name for o in self._own_properties()}
        return {each: own.get(each) or view.title(_known_cluster(view, each)) for each in findings}

    def _seen_model(self) -> Model:
        state = self._state()
        model = self._annotations._model_at(state)
        if not self._blind:
            return model
        return model._answered(state.labels.answers(state.reviews, self.name))

    def _undoable(self) -> list[Entry]:
        # An answer in the blind test is final.
        entries = self._state().entries
        return [e for e in entries if e.annotator == self.name and e.action != "intruder"]

    def _redoable(self) -> list[Entry]:
        return [entry for entry in self._state().undone if entry.annotator == self.name]

    def _disputable(self) -> list[Entry]:
        return [entry for entry in self._state().edits if entry.annotator != self.name]

    def _view(self) -> Clustering:
        state = self._state()
        return state.made_by(self.name) if self._blind else state.seen_by(self.name)

    def _own_properties(self) -> tuple[OwnProperty, ...]:
        return own_properties(self._annotations._fitted.own_properties, self._state().entries)

    def _record(self, action: str, summary: str, decisions: Sequence[Decision]) -> None:
        state = self._state()
        time = time_after(state.log)
        entry = Entry(new_id(), self.name, time, action, summary, tuple(decisions), self._blind)
        if decisions and not any(_repeats(entry, last) for last in state.entries[-1:]):
            self._annotations._log.add([entry])


def _repeats(entry: Entry, last: Entry) -> bool:
    """A double click must not need two undos."""
    return all(
        getattr(entry, part) == getattr(last, part) for part in ("annotator", "action", "decisions")
    )


def _placing(phrases: Iterable[str], cluster: str | None) -> list[Decision]:
    return [Decision("phrase", (phrase,), cluster) for phrase in phrases]


def _keeping(view: Clustering, phrases: Iterable[str]) -> list[Decision]:
    # The cluster from before any merge, so that undoing the merge takes the phrase along.
    return [
        Decision("phrase", (phrase,), view.assignments[phrase] and view.cluster_of[phrase])
        for phrase in phrases
    ]


def _tidy(name: str, what: str) -> str:
    if not name.strip():
        raise InputError(f"{what} needs a name. Type one.")
    return " ".join(name.split())


def _count(view: Clustering, phrases: Sequence[str]) -> str:
    if len(phrases) == 1:
        return f"“{view.phrases.at[phrases[0], 'text']}”"
    return f"{len(phrases):,} phrases"


def _known_phrases(view: Clustering, phrases: str | Iterable[str]) -> list[str]:
    chosen = [phrases] if isinstance(phrases, str) else list(dict.fromkeys(phrases))
    if not chosen:
        raise InputError("No phrase was chosen. Choose one at least.")
    for phrase in chosen:
        if phrase not in view.cluster_of:
            raise InputError(f"There is no phrase {phrase!r}. Give an id from model.phrases().")
    return chosen


def _known_cluster(view: Clustering, cluster: str) -> str:
    if cluster in view.titles:
        return cluster
    if cluster in view.names:
        raise InputError(
            f"The cluster “{view.names[cluster]}” has been merged, discarded or emptied. "
            "Choose another one."
        )
    raise InputError(f"There is no cluster {cluster!r}. Give an id from model.clusters().")


def _check_some_stay(view: Clustering, discarded: Iterable[str]) -> None:
    if view.phrases["cluster"].drop(list(discarded)).isna().all():
        raise InputError("That would leave no cluster, and a model needs one. Keep some phrases.")


def _check_polarity(view: Clustering, polarities: Iterable[str], cluster: str) -> None:
    if set(polarities) != {view.clusters.at[cluster, "polarity"]}:
        raise InputError(
            f"“{view.title(cluster)}” would then mix pros and cons. Choose a cluster of one kind "
            "with the phrases."
        )
