"""A fitted property model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from core._errors import InputError
from core._files import FilePath, Source, write_file
from core._progress import Progress, resolve_progress, silent
from core.reviews._data.answers import (
    Answer,
    Question,
    after_merges,
    answers_in_force,
    latest_answers,
    text_key,
)
from core.reviews._data.arrays import NOWHERE, Floats
from core.reviews._data.clauses import in_batches, text_of
from core.reviews._data.corpus import Corpus, Keyphrase, Review
from core.reviews._data.phrases import Phrases
from core.reviews._data.properties import BriefChoices, OwnProperty, own_table
from core.reviews._methods.clauses.matcher import BASES, NO_ENCODINGS, Matcher, find_matcher
from core.reviews._methods.clauses.quick import QuickMatcher
from core.reviews._methods.clauses.scorer import FindingReader, FindingScorer
from core.reviews._methods.fitted import Fitted, Reader, Sampling
from core.reviews._methods.settings import Settings
from core.reviews._prediction.adaptation import Adaptation, Locator
from core.reviews._prediction.own_clauses import (
    ALIKE,
    ClauseIndex,
    clause_table,
    with_own,
)
from core.reviews._prediction.predictor import (
    Batch,
    Prediction,
    Reviews,
    as_reviews,
    cluster_table,
    map_table,
    model_html,
    phrase_table,
    prediction_table,
    read_batches,
    similarity_table,
    word_table,
)
from core.reviews._saving import MODEL, opening
from core.reviews._summary.checks import SamplingFrame, check_table, require_findings
from core.reviews._summary.scoring import counted_properties
from core.reviews._summary.summary import Summary, summarize
from core.text.languages import ENGLISH, LANGUAGES

_TYPICAL_PHRASES = 30
_SAME_WITH_ANY_ANSWERS = ("_reader", "_locator", "_phrases", "_clusters")


class Model:
    """Clusters of keyphrases, each a property that can be found in any review's text.

    `fit` and `load` make one. It never changes: the `with_` methods give a new one. Wherever a
    method takes `reviews`, it takes a corpus, a stream of reviews, some texts or one text.
    """

    def __init__(self, _fitted: Fitted) -> None:
        self._fitted = _fitted

    @property
    def method(self) -> str:
        """The method by its own name, where the settings may say "default"."""
        return self._fitted.method

    @property
    def settings(self) -> Settings:
        return self._fitted.settings

    @property
    def sampling(self) -> Sampling:
        return self._fitted.sampling

    @property
    def embeddings(self) -> bool:
        """Whether the fit used the embedding model."""
        return self._fitted.encoder is not None

    @property
    def encoder(self) -> str | None:
        """The name of that model."""
        return self._fitted.encoder

    @property
    def reads_with_embeddings(self) -> bool:
        """Whether predicting needs it too."""
        by_meaning = bool(self.own_properties) and self._own_wants_encoder
        return self._fitted.scorer.uses_embeddings or by_meaning

    @property
    def own_properties(self) -> tuple[OwnProperty, ...]:
        """Predictions and summaries have them. With no phrases, they are not in `clusters`."""
        return tuple(self._fitted.own_properties.values())

    @property
    def answers(self) -> tuple[Answer, ...]:
        """What checkers have said, the oldest first."""
        return tuple(self._fitted.answers.values())

    @property
    def brief_choices(self) -> BriefChoices:
        """Those that annotators had made when it was saved, for `Summary.brief` and `export`."""
        return self._fitted.brief_choices

    @property
    def new_findings(self) -> tuple[str, ...]:
        """The ids of the clusters that the last `update` added."""
        return tuple(c for c in self._fitted.new_findings if c in self._fitted.properties.ids)

    @property
    def language(self) -> str | None:
        """The code of the reviews' language, such as "en", where the fit recorded one."""
        return self._fitted.language

    @property
    def mined(self) -> bool:
        """Whether the phrases were taken from the reviews' text."""
        return self._fitted.mined

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._fitted.warnings)

    @property
    def thresholds(self) -> dict[str, float]:
        """By cluster id. A review has a property where its score is at least the threshold."""
        return dict(zip(self._fitted.properties.ids, self._thresholds.tolist(), strict=True))

    def clusters(self) -> pd.DataFrame:
        """The properties, most mentioned first. Those of one theme have the same `aspect`.

        `kind` is "request" for a wish, and "general" for praise or blame of the whole, which is no
        property.
        """
        return self._clusters.copy()

    def correlations(self) -> pd.DataFrame | None:
        """Between the clusters, if the method estimates them. Merged and split ones have none."""
        table, ids = self._fitted.properties.correlations, list(self._fitted.properties.ids)
        return None if table is None else pd.DataFrame(table.astype(float), ids, ids)

    def phrases(self) -> pd.DataFrame:
        """Every training phrase, most used first. One that fits no cluster has none."""
        return self._phrases.copy()

    def find_phrases(self, corpus: Corpus, *, progress: Progress | None = None) -> Corpus:
        """`corpus` as the fit saw it: with phrases from the text, if it took them from there."""
        if not self.mined:
            return corpus
        found = self._fitted.scorer.find_phrases(
            corpus, self._fitted.phrases, resolve_progress(progress)
        )
        pairs = zip(corpus, found, strict=True)
        reviews = (replace(review, keyphrases=review.keyphrases or own) for review, own in pairs)
        return replace(corpus, reviews=tuple(reviews), mined=True)

    def similarity(self, phrase_ids: Iterable[str]) -> pd.DataFrame:
        """How alike each pair of these phrases is, from 0 to 1."""
        return similarity_table(self._fitted, phrase_ids)

    def phrase_map(self, *, most: int = 400) -> pd.DataFrame:
        """The most used placed phrases, with an `x` and a `y` that put similar ones together."""
        return map_table(self._fitted, self._phrases, most)

    def predict(self, reviews: Reviews, *, progress: Progress | None = None) -> pd.DataFrame:
        """A row for each property found in each review, with the clause that is its evidence."""
        found = self.stream(reviews, progress=progress)
        return prediction_table(found, pd.concat([self._clusters, own_table(self.own_properties)]))

    def stream(self, reviews: Reviews, *, progress: Progress | None = None) -> Iterator[Prediction]:
        """A prediction for each review in turn, in constant memory."""
        ids = [*self._fitted.properties.ids, *self._fitted.own_properties]
        for batch in self._adapted(reviews, progress):
            yield from batch.predictions(ids, self._all_thresholds)

    def scores(self, reviews: Reviews, *, progress: Progress | None = None) -> pd.DataFrame:
        """A score from 0 to 1 for each review (the rows) and cluster (the columns)."""
        ids: list[str] = []
        blocks: list[Floats] = [np.zeros((0, len(self._thresholds)))]
        for batch in (self._adapted if self.answers else self._batches)(reviews, progress):
            ids += [review.id for review in batch.reviews]
            blocks.append(batch.scores[:, : len(self._thresholds)])
        index, columns = pd.Index(ids, name="review"), list(self._fitted.properties.ids)
        return pd.DataFrame(np.vstack(blocks), index, columns)

    def explain(self, text: str) -> pd.DataFrame:
        """Each word of `text` with its place, the property that it speaks for, and how strongly."""
        return word_table(self._fitted, self._reader, text)

    def summarize(
        self,
        reviews: Reviews,
        *,
        lists: bool = True,
        name: str | None = None,
        progress: Progress | None = None,
    ) -> Summary:
        """The properties of each product, with their shares of its reviews and their evidence.

        With `lists`, a review also has the properties that its author listed. `name` heads
        the reports.
        """
        return summarize(self, reviews, lists, name, progress)

    def questions(
        self,
        reviews: Reviews,
        count: int = 200,
        *,
        findings: Iterable[str] | None = None,
        for_model: bool = False,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> list[Question]:
        """What a checker should be asked next, drawn at random with known chances.

        The commonest findings come first, unless `findings` gives some ids. What a person has
        answered is left out, and `for_model` leaves out what a language model has too.
        """
        return self._questions(self._frame(reviews, progress), count, findings, for_model, seed)

    def with_answers(self, answers: Iterable[Answer]) -> "Model":
        """This model with more answers, which adapt its matcher and correct its shares.

        An annotator's later answer replaces their earlier one. A person's outranks a model's, and
        where two people differ, neither counts.
        """
        given = list(answers)
        require_findings((a.finding for a in given), list(counted_properties(self)["cluster"]))
        return self._answered(latest_answers([*self.answers, *given]))

    def without_answers(self, findings: Iterable[str] | None = None) -> "Model":
        """This model without the answers about any finding, or about some that were reworded."""
        given = [findings] if isinstance(findings, str) else findings
        gone = {answer.finding for answer in self.answers} if given is None else set(given)
        return self._answered(answer for answer in self.answers if answer.finding not in gone)

    def checks(self) -> pd.DataFrame:
        """For each finding, its drawn `answers`, and how many of those are `model_labelled`.

        Of the reviews that the model counted by itself, `asked` were checked and `right` were
        right. It has `failed` if surely under 60% are. `check` says all that in words.
        """
        properties = counted_properties(self)
        table = check_table(properties, self._adaptation.findings)
        return (
            properties[["cluster", "label", "polarity"]]
            .rename(columns={"cluster": "id"})
            .join(table)
        )

    def with_thresholds(self, thresholds: Mapping[str, float]) -> "Model":
        """This model with other thresholds for some clusters."""
        properties = self._fitted.properties.with_thresholds(thresholds)
        return Model(replace(self._fitted, properties=properties))

    def with_clustering(
        self, moves: Mapping[str, str | None], labels: Mapping[str, str] | None = None
    ) -> "Model":
        """This model with some phrases moved and some clusters renamed. Predictions follow.

        `moves` gives phrase ids their cluster's id, or None for no cluster. An unknown id starts
        a cluster, and a cluster that is left empty goes.
        """
        properties = self._fitted.properties.with_moves(moves, self._fitted.phrases)
        edited = Model(replace(self._fitted, properties=properties.with_labels(labels or {})))
        if not self.answers:
            return edited
        moved = self._phrases.assign(now=edited._phrases["cluster"]).dropna(
            subset=["cluster", "now"]
        )
        gone = moved[~moved["cluster"].isin(properties.ids)].drop_duplicates("cluster")
        successors = dict(zip(gone["cluster"], gone["now"], strict=True))
        return edited._answered(after_merges(self.answers, successors))

    def find_clauses(self, own: OwnProperty, reviews: Reviews) -> pd.DataFrame:
        """The clauses that `own` matches, and then those that it just misses."""
        indexed = (
            (batch, ClauseIndex(list(map(text_of, batch)), self.language))
            for batch in in_batches(as_reviews(reviews))
        )
        return clause_table(own, indexed, self._own_encoder)

    def with_own_properties(self, properties: Iterable[OwnProperty]) -> "Model":
        """This model with these in place of its `own_properties`."""
        given = list(properties)
        if len(own := {each.id: each for each in given}) < len(given):
            raise InputError("Two properties have the same name. Rename one.")
        return Model(replace(self._fitted, own_properties=own))

    def without_embeddings(self) -> "Model":
        """This model, reading on words alone: for files too large to embed."""
        scorer = self._fitted.scorer.without_embeddings()
        return Model(replace(self._fitted, scorer=scorer, own_on_words_alone=True))

    def to_bytes(self) -> bytes:
        return MODEL.pack_record(self._fitted)

    def save(self, path: FilePath) -> None:
        write_file(path, self.to_bytes())

    def _with_phrases(self, added: Phrases) -> "Model":
        """They are in no cluster until they are moved."""
        fitted, none = self._fitted, np.zeros(len(added), dtype=np.int8)
        properties = replace(
            fitted.properties,
            cluster_of=np.r_[fitted.properties.cluster_of, none + NOWHERE],
            confidence=np.r_[fitted.properties.confidence, none],
        )
        phrases, scorer = fitted.phrases + added, fitted.scorer.with_phrases(added)
        return Model(replace(fitted, phrases=phrases, properties=properties, scorer=scorer))

    def _clusters_for(self, phrases: Sequence[Keyphrase]) -> list[str | None]:
        """For each phrase, the likeliest cluster of its polarity that is found in its words."""
        if not phrases:
            return []
        sides = self._clusters.set_index("id")["polarity"].fillna("").to_dict()
        listings = (Review(str(n), "", (phrase,)) for n, phrase in enumerate(phrases))
        return [
            next((c for c in found.properties if sides.get(c) == (phrase.polarity or "")), None)
            for phrase, found in zip(phrases, self.stream(listings, progress=silent), strict=True)
        ]

    def _batches(self, reviews: Reviews, progress: Progress | None = None) -> Iterator[Batch]:
        return read_batches(self._reader, reviews, resolve_progress(progress))

    def _unadapted(
        self, reviews: Reviews, progress: Progress | None
    ) -> Iterator[tuple[Batch, ClauseIndex]]:
        """With a column for each of the user's own properties too."""
        for batch in self._batches(reviews, progress):
            index = ClauseIndex(batch.texts, self.language)
            own = self.own_properties
            yield (with_own(batch, index, own, self._own_encoder) if own else batch), index

    def _adapted(self, reviews: Reviews, progress: Progress | None) -> Iterator[Batch]:
        if not (self.answers or self.own_properties):
            return self._batches(reviews, progress)
        return (self._adaptation.apply(*each).batch for each in self._unadapted(reviews, progress))

    def _answered(self, answers: Iterable[Answer]) -> "Model":
        model = Model(replace(self._fitted, answers={str(n): a for n, a in enumerate(answers)}))
        # A page makes a model for every answer, and these are the slow parts.
        same = [*_SAME_WITH_ANY_ANSWERS, *["_own_encoder"] * bool(self.own_properties)]
        vars(model).update({name: getattr(self, name) for name in same})
        return model

    def _questions(
        self,
        frame: SamplingFrame,
        count: int,
        findings: Iterable[str] | None,
        for_model: bool,
        seed: int,
    ) -> list[Question]:
        done = [answer for answer in self.answers if for_model or not answer.model_labelled]
        failed = set(self.checks().query("failed")["id"])
        return frame.questions(count, done, failed, findings, seed)

    def _frame(self, reviews: Reviews, progress: Progress | None) -> SamplingFrame:
        return SamplingFrame(self, counted_properties(self), list(as_reviews(reviews)), progress)

    @cached_property
    def _adaptation(self) -> Adaptation:
        """Answers about a finding that is gone are kept, in case it comes back."""
        known = set(counted_properties(self)["cluster"])
        answers = answers_in_force(answer for answer in self.answers if answer.finding in known)
        texts = {text_key(answer.text): answer.text for answer in answers}
        read = list(self._unadapted(list(texts.values()), silent)) if texts else []
        return Adaptation(self._locator, answers, read)

    @cached_property
    def _locator(self) -> Locator:
        properties, phrases = self._fitted.properties, self._fitted.phrases
        examples = {
            cluster: [label, *(phrases.texts[row] for row in rows[:_TYPICAL_PHRASES])]
            for n, (cluster, label) in enumerate(
                zip(properties.ids, properties.labels, strict=True)
            )
            for rows in [properties.members(n)]
        }
        examples |= {own.id: [own.name, *own.examples] for own in self.own_properties}
        return Locator(self._clause_matcher, examples, self._all_thresholds)

    def _clause_matcher(self) -> Matcher:
        if isinstance(self._reader, FindingReader):
            return self._reader._matcher
        said = [text for own in self.own_properties for text in (own.name, *own.examples)]
        language = LANGUAGES.get(self.language or "", ENGLISH)
        return QuickMatcher.untaught(language, [*self._fitted.phrases.texts, *said])

    @property
    def _all_thresholds(self) -> Floats:
        return np.append(self._thresholds, [ALIKE] * len(self.own_properties))

    @cached_property
    def _reader(self) -> Reader:
        return self._fitted.scorer.reader(self._fitted.phrases, self._fitted.properties)

    @property
    def _own_wants_encoder(self) -> bool:
        return self.embeddings and not self._fitted.own_on_words_alone

    @property
    def _lacks_encoder(self) -> bool:
        if self._fitted.scorer.uses_embeddings and not self._reader.has_encoder:
            return True
        return bool(self.own_properties) and self._own_wants_encoder and not self._own_encoder

    @cached_property
    def _own_encoder(self) -> Matcher | None:
        if not self._own_wants_encoder:
            return None
        is_multilingual = self.encoder == BASES["multilingual"].repository
        scorer = self._fitted.scorer  # the default's has the vectors of the clauses that it fitted
        known = scorer.encoding.known if isinstance(scorer, FindingScorer) else NO_ENCODINGS
        return find_matcher("multilingual" if is_multilingual else "english", known)[0]

    @property
    def _thresholds(self) -> Floats:
        return self._fitted.properties.thresholds

    @property
    def _development_ids(self) -> tuple[str, ...]:
        return tuple(self._fitted.development_ids)

    @cached_property
    def _phrases(self) -> pd.DataFrame:
        return phrase_table(self._fitted)

    @cached_property
    def _clusters(self) -> pd.DataFrame:
        return cluster_table(self._fitted.properties, self._reader, self._phrases)

    def __reduce__(self) -> tuple[type["Model"], tuple[Fitted]]:
        return Model, (self._fitted,)  # without its reader, which may hold an encoder

    def __repr__(self) -> str:
        return f"<Model of {len(self._thresholds)} properties, method {self.method!r}>"

    def _repr_html_(self) -> str:
        return model_html(self._fitted, self._clusters, self._phrases)


def load(source: Source, *, name: str | None = None) -> Model:
    """Read a saved model from a path or from bytes. `name` is what messages call it."""
    with opening(MODEL, Fitted, source, name) as fitted:
        return Model(fitted)
