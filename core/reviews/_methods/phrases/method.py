"""The parts that this method gives the word-level sampler."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from core._progress import Progress
from core.reviews._data.arrays import Flags, Floats, Integers
from core.reviews._data.corpus import Review
from core.reviews._methods.base import Task
from core.reviews._methods.phrase_groups.grouping import plan_by_meaning
from core.reviews._methods.phrase_groups.placing import MeaningPlan
from core.reviews._methods.phrases.learning import learn_scorer
from core.reviews._methods.settings import Settings
from core.reviews._methods.word_topics.clauses import Clauses
from core.reviews._methods.word_topics.method import WordTopicMethod
from core.reviews._methods.word_topics.plan import Counts, Plan
from core.reviews._methods.word_topics.preparation import Preparation
from core.reviews._methods.word_topics.scorer import ClauseModel
from core.reviews._sampler import SamplerSettings, Topics
from core.reviews._thresholds import LISTED_SHARE
from core.text.embeddings import ENGLISH_MEANING, find_encoder
from core.text.lang import ENGLISH
from core.text.tokens import words

_PHRASES_AT_ONCE = 32
_LONGEST_PHRASE = 24  # tokens
_HELD_COUPLING = 0.9
_BACKGROUND = 0.6
_MOST_TEACHING_REVIEWS = 10_000
_FAINT, _PLAIN = 0.38, 0.7  # scores


class PhraseMethod(WordTopicMethod):
    def plan(
        self, counts: Counts, task: Task, progress: Progress
    ) -> tuple[Plan, str | None, Sequence[str]]:
        is_english = counts.language == ENGLISH
        encoder, warnings = (
            find_encoder(task.settings.embeddings, progress) if is_english else (None, [])
        )
        if encoder is None:
            return plan_by_meaning(counts, None, task.settings, progress), None, warnings
        embed = partial(
            encoder.encode,
            max_tokens=_LONGEST_PHRASE,
            batch_size=_PHRASES_AT_ONCE,
            threads=task.threads,
            progress=progress,
            task="Reading the phrases",
        )
        return (
            plan_by_meaning(counts, embed, task.settings, progress),
            ENGLISH_MEANING.repository,
            warnings,
        )

    def sampler_settings(self, settings: Settings) -> SamplerSettings:
        return replace(
            super().sampler_settings(settings),
            coupling=_HELD_COUPLING if settings.coupling is None else settings.coupling,
            background=_BACKGROUND,
            phrase_move="marginal",
        )

    def clause_model(
        self,
        prepared: Preparation,
        topics: Topics,
        cluster_of: Integers,
        learning: Sequence[Review],
    ) -> ClauseModel:
        plan, phrases = cast(MeaningPlan, prepared.plan), prepared.phrases
        reviews = learning[:: 1 + len(learning) // _MOST_TEACHING_REVIEWS]
        listed = phrases.listed_clusters(reviews, cluster_of[plan.space.forms], len(topics.prior))
        tokens = prepared.vocabulary.tokens(list(map(words, phrases.texts)))
        clauses = Clauses.of(reviews, prepared.vocabulary)
        return learn_scorer(topics, plan, cluster_of, prepared.vocabulary, tokens, clauses, listed)

    def thresholds(self, scores: Floats, listed: Flags, rates: Floats, mined: bool) -> Floats:
        """Those that find each property at its rate, within the evidence.

        Authors list what their text never says, and say what they never list. So a review with no
        supporting clause is never found to fill the rate, and one with a plain statement always is.
        """
        pairs = zip(scores.T, (rates if mined else rates / LISTED_SHARE).clip(0, 1), strict=True)
        cuts = [np.quantile(column, 1 - rate) for column, rate in pairs]
        return np.array(cuts).clip(_FAINT, _PLAIN)


METHOD = PhraseMethod()
