"""What a student is shown must be what the compiled sampler draws from."""

from itertools import islice

import numpy as np
import pytest
from scipy.special import softmax

from core import reviews, samples
from core.reviews._sampler import Problem, Sampler, SamplerSettings
from core.reviews._sampler.kernels import phrases as kernels
from core.reviews._sampler.workers import Workers


def sampled(**settings):
    random = np.random.default_rng(0)
    similarity = random.uniform(0.3, 0.7, (5, 5))
    problem = Problem(random.poisson(0.5, (6, 7)), random.random((6, 5)) < 0.3, similarity, 3)
    sampler = Sampler(
        problem, SamplerSettings(phrase_sweeps=2, text_sweeps=2, epsilon=0.2, chains=1, **settings)
    )
    sampler.run(6, threads=1)
    return sampler


@pytest.mark.parametrize("settings", [{}, {"variant": "gtm"}, {"variant": "pca"}])
def test_a_phrases_conditional_is_the_kernels(settings):
    sampler = sampled(**settings)
    [chain] = sampler._chains
    shown = sampler.conditionals(False, np.random.default_rng(1))
    for phrase, factors in islice(shown.of_phrases(), 5):
        own = factors["prior"] + (factors["similarity"] if settings == {"variant": "pca"} else 0)
        scan = chain.clustering._scan(np.random.default_rng(phrase))
        scan = scan._replace(phrases=np.array([phrase]), log_prior=np.tile(own, (5, 1)))
        state = chain.clustering._assignment
        kernels.draw_clusters_given_topics(scan, state, chain.text.coupled, 0.2)
        # The kernel leaves the running sum of its weights behind.
        expected = np.diff(scan.odds, prepend=0) / scan.odds[-1]
        np.testing.assert_allclose(softmax(sum(factors.values())), expected, atol=1e-5)
        shown.clusters[phrase] = state.clusters[phrase]


def test_the_words_conditionals_give_the_kernels_counts():
    sampler = sampled()
    [chain], shown = sampler._chains, sampler.conditionals(False, np.random.default_rng(1))
    expected, counted = np.zeros((2, 7, 3))
    for _, word, factors in shown.of_words():
        expected[word] += softmax(sum(factors.values()))
    for stream in range(2000):
        chain.text.draw_topics(shown.mixture, chain.clustering.listed, np.uint64(stream), Workers())
        counted += chain.text.word_topics[:, :3] / 2000
    np.testing.assert_allclose(counted, expected, atol=0.08)


def test_stepping_follows_its_random_numbers_and_leaves_the_run_alone():
    corpus = samples.restaurants().split(shares=(0.1, 0.9))[0]
    training = reviews.Training(corpus, reviews.Settings(method="dtm", clusters=6, phrase_sweeps=2))
    assert list(training.draws()) == ["phrase"]
    training.run(4)
    before = training.to_bytes()
    phrases = list(islice(training.draws(from_start=True)["phrase"], 40))
    words = list(islice(training.draws()["word"], 10))
    for draw in phrases + words:
        row = draw.conditional.set_index("value").loc[draw.drawn]
        assert row.cumulative - row.probability <= draw.chance <= row.cumulative
    assert any(draw.before != draw.drawn for draw in phrases)
    assert {draw.subject for draw in phrases} <= set(training.clusters_at()["text"])
    assert all(draw.subject[:3] in draw.context.lower() for draw in words)
    assert training.to_bytes() == before
