"""From the chains' answer to a model: every phrase placed, labels, a scorer and thresholds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core._progress import Progress
from core.reviews._arrays import Floats, Integers, dense, membership
from core.reviews._corpus import Review
from core.reviews._fitted import Fitted, Sampling, Scorer
from core.reviews._naming import Names
from core.reviews._prediction import Predictor
from core.reviews._preparation import Preparation
from core.reviews._properties import Properties, by_mentions
from core.reviews._sampler import Sampler, Topics
from core.reviews._scoring.default import ClauseScorer
from core.reviews._scoring.polarity import Polarity
from core.reviews._scoring.topical import TopicScorer
from core.reviews._thresholds import best_thresholds, expected_thresholds
from core.text.tokens import words


def estimate_model(
    preparation: Preparation,
    sampler: Sampler,
    learning: Sequence[Review],
    development: Sequence[Review],
    threads: int | None,
    progress: Progress,
) -> Fitted:
    progress("Placing the rare phrases", 0, None)
    estimate, diagnosis = sampler.estimate(), sampler.diagnosis()
    phrases, plan, settings = preparation.phrases, preparation.plan, preparation.settings
    of_forms, confidence = plan.place(estimate.clustering, estimate.membership)
    topic_of = of_forms[plan.space.forms]
    topics, homes = by_mentions(topic_of, phrases.counts)
    labels = Names(phrases, plan.space, homes, preparation.subjects).labels()
    pinned_names = dict(enumerate(preparation.pins.names))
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
    fitted = Fitted(
        settings=settings,
        sampling=sampling,
        embeddings=preparation.embeddings,
        mined=preparation.mined,
        warnings=preparation.warnings,
        development_ids=[review.id for review in development],
        phrases=phrases,
        vocabulary=preparation.vocabulary,
        subjects=preparation.subjects,
        space=plan.space,
        scorer=_scorer(preparation, estimate.topics, topic_of),
        topic_of=topic_of,
        properties=properties,
    )
    thresholds = _tune(fitted, development or learning, threads, progress)
    return replace(fitted, properties=replace(properties, thresholds=thresholds))


def _scorer(preparation: Preparation, topics: Topics, topic_of: Integers) -> Scorer:
    if preparation.settings.method != "default":
        return TopicScorer(topics)
    space, vocabulary = preparation.plan.space, preparation.vocabulary
    phrase_tones = space.tones[space.forms]
    tokens = vocabulary.tokens(list(map(words, preparation.phrases.texts)))
    tones = np.sign(phrase_tones @ membership(topic_of, len(topics.prior))).astype(np.int8)
    return ClauseScorer(topics, Polarity.learn(vocabulary, tokens, phrase_tones), tones)


def _tune(
    fitted: Fitted, reviews: Sequence[Review], threads: int | None, progress: Progress
) -> Floats:
    def report(task: str, done: int, total: int | None) -> None:
        progress("Tuning the thresholds", done, total)

    scores = np.vstack([b.scores for b in Predictor(fitted).batches(reviews, threads, report)])
    in_clusters = membership(fitted.properties.homes, scores.shape[1])
    listed = dense(fitted.phrases.listings(reviews) @ in_clusters) > 0
    tune = expected_thresholds if fitted.settings.method == "default" else best_thresholds
    return tune(scores, listed)
