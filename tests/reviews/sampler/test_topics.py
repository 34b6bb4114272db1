from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from benchmarks.planted import plant
from core.reviews._methods.thesis.model import Topics

PLANTED = plant(documents=60, length=300, words=300, phrases=12, clusters=4)
COUNTS = sparse.csr_array(PLANTED.problem.words)
TOPICS = Topics(
    words=PLANTED.topics.astype(np.float32) + 1e-12,
    prior=np.full(4, 0.1, np.float32),
    shared=False,
)


def test_inference_recovers_the_planted_mixtures():
    assert np.abs(TOPICS.infer(COUNTS) - PLANTED.mixtures).mean() < 0.025


def test_a_text_scores_the_same_in_any_batch():
    assert np.array_equal(TOPICS.infer(COUNTS[[9, 3]]), TOPICS.infer(COUNTS)[[9, 3]])


def test_a_text_with_no_known_words_has_no_topics():
    assert not TOPICS.infer(np.zeros((1, 300), int)).any()


def test_with_a_shared_mixture_a_word_ignores_its_neighbours():
    topics = replace(TOPICS, prior=np.array([4, 3, 2, 1], np.float32), shared=True)
    joint = topics.words * topics.prior[:, None]
    expected = COUNTS @ (joint / joint.sum(axis=0)).T / 300
    np.testing.assert_allclose(topics.infer(COUNTS), expected, rtol=1e-4)


def test_damaged_topics_are_refused():
    with pytest.raises(ValueError, match="do not fit"):
        replace(TOPICS, prior=np.ones(9))
    with pytest.raises(ValueError, match="not probabilities"):
        replace(TOPICS, words=np.full((4, 300), np.nan))
