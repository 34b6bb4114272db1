"""A fitted model, a log over it, and what follows from the two, gold files included."""

import csv
import io
import json
from dataclasses import replace
from typing import Literal

import pandas as pd

from core._errors import InputError
from core._files import FilePath, Source, name_of, read_source, write_file
from core._progress import Progress
from core.reviews._annotation.agreement import disagreements, on_clusters, on_labels
from core.reviews._annotation.annotator import Annotator
from core.reviews._annotation.clustering import Clustering
from core.reviews._annotation.exchange import Imported, read_log, write_log
from core.reviews._annotation.log import Log, MemoryLog, own_properties
from core.reviews._annotation.queues import intruder_answers, intruder_results
from core.reviews._annotation.state import AnnotationState, ClusterEdits, complete_part
from core.reviews._data.answers import text_key
from core.reviews._data.corpus import Corpus, Keyphrase, Review
from core.reviews._data.phrases import Phrases
from core.reviews._data.properties import BriefChoices
from core.reviews._model import Model
from core.reviews._revision.labels import Labels, propose_labels
from core.reviews._revision.revision import QUESTIONS, Plan, plan_revision
from core.reviews._summary.checks import SamplingFrame
from core.reviews._tuning import ScoreCache, Tuning, tune_with_labels
from core.text.formatting import escape_formula
from core.text.language_model import LanguageModel


