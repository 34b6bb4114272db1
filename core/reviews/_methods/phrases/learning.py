"""The scorer, from the topics, the clusters and the training reviews."""

from dataclasses import replace

import numpy as np

from core.reviews._data.arrays import Flags, Floats, Integers, Sparse, membership, unit_rows
from core.reviews._methods.phrase_groups.placing import MeaningPlan
from core.reviews._methods.phrase_groups.proposal import WEIGHT_POWER
from core.reviews._methods.phrases.polarity import Polarity
from core.reviews._methods.phrases.scorer import ClauseScorer, about, review_terms
from core.reviews._methods.word_topics.clauses import Clauses
from core.reviews._methods.word_topics.vocabulary import Tokens, Vocabulary
from core.reviews._sampler import Topics

_PRIOR_BOOST = 3.0  # unseen text lists nothing, so its mixture is held nearer to even than φ was
_NEARLY_BEST = 0.7
_CLEAR_VOTE = 0.3
_RIDGE = 20.0


def learn_scorer(
    topics: Topics,
    plan: MeaningPlan,
    cluster_of: Integers,
    vocabulary: Vocabulary,
    phrases: Tokens,
    clauses: Clauses,
    listed: Flags,
) -> ClauseScorer:
    """`cluster_of` are the forms' topics, and `listed` the topics that each review lists."""
    space, members = plan.space, membership(cluster_of, len(topics.prior))
    topics = replace(topics, prior=topics.prior * np.float32(_PRIOR_BOOST))
    tones = np.sign(space.tones @ members).astype(np.int8)
    examples = [
        (phrases, space.tones[space.forms]),
        (clauses.tokens, _votes(topics, tones, clauses, listed)),
    ]
    centres = space.centres(members * plan.forms.counts[:, None] ** WEIGHT_POWER)
    return ClauseScorer(
        topics,
        tones,
        Polarity.learn(vocabulary, examples),
        vocabulary.specificity,
        meanings=unit_rows(plan.words.astype(np.float32)) @ centres.T,
        word_effects=_word_effects(
            review_terms(clauses, vocabulary.specificity[: vocabulary.topical]), listed
        ),
    )


def _votes(topics: Topics, tones: Integers, clauses: Clauses, listed: Flags) -> Integers:
    """A review's clause about a listed pro is taken to approve, and one about a con not to."""
    support = about(topics, tones, clauses) * listed[clauses.reviews]
    best = np.zeros(listed.shape, dtype=support.dtype)
    np.maximum.at(best, clauses.reviews, support)
    votes = (support * (support >= _NEARLY_BEST * best[clauses.reviews])) @ tones
    return np.asarray(np.sign(votes) * (np.abs(votes) >= _CLEAR_VOTE), dtype=np.int8)


def _word_effects(terms: Sparse, listed: Flags) -> Floats:
    """Ridge regression of each cluster's listing on the words, relative to its usual rate."""
    from sklearn.linear_model import Ridge  # slow to import

    usual = (listed.sum(axis=0) + 1) / (len(listed) + 2)
    ridge = Ridge(_RIDGE, fit_intercept=False, solver="sparse_cg").fit(terms, listed - usual)
    return np.asarray(ridge.coef_.reshape(len(usual), -1).T / usual, dtype=np.float32)
