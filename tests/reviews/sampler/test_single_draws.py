"""What a student is shown must be what the compiled sampler draws from."""

from itertools import islice

import numpy as np
import pytest
from scipy.special import softmax

from core import reviews, samples
from core.reviews._methods.clauses import stepping
from core.reviews._methods.clauses.sampler import kernels as clause_kernels
from core.reviews._methods.clauses.sampler.problem import Problem as ClauseProblem
from core.reviews._methods.clauses.stances import STANCE_BY_MOOD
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


@pytest.mark.parametrize(
    "settings",
    [{}, {"variant": "gtm"}, {"variant": "pca"}, {"phrase_move": "marginal", "background": 0.3}],
)
def test_a_phrases_conditional_is_the_kernels(settings):
    sampler = sampled(**settings)
    [chain], problem = sampler._chains, sampler.problem
    shown = sampler.conditionals(False, np.random.default_rng(1))
    for phrase, factors in islice(shown.of_phrases(), 5):
        own = factors["prior"] + (factors["similarity"] if settings == {"variant": "pca"} else 0)
        scan = chain.clustering._scan(np.array([phrase]), np.random.default_rng(phrase))
        scan = scan._replace(log_prior=np.tile(own, (5, 1)))
        state = chain.clustering._assignment
        if "phrase_move" in settings:
            scratch = np.zeros((2, shown.mixture.topic_words.shape[1]), np.float32)
            kernels.draw_clusters_given_words(
                scan, state, problem.documents, shown.mixture, scratch, np.empty(3)
            )
        else:
            kernels.draw_clusters_given_topics(scan, state, chain.text.coupled, 0.2)
        # The kernel leaves the running sum of its weights behind.
        expected = np.diff(scan.odds, prepend=0) / scan.odds[-1]
        np.testing.assert_allclose(softmax(sum(factors.values())), expected, atol=1e-5)
        shown.clusters[phrase] = state.clusters[phrase]


def test_the_words_conditionals_give_the_kernels_counts():
    sampler = sampled(background=0.3)
    [chain], shown = sampler._chains, sampler.conditionals(False, np.random.default_rng(1))
    expected, counted = np.zeros((2, 7, 4))
    for _, word, factors in shown.of_words():
        expected[word] += softmax(sum(factors.values()))
    for stream in range(2000):
        chain.text.draw_topics(shown.mixture, chain.clustering.listed, np.uint64(stream), Workers())
        counted += chain.text.word_topics[:, :4] / 2000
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


@pytest.fixture
def clauses():
    """One review of three clauses, four topics, and the topics' rates."""
    random = np.random.default_rng(0)
    links = np.triu(random.normal(size=(4, 4)), 1)
    candidates = np.array([[0, 1], [3, 2], [1, 2]], dtype=np.int16)
    fits = random.uniform(1, 9, (3, 2)).astype(np.float32)
    evidence = np.array([3]), np.array([-1]), random.random((3, 4)), candidates, fits
    return ClauseProblem(*evidence, np.full(4, 0.25), links + links.T), random.dirichlet([1] * 4, 4)


def test_a_moods_and_a_clauses_conditionals_are_the_kernels(clauses):
    problem, rates = clauses
    weights, posterior, moods = np.empty((3, 4)), np.ones((1, 3)), np.empty(1, np.intp)
    clause_kernels.weigh_stances(problem.cues, problem.candidates, problem.fits, rates, weights)
    clause_kernels.draw_moods(problem.sizes, weights, STANCE_BY_MOOD, posterior, np.zeros(1), moods)
    np.testing.assert_allclose(
        softmax(stepping.mood_factor(problem, rates, range(3))), posterior[0]
    )

    first, counts = np.zeros(40_000, dtype=int), np.zeros((4, 4), dtype=np.int32)
    uniforms = np.random.default_rng(0).random((len(first), 2))
    evidence = weights[first], problem.candidates[first], problem.fits[first]
    clause_kernels.draw_clauses(*evidence, rates, uniforms, np.empty(3), counts)
    shown = np.multiply(*stepping.clause_factors(problem, rates, 0).values())
    np.testing.assert_allclose(counts[:, :2] / len(first), shown[:, :2] / shown.sum(), atol=0.01)


def test_a_topics_conditional_is_the_kernels(clauses):
    problem, _ = clauses
    subjects, weights = np.array([0, 0, 0, 1], dtype=np.int16), np.empty(4)
    options, factors = stepping.subject_factors(problem, subjects, 0)
    block = np.array([0, 1]), np.array([0]), problem.links[:1]
    sizes = np.bincount(subjects, minlength=4)
    clause_kernels.draw_subjects(
        *block, problem.log_factorials, np.zeros(1), subjects, sizes, weights
    )
    np.testing.assert_allclose(softmax(sum(factors.values())), weights[options] / weights.sum())
