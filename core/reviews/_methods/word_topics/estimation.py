"""From the chains' answer to a model: every phrase placed, labels, a scorer and thresholds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from core._progress import Progress, silent
from core.reviews._data.arrays import Flags, Floats, Integers, dense, membership
from core.reviews._data.corpus import Review
from core.reviews._data.phrases import Phrases
from core.reviews._data.properties import Properties, by_mentions
from core.reviews._methods.phrases.learning import learn_scorer
from core.reviews._methods.phrases.placing import DefaultPlan
from core.reviews._methods.word_topics.cautions import about_the_fit
from core.reviews._methods.word_topics.clauses import Clauses
from core.reviews._methods.word_topics.naming import Names
from core.reviews._methods.word_topics.preparation import Preparation
from core.reviews._methods.word_topics.topical import TopicScorer
from core.reviews._prediction.fitted import Fitted, Sampling, Scorer
from core.reviews._prediction.predictor import Predictor
from core.reviews._sampler import Sampler, Topics
from core.reviews._thresholds import LISTED_SHARE, best_thresholds, thresholds_for_rates
from core.text.tokens import words

_MOST_TEACHING_REVIEWS = 10_000


def estimate_model(
    preparation: Preparation,
    sampler: Sampler,
    learning: Sequence[Review],
    development: Sequence[Review],
    progress: Progress,
) -> Fitted:
    progress("Placing the rare phrases", 0, None)
    estimate, diagnosis = sampler.estimate(), sampler.diagnosis()
    phrases, plan, settings = preparation.phrases, preparation.plan, preparation.settings
    of_forms, confidence = plan.place(estimate.clustering, estimate.membership, estimate.topics)
    topic_of = of_forms[plan.space.forms]
    topics, homes = by_mentions(topic_of, phrases.counts)
    labels = Names(phrases, plan.space, homes, preparation.subjects).labels()
    pinned_names = dict(enumerate(preparation.pinned_names))
    properties = Properties(
        homes,
        confidence[plan.space.forms].astype(np.float32),
        ids=[str(number) for number in range(1, len(topics) + 1)],
        labels=[
            pinned_names.get(topic, label) for topic, label in zip(topics, labels, strict=True)
        ],
        thresholds=np.ones(len(topics)),
    )
    sampling = Sampling(
        sampler.tokens,
        sampler.text_sweeps,
        settings.chains,
        sampler.ending or "stopped",
        diagnosis.verdict,
        diagnosis.message,
        estimate.coupling,
    )
    cautions = about_the_fit(settings, len(topics), sampling.sweeps, sampling.coupling)
    progress("Learning to read clauses", 0, None)
    fitted = Fitted(
        settings=settings,
        sampling=sampling,
        embeddings=preparation.embeddings,
        mined=preparation.mined,
        warnings=[*preparation.warnings, *cautions],
        development_ids=[review.id for review in development],
        phrases=phrases,
        vocabulary=preparation.vocabulary,
        subjects=preparation.subjects,
        space=plan.space,
        scorer=_scorer(preparation, estimate.topics, of_forms, learning),
        topic_of=topic_of,
        properties=properties,
    )
    progress("Tuning the thresholds", 0, None)
    thresholds = _tune(fitted, learning, development)
    return replace(fitted, properties=replace(properties, thresholds=thresholds))


def _scorer(
    preparation: Preparation, topics: Topics, homes: Integers, learning: Sequence[Review]
) -> Scorer:
    """`homes` are the forms' topics."""
    plan, phrases, vocabulary = preparation.plan, preparation.phrases, preparation.vocabulary
    if not isinstance(plan, DefaultPlan):
        return TopicScorer(topics)
    reviews = learning[:: 1 + len(learning) // _MOST_TEACHING_REVIEWS]
    listed = _listed(phrases, homes[plan.space.forms], len(topics.prior), reviews)
    tokens = vocabulary.tokens(list(map(words, phrases.texts)))
    clauses = Clauses.of(reviews, vocabulary)
    return learn_scorer(topics, plan, homes, vocabulary, tokens, clauses, listed)


def _tune(fitted: Fitted, learning: Sequence[Review], development: Sequence[Review]) -> Floats:
    """A review with no body would be scored on the very phrases that it is judged by."""
    everything = [*learning, *development]
    choices = ([r for r in part if r.text.strip()] for part in (development, learning))
    reviews = next(filter(None, choices), everything)
    scores = np.vstack([batch.scores for batch in Predictor(fitted).batches(reviews, silent)])
    listed = partial(_listed, fitted.phrases, fitted.properties.homes, scores.shape[1])
    if isinstance(fitted.scorer, TopicScorer):
        return best_thresholds(scores, listed(reviews))
    rates = listed([review for review in everything if review.keyphrases]).mean(axis=0)
    return thresholds_for_rates(scores, rates if fitted.mined else rates / LISTED_SHARE)


def _listed(phrases: Phrases, homes: Integers, clusters: int, reviews: Sequence[Review]) -> Flags:
    return dense(phrases.listings(reviews) @ membership(homes, clusters)) > 0
