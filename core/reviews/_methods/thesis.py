"""The thesis's three methods. Similarity is the mean of a lexical and a co-occurrence cosine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from core._errors import InputError
from core._progress import Progress
from core._remedies import Remedy
from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers, unit_rows
from core.reviews._data.clauses import text_of
from core.reviews._data.corpus import Review
from core.reviews._data.phrases import phrases_in_texts
from core.reviews._methods.base import Task
from core.reviews._methods.settings import Settings
from core.reviews._methods.word_topics.method import WordTopicMethod
from core.reviews._methods.word_topics.plan import MOST_SAMPLED, Counts, Plan, Space, pin_rows
from core.reviews._methods.word_topics.preparation import Preparation
from core.reviews._methods.word_topics.scorer import ClauseModel
from core.reviews._methods.word_topics.topical import TopicScorer
from core.reviews._sampler import SamplerSettings, Topics
from core.reviews._sampler.settings import Variant
from core.reviews._thresholds import best_thresholds

USUAL_CLUSTERS = 20


@dataclass(frozen=True)
class ThesisMethod(WordTopicMethod):
    variant: Variant

    def plan(
        self, counts: Counts, task: Task, progress: Progress
    ) -> tuple[Plan, str | None, Sequence[str]]:
        return _plan(counts, task.settings), None, ()

    def sampler_settings(self, settings: Settings) -> SamplerSettings:
        return replace(super().sampler_settings(settings), variant=self.variant)

    def clause_model(
        self,
        prepared: Preparation,
        topics: Topics,
        cluster_of: Integers,
        learning: Sequence[Review],
    ) -> ClauseModel:
        return TopicScorer(topics)

    def thresholds(self, scores: Floats, listed: Flags, rates: Floats, mined: bool) -> Floats:
        return best_thresholds(scores, listed)


DTM, PCA, GTM = ThesisMethod("dtm"), ThesisMethod("pca"), ThesisMethod("gtm")


def _plan(counts: Counts, settings: Settings) -> Plan:
    """Each phrase is its own form, and those below the frequency cut stay unplaced."""
    phrases, vocabulary, pins = counts.phrases, counts.vocabulary, counts.pins
    sampled = _above_the_cut(counts, settings.min_count)
    texts = list(map(text_of, counts.reviews))
    mentioned = phrases_in_texts([phrases.texts[row] for row in sampled], texts)
    cooccurrence = (counts.listings.T @ mentioned).tocsr()
    halves = [unit_rows(vocabulary.counts(phrases.texts)), unit_rows(cooccurrence)]
    vectors = sparse.hstack(halves, format="csr") * np.float32(0.5**0.5)
    space = Space(np.arange(len(phrases)), vectors, phrases.signs)

    signs, groups = phrases.signs[sampled], pins.groups[sampled]
    cluster_signs = [signs[groups == group][0] for group in range(len(pins.names))]
    if not pins.only:
        _share_out(cluster_signs, signs, settings.clusters or USUAL_CLUSTERS)
    allowed = pin_rows(signs[:, None] == np.array(cluster_signs), groups)
    return Plan(space, pins.groups, sampled, space.between(sampled, sampled).clip(0, 1), allowed)


def _above_the_cut(counts: Counts, min_count: int) -> Integers:
    """The most frequent phrases, and one of each pinned group."""
    groups = counts.pins.groups
    usable = (counts.phrases.counts >= min_count) & ~counts.pins.excluded
    numbers, firsts = np.unique(groups, return_index=True)
    sampled = np.union1d(np.flatnonzero(usable)[:MOST_SAMPLED], firsts[numbers != NOWHERE])
    if not len(sampled):
        raise InputError(
            f"No phrase is listed in {min_count} or more reviews of {counts.name}, and the "
            f"thesis's methods use only those. Lower the frequency cut {Remedy('min_count', 1)}, "
            "or use the default method."
        )
    return sampled


def _share_out(cluster_signs: list[int], signs: Integers, clusters: int) -> None:
    """Add clusters for pros, cons and plain keyphrases, in proportion to the phrases of each."""
    kinds, sizes = np.unique(signs, return_counts=True)
    if clusters < len(kinds):
        raise InputError(f"No cluster mixes pros and cons. Choose {len(kinds)} clusters or more.")
    cluster_signs += [kind for kind in kinds if kind not in cluster_signs]
    while len(cluster_signs) < min(clusters, len(signs)):
        given = np.array([cluster_signs.count(kind) for kind in kinds])
        cluster_signs.append(kinds[np.argmax(sizes / (given + 0.5))])
