"""What a student is shown must be what the compiled sampler draws from."""

from itertools import islice

import numpy as np
import pytest
from scipy.special import softmax

from core import reviews, samples
from core.reviews._data.arrays import unit_rows
from core.reviews._methods.clauses import chain as clause_chain
from core.reviews._methods.clauses.kernels import Buffers, draw_clauses
from core.reviews._methods.clauses.method import MIXTURE
from core.reviews._methods.clauses.watching import clause_factors
from core.reviews._methods.thesis import kernels as kernels
from core.reviews._methods.thesis.chain import Workers
from core.reviews._methods.thesis.model import Observed, SamplerSettings
from core.reviews._methods.thesis.sampler import Sampler
from core.reviews._methods.thesis.stepping import Conditionals


def sampled(**settings):
    random = np.random.default_rng(0)
    similarity = random.uniform(0.3, 0.7, (5, 5))
    problem = Observed(random.poisson(0.5, (6, 7)), random.random((6, 5)) < 0.3, similarity, 3)
    sampler = Sampler(
        problem, SamplerSettings(phrase_sweeps=2, text_sweeps=2, epsilon=0.2, chains=1, **settings)
    )
    sampler.run(6, threads=1)
    return sampler


@pytest.mark.parametrize("settings", [{}, {"variant": "gtm"}, {"variant": "pca"}])
def test_a_phrases_conditional_is_the_kernels(settings):
    sampler = sampled(**settings)
    [chain] = sampler._chains
    shown = Conditionals(sampler, False, np.random.default_rng(1))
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
    [chain], shown = sampler._chains, Conditionals(sampler, False, np.random.default_rng(1))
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


@pytest.mark.parametrize("is_repeated", [False, True])
def test_a_clauses_conditional_is_the_kernels(is_repeated):
    """With the default's constants, so that the findings which the kernel skips do not matter."""
    random, shared = np.random.default_rng(0), []
    for _ in range(30):
        near = random.normal(size=(4, 30))[random.integers(4, size=20)]
        vectors = unit_rows(near + random.normal(size=near.shape)).astype(np.float32)
        vectors[-1] *= not is_repeated
        cues = random.dirichlet([1, 1, 1, 4, 4], 20)
        problem = clause_chain.Problem(
            vectors, cues, np.arange(20) // 10, np.array([0, 4]), MIXTURE
        )
        draw = clause_chain.start(problem, random)
        state, scratch = draw.counted(problem), Buffers.of(len(draw.sides))
        lifted = clause_chain.cues_given(problem, draw.moods)
        draw_clauses(state, vectors, lifted, MIXTURE, random.random(20), scratch)

        # The kernel leaves the last clause's weights behind, for the places that it could take.
        draw = clause_chain.ChainState(state.places, state.sides, draw.moods)
        places, _, factors = clause_factors(problem, draw, 19)
        shown = softmax(sum(factors.values()))
        rows = np.flatnonzero(shown[:-2]).tolist()
        assert scratch.options[: len(rows)].tolist() == [places[row] for row in rows]
        weights = scratch.weights[: len(rows) + 2]
        np.testing.assert_allclose(shown[[*rows, -2, -1]], weights / weights.sum(), atol=1e-5)
        shared.append(shown[5:].sum())
    assert max(shared) == 0 if is_repeated else max(shared) > 0.5