class Annotations:
    """Edits, review labels and thresholds, logged over `model` under each annotator's name.

    Everybody's edits apply. Where two people differ, the earlier edit holds until it is settled.
    """

    def __init__(self, model: Model, corpus: Corpus) -> None:
        self._fitted = model
        self._corpus = corpus
        self._log: Log = MemoryLog()
        self._latest = AnnotationState(
            Clustering.of(model), {review.id: review for review in corpus}, ()
        )
        # Each cache is read once and replaced whole, as pages share it between threads.
        self._edited: tuple[object, ScoreCache] = (ClusterEdits({}, {}, {}), ScoreCache(model))
        self._tuned: tuple[object, Model] = (None, model)
        self._answered: tuple[object, Model] = (None, model)
        self._sampled: tuple[Model, SamplingFrame] | None = None

    def annotator(
        self, name: str, *, blind: bool = False, model_labelled: bool = False
    ) -> Annotator:
        """Somebody to make edits as. A `blind` annotator does not see the others' edits.

        A language model's answers are `model_labelled`, and any person's outrank them.
        """
        return Annotator(self, name, blind=blind, model_labelled=model_labelled)

    @property
    def revision(self) -> int:
        """Grows with every entry, undos included."""
        return len(self._state().log)

    def review(self, review: str) -> Review:
        return self._state().reviews[review]

    def labels(self) -> pd.DataFrame:
        """Whole reviews by clusters: True, False, or missing if not asked or people differ."""
        return self._state().gold.copy()

    @property
    def instructions(self) -> str:
        """What those who label reviews are told."""
        return self._state().instructions

    @property
    def properties(self) -> list[str]:
        """The ids of the clusters that reviews are labelled with: at first, the commonest eight."""
        state = self._state()
        return state.properties_in(state.clustering)

    def model(self) -> Model:
        """The fitted model with the edits, the thresholds, the answers and the brief's choices."""
        model, choices = self._model_at(self._state()), self.brief_choices()
        if choices == model.brief_choices:
            return model
        return Model(replace(model._fitted, brief_choices=choices))

    def brief_choices(self) -> BriefChoices:
        """For `Summary.brief` and `Summary.export`. The last word on each counts."""
        return self._state().brief_choices(self._fitted.brief_choices)

    def tune(self, *, progress: Progress | None = None) -> Tuning:
        """As `reviews.tune` on the edited model, with the undisputed labels as gold."""
        state = self._state()
        scorer, model = self._scorer_at(state), self._model_at(state)
        return tune_with_labels(scorer, self._corpus, model.thresholds, state.gold, progress)

    def propose_labels(
        self, language_model: LanguageModel, *, progress: Progress | None = None
    ) -> Labels:
        """As `reviews.propose_labels` on the edited model. A name that somebody gave is kept."""
        state = self._state()
        named = {cluster for (cluster,) in state.names.votes}
        return propose_labels(self._model_at(state), language_model, keep=named, progress=progress)

    def plan_revision(
        self,
        language_model: LanguageModel,
        *,
        questions: int = QUESTIONS,
        progress: Progress | None = None,
    ) -> Plan:
        """As `reviews.plan_revision` on the edited model. What anybody has worked on is kept."""
        state = self._state()
        model, keep = self._model_at(state), state.touched
        return plan_revision(
            model, self._corpus, language_model, questions=questions, keep=keep, progress=progress
        )

    def pins(self) -> dict[str, str | None]:
        """For `fit(pinned=)`: each checked phrase's cluster by name, or None if discarded.

        The commonest phrases of each cluster that was touched are pinned too, so that it lasts.
        """
        return dict(self._state().pins)

    def gold_clusters(self) -> dict[Keyphrase, str]:
        """The property of each placed phrase. Phrases that nobody checked stay as fitted."""
        clustering = self._state().clustering
        placed = clustering.phrases.dropna(subset="cluster")[["text", "polarity", "cluster"]]
        return {
            Keyphrase(text, polarity or None): clustering.property_names[cluster]
            for text, polarity, cluster in placed.itertuples(index=False)
        }

    def gold_corpus(self) -> Corpus:
        """The corpus with the undisputed labels as `gold`. With no labels, the corpus as it is."""
        state = self._state()
        labels = complete_part(state.gold).rename(columns=state.clustering.property_names)
        if labels.empty:
            return self._corpus
        gold = {review: tuple(labels.columns[row]) for review, row in labels.iterrows()}
        labelled = (replace(review, gold=gold.get(review.id)) for review in self._corpus)
        return replace(self._corpus, reviews=tuple(labelled))

    def label_agreement(self, *, progress: Progress | None = None) -> pd.DataFrame:
        """Cohen's kappa between annotators and with the model, overall and by property."""
        state = self._state()
        asked = [*state.labels.people.votes, *state.labels.models.votes]
        labelled = [state.reviews[review] for review in dict.fromkeys(r for r, _ in asked)]
        # A model that had the answers would repeat them, and so agree with every one.
        read = self._tuned_at(state).without_answers().stream(labelled, progress=progress)
        found = {each.review.id: each for each in read}
        return on_labels(
            state, {(r, c): c in found[r].properties for r, c in asked if c in found[r].scores}
        )

    def cluster_agreement(self) -> pd.DataFrame:
        """Rand and adjusted Rand between annotators and with the fitted model.

        `scope` is "checked" for the phrases that both checked, and "all" for every placed one.
        """
        return on_clusters(self._state())

    def disagreements(self) -> pd.DataFrame:
        """A row for each side of each open question. `Annotator.settle` takes its id."""
        rows = [
            (side.id, question, side.answer, ", ".join(side.annotators), number, side.review)
            for number, (question, sides) in enumerate(disagreements(self._state()), 1)
            for side in sides
        ]
        columns = ["id", "question", "answer", "annotators", "number", "review"]
        return pd.DataFrame(rows, columns=columns)

    def intruder_answers(self) -> pd.DataFrame:
        """A row for each: annotator, cluster, intruder, and whether it was found."""
        return intruder_answers(self._state())

    def intruder_results(self) -> pd.DataFrame:
        """For each cluster that was tested, how often its intruder was found. The worst first."""
        return intruder_results(self._state())

    def history(self) -> pd.DataFrame:
        """Every entry, newest first: id, time, annotator, summary, and whether it was undone."""
        return self._state().history.copy()

    def export_gold(
        self, what: Literal["clusters", "reviews"], *, out: FilePath | None = None
    ) -> bytes:
        """The clustering as TSV for `read_clusters`, or the corpus as JSON Lines for `read`."""
        if what == "clusters":
            content = clusters_as_tsv(self._state())
        elif what == "reviews":
            content = corpus_as_json_lines(self.gold_corpus())
        else:
            raise InputError(f"There is no gold called {what!r}. Choose clusters or reviews.")
        if out is not None:
            write_file(out, content)
        return content

    def to_bytes(self) -> bytes:
        return write_log(self._state(), self._fitted.method)

    def save(self, path: FilePath) -> None:
        write_file(path, self.to_bytes())

    def add_file(self, source: Source, *, name: str | None = None) -> Imported:
        """Add the entries of a saved file. Those that are here already are left as they are.

        The file may be from another model of any method. Its edits hold here as they did there.
        """
        name = name_of(source, name)
        content = read_source(source, name)
        entries, imported = read_log(content, name, self._state(), self._fitted)
        self._log.add(entries)
        return imported

    def _scorer_at(self, state: AnnotationState) -> ScoreCache:
        """Cached scores of the model with the edited clusters, but not the saved thresholds."""
        changes, scorer = self._edited
        if changes != state.changes:
            added, moves, names = state.changes
            model = self._fitted._with_phrases(Phrases.from_ids(added)) if added else self._fitted
            scorer = ScoreCache(model.with_clustering(moves, names) if moves or names else model)
            self._edited = state.changes, scorer
        return scorer

    def _model_at(self, state: AnnotationState) -> Model:
        tuned, rechecked = self._tuned_at(state), state.labels.rechecked
        if not (state.answers or rechecked):
            return tuned
        key, answered = self._answered
        if key != (tuned, state.answers, rechecked):
            logged = {(answer.finding, text_key(answer.text)) for answer in state.answers}
            in_file = (
                answer
                for answer in tuned.answers
                if answer.finding not in rechecked
                and (answer.finding, text_key(answer.text)) not in logged
            )
            answered = tuned._answered([*in_file, *state.answers])
            self._answered = (tuned, state.answers, rechecked), answered
        return answered

    def _frame(self, progress: Progress | None) -> SamplingFrame:
        """What questions are drawn from. No answer changes it, so the corpus is read once."""
        model, sampled = self._tuned_at(self._state()), self._sampled
        if sampled is None or sampled[0] is not model:
            sampled = self._sampled = model, model._frame(self._corpus, progress)
        return sampled[1]

    def _tuned_at(self, state: AnnotationState) -> Model:
        edited = self._scorer_at(state).model
        own = own_properties(edited.own_properties, state.entries)
        if not state.thresholds and own == edited.own_properties:
            return edited
        key, tuned = self._tuned
        if key != (state.changes, state.thresholds, own):
            tuned = edited.with_thresholds(state.thresholds).with_own_properties(own)
            self._tuned = (state.changes, state.thresholds, own), tuned
        return tuned

    def _state(self) -> AnnotationState:
        entries, state = self._log.entries(), self._latest
        if len(entries) != len(state.log):  # a log only grows
            state = self._latest = replace(state, log=entries)
        return state

    def __repr__(self) -> str:
        return f"<Annotations of {self._corpus.name!r}: {len(self._state().entries):,} entries>"

    def _repr_html_(self) -> str:
        return str(self.history().drop(columns="id").to_html(index=False, max_rows=20))


