"""A run of one of the thesis's three methods, from the corpus to the fitted model."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from core._errors import Remedy
from core._progress import Progress
from core.reviews._data.arrays import Floats, Integers
from core.reviews._data.clauses import in_batches
from core.reviews._data.corpus import Review
from core.reviews._data.properties import Properties, by_mentions
from core.reviews._methods.base import Draw, Ending, Method, Quantity, Run, Task
from core.reviews._methods.diagnosis import Diagnosis
from core.reviews._methods.fitted import Fitted, Sampling
from core.reviews._methods.settings import Settings
from core.reviews._methods.thesis.mining import with_phrases
from core.reviews._methods.thesis.model import Phase, SamplerSettings, Variant
from core.reviews._methods.thesis.naming import Names
from core.reviews._methods.thesis.preparation import Preparation, prepare
from core.reviews._methods.thesis.sampler import Sampler
from core.reviews._methods.thesis.scorer import WordTopicScorer
from core.reviews._methods.thesis.stepping import phrase_draws, word_draws
from core.reviews._thresholds import best_thresholds

_LOWEST_COUPLING = 0.1  # the λ below which the topics no longer follow the clusters
_FEWEST_TEXT_SWEEPS = 20
_QUANTITIES = {
    "log_joint": Quantity("Fit (log joint)", apart="phrases"),  # which leaves out the text
    "coupling": Quantity("Words that follow the phrases (λ)", (0, 1)),
    "moved": Quantity("Phrases moved"),
    "occupied": Quantity("Occupied clusters"),
}


@dataclass(frozen=True)
class WordTopicMethod(Method):
    """Needs phrases, and mines them where the authors listed none."""

    variant: Variant

    def sampler_settings(self, settings: Settings) -> SamplerSettings:
        return SamplerSettings(
            variant=self.variant,
            seed=settings.seed,
            chains=settings.chains,
            phrase_sweeps=settings.phrase_sweeps,
            text_sweeps=settings.text_sweeps,
            joint_sweeps=settings.planned_sweeps,
            stop_at_convergence=settings.sweeps is None,
            averaged_sweeps=settings.estimate_sweeps,
            coupling=settings.coupling,
            document_topic_prior=settings.document_topic_prior,
            topic_word_prior=settings.topic_word_prior,
        )

    def start(self, task: Task, progress: Progress) -> "WordTopicRun":
        task = _with_phrases(task, progress)
        progress("Counting words and phrases", 0, None)
        prepared = prepare(task)
        sampler = Sampler(prepared.problem, self.sampler_settings(task.settings))
        return WordTopicRun(task, prepared, sampler, has_phrases=True)

    def resume(self, task: Task, state: Mapping[str, Any]) -> Run:
        prepared, settings = state["preparation"], self.sampler_settings(task.settings)
        sampler = Sampler.restore(prepared.problem, settings, state["chains"])
        return WordTopicRun(task, prepared, sampler, has_phrases=False)


DTM, PCA, GTM = WordTopicMethod("dtm"), WordTopicMethod("pca"), WordTopicMethod("gtm")


class WordTopicRun(Run):
    phases, quantities = get_args(Phase), _QUANTITIES

    def __init__(
        self, task: Task, prepared: Preparation, sampler: Sampler, has_phrases: bool
    ) -> None:
        self._has_phrases = has_phrases  # a resumed run mines them only once a model is wanted
        self._task, self._sampler = task, sampler
        self.prepared, self.warnings = prepared, prepared.warnings

    @property
    def sweep(self) -> int:
        return self._sampler.sweep

    def advance(self, sweeps: int | None, progress: Progress, stop: threading.Event) -> Ending:
        return self._sampler.run(sweeps, threads=self._task.threads, progress=progress, stop=stop)

    def traces(self, most: int | None) -> pd.DataFrame:
        return self._sampler.traces(most)

    def diagnosis(self) -> Diagnosis:
        return self._sampler.diagnosis()

    def draft(self, sweep: int | None, chain: int) -> pd.DataFrame:
        sweeps, clusterings = self._sampler.history(chain)
        kept = -1 if sweep is None else max(0, int(np.searchsorted(sweeps, sweep, "right")) - 1)
        return self.prepared.phrases.to_frame(self.prepared.sampled).assign(
            cluster=clusterings[kept] + 1
        )

    def draws(self, from_start: bool, seed: int) -> Mapping[str, Iterator[Draw]]:
        draws = {"phrase": phrase_draws(self._sampler, self.prepared, from_start, seed)}
        if self._sampler.text_sweeps and not from_start:
            draws["word"] = word_draws(self._sampler, self.prepared, self._task, seed)
        return draws

    def state(self) -> Mapping[str, Any]:
        return {"preparation": self.prepared, "chains": self._sampler.state()}

    def finish(self, progress: Progress) -> Fitted:
        if not self._has_phrases:
            self._task, self._has_phrases = _with_phrases(self._task, progress), True
        task = self._task
        learning, development = (part.reviews for part in task.split())
        progress("Naming the clusters", 0, None)
        sampler, prepared = self._with_topics(progress), self.prepared
        estimate, diagnosis = sampler.estimate(), self.diagnosis()
        topic_of, confidence = prepared.place(estimate.clustering, estimate.membership)
        properties = self._properties(topic_of, confidence)
        sampling = Sampling(
            sampler.problem.tokens,
            self._sampler.text_sweeps,
            task.settings.chains,
            self._sampler.ending or "stopped",
            diagnosis.verdict,
            diagnosis.message,
            estimate.coupling,
        )
        scorer = WordTopicScorer(
            estimate.topics, prepared.vocabulary, prepared.subjects, prepared.vectors, topic_of
        )
        progress("Tuning the thresholds", 0, None)
        thresholds = self._thresholds(scorer, properties, learning, development)
        return Fitted(
            method=task.method,
            settings=task.settings,
            sampling=sampling,
            phrases=prepared.phrases,
            properties=replace(properties, thresholds=thresholds),
            scorer=scorer,
            mined=prepared.mined,
            language=prepared.language,
            warnings=[
                *self.warnings,
                *self._final_warnings(len(properties.ids), estimate.coupling),
            ],
            development_ids=[review.id for review in development],
        )

    @property
    def _has_begun(self) -> bool:
        return bool(self.sweep) or self._sampler.ending == "stopped"

    def _with_topics(self, progress: Progress) -> Sampler:
        """The chains, or a copy that goes on to read the text if they were stopped too soon.

        With unlearned topics, every property would be found in nearly every review.
        """
        sampler, settings = self._sampler, self._sampler.settings
        missing = min(settings.text_sweeps, _FEWEST_TEXT_SWEEPS) - sampler.text_sweeps
        if missing <= 0 or not self._has_begun:
            return sampler
        settings = replace(settings, phrase_sweeps=min(settings.phrase_sweeps, sampler.sweep))
        copy = Sampler.restore(sampler.problem, settings, sampler.state())
        copy.run(missing, threads=self._task.threads, progress=progress)
        return copy

    def _properties(self, topic_of: Integers, confidence: Floats) -> Properties:
        prepared = self.prepared
        topics, cluster_of = by_mentions(topic_of, prepared.phrases.counts)
        typical = Names(prepared.phrases, prepared.vectors, cluster_of, prepared.subjects).labels()
        pinned = dict(enumerate(prepared.pinned_names))
        ids = [str(number) for number in range(1, len(topics) + 1)]
        labels = [pinned.get(topic, label) for topic, label in zip(topics, typical, strict=True)]
        return Properties(cluster_of, confidence.astype(np.float32), ids, labels, np.ones(len(ids)))

    def _thresholds(
        self,
        scorer: WordTopicScorer,
        properties: Properties,
        learning: Sequence[Review],
        development: Sequence[Review],
    ) -> Floats:
        """A review with no body would be scored on the very phrases that it is judged by."""
        phrases, everything = self.prepared.phrases, [*learning, *development]
        choices = ([r for r in part if r.full_text.strip()] for part in (development, learning))
        reviews, reader = (
            next(filter(None, choices), everything),
            scorer.reader(phrases, properties),
        )
        scores = np.vstack([reader.read(b).scores.astype(np.float32) for b in in_batches(reviews)])
        listed = phrases.listed_clusters(reviews, properties.cluster_of, len(properties.ids))
        return best_thresholds(scores, listed)

    def _final_warnings(self, clusters: int, coupling: float) -> Iterator[str]:
        settings = self._task.settings
        if settings.clusters is not None and clusters < settings.clusters:
            yield f"The phrases fill {clusters} of the {settings.clusters} clusters asked for."
        if not self._sampler.text_sweeps:
            state = "rough" if self._has_begun and settings.text_sweeps else "unlearned"
            yield f"Sampling ended before it reached the text, so the model is {state}. Run it on."
        elif settings.coupling is None and coupling < _LOWEST_COUPLING:
            yield (
                f"λ fell to {coupling:.3f}, so the topics have parted from the clusters and "
                "predictions are near chance. Use the default method, or hold λ "
                f"{Remedy('coupling', 0.9)}."
            )


def _with_phrases(task: Task, progress: Progress) -> Task:
    corpus, development = with_phrases(task.corpus, progress=progress), task.development
    if corpus.mined and development is not None:
        development = with_phrases(development)
    return replace(task, corpus=corpus, development=development)
