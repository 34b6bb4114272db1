from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from benchmarks.planted import plant
from core.reviews._sampler import Topics

PLANTED = plant(documents=60, length=300, words=300, phrases=12, clusters=4)
COUNTS = sparse.csr_array(PLANTED.problem.words)
TOPICS = Topics(
    words=PLANTED.topics.astype(np.float32) + 1e-12,
    background=np.zeros(300, np.float32),
    prior=np.full(4, 0.1, np.float32),
    shared=False,
)


def test_inference_recovers_the_planted_mixtures():
    assert np.abs(TOPICS.infer(COUNTS) - PLANTED.mixtures).mean() < 0.025


def test_a_text_scores_the_same_in_any_batch():
    assert np.array_equal(TOPICS.infer(COUNTS[[9, 3]]), TOPICS.infer(COUNTS)[[9, 3]])


def test_a_text_with_no_known_words_has_no_topics():
    assert not TOPICS.infer(np.zeros((1, 300), int)).any()
    assert TOPICS.explain(np.array([], int)).shape == (0, 4)


def test_the_tokens_topics_add_up_to_the_texts():
    topics = replace(TOPICS, background=np.full(300, 0.5 / 300, np.float32))
    tokens = np.repeat(np.arange(300), COUNTS[[0]].toarray()[0])
    shares = topics.infer(COUNTS[[0]])[0]

    assert topics.explain(tokens).mean(axis=0) == pytest.approx(shares, abs=1e-5)
    assert 0.5 < shares.sum() < 0.95


def test_with_a_shared_mixture_a_word_ignores_its_neighbours():
    topics = replace(TOPICS, prior=np.array([4, 3, 2, 1], np.float32), shared=True)
    joint = topics.words[:, 5] * topics.prior
    assert topics.explain(np.array([5, 0, 0, 0]))[0] == pytest.approx(joint / joint.sum(), rel=1e-4)


def test_saved_topics_come_back_and_damaged_ones_are_refused():
    arrays = TOPICS.to_arrays()
    assert np.array_equal(Topics.from_arrays(arrays).infer(COUNTS), TOPICS.infer(COUNTS))
    with pytest.raises(ValueError, match="do not fit"):
        Topics.from_arrays(arrays | {"topics/prior": np.ones(9)})
    with pytest.raises(ValueError, match="not probabilities"):
        Topics.from_arrays(arrays | {"topics/words": np.full((4, 300), np.nan)})