def clusters_as_tsv(state: AnnotationState) -> bytes:
    """Every placed phrase. `checked` tells an annotator's decision from the model's."""
    placed, judged = state.clustering.phrases.dropna(subset="cluster"), state.judged()
    with io.StringIO() as text:
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow(["polarity", "phrase", "property", "checked"])
        for row in placed.itertuples():
            name = state.clustering.property_names[row.cluster]
            checked = "yes" if row.Index in judged else "no"
            writer.writerow(map(escape_formula, [row.polarity, row.text, name, checked]))
        return text.getvalue().encode()


def corpus_as_json_lines(corpus: Corpus) -> bytes:
    """The whole corpus, in which the labelled reviews have `gold`."""
    lines = []
    for review in corpus:
        record: dict[str, object] = {
            **review.fields,
            "id": review.id,
            "product": review.product,
            "rating": review.rating,
            "date": review.date and review.date.isoformat(),
            **({"title": review.title} if review.title else {}),
            "text": review.text,
            "gold": review.gold,
        }
        for column, polarity in ("pros", "+"), ("cons", "-"), ("keyphrases", None):
            record[column] = [k.text for k in review.keyphrases if k.polarity == polarity] or None
        lines.append(json.dumps({key: value for key, value in record.items() if value is not None}))
    return "".join(f"{line}\n" for line in lines).encode()
