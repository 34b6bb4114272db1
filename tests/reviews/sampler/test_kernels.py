"""Single steps at sizes that cannot be enumerated, against their conditionals worked in numpy."""

import shutil
import subprocess
import sys

import numba
import numpy as np
import pytest
from scipy import stats

from core.reviews._methods import compiling
from core.reviews._methods.thesis.chain import DirichletPrior, TextState, Workers
from core.reviews._methods.thesis.model import Observed, SamplerSettings
from core.reviews._methods.thesis.random_kernels import exp, log, sine


@pytest.mark.parametrize(
    ("count", "prior"),
    [(0, 0.05), (0, 0.3), (0, 0.95), (0, 1.0), (1, 0.05), (3, 0.5), (900, 0.05), (10**6, 0.05)],
)
def test_gamma_draws_have_the_gamma_distribution(count, prior):
    draws = np.zeros((50_001, 24), dtype=np.float32)
    counts = np.full(draws.shape, count, dtype=np.int32)
    DirichletPrior(prior, 21).draw(counts, np.uint64(7), draws, Workers())

    exact = stats.gamma(count + prior)
    edges = exact.ppf([0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 0.9999, 1])
    observed, _ = np.histogram(draws[:, :21], edges)
    assert stats.chisquare(observed, np.diff(exact.cdf(edges)) * observed.sum()).pvalue > 1e-3
    assert abs(stats.spearmanr(draws[:, 0], draws[:, 1]).statistic) < 0.02
    assert not draws[:, 21:].any()


@pytest.mark.parametrize(
    ("function", "exact", "points"),
    [
        (log, np.log, np.geomspace(2**-23, 1, 999)),
        (exp, np.exp, np.linspace(-60, 0, 999)),
        (sine, np.sin, np.linspace(-np.pi / 2, np.pi / 2, 999)),
    ],
)
def test_the_elementary_functions_have_single_precision(function, exact, points):
    points, compiled = points.astype(np.float32), numba.njit(lambda point: function(point))
    assert list(map(compiled, points)) == pytest.approx(exact(points.astype(float)), 5e-6, 0)


def random_mixture(problem, settings):
    text, random = TextState(problem, settings), np.random.default_rng(0)
    return text, text.draw_mixture(random, Workers())


def token_chances(mixture, listed):
    """p(c, z, word) for the one document."""
    topics = len(listed)
    theta = mixture.topic_words[:, :topics] / mixture.topic_words[:, :topics].sum(axis=0)
    eta, phi = np.where(listed, 1, mixture.epsilon), mixture.document_topics[0]
    by_c = [(1 - mixture.coupling) * phi / phi.sum(), mixture.coupling * eta / eta.sum()]
    return np.array(by_c)[:, :, None] * theta.T


@pytest.mark.parametrize("topics", [8, 16, 21, 60])
def test_z_and_c_follow_their_conditional_with_many_topics(topics):
    counts = np.array([[150_000, 50_000, 0]])
    problem = Observed(counts, np.ones((1, 1)), np.ones((1, 1)), topics)
    settings = SamplerSettings(
        coupling=0.6, epsilon=0.1, topic_word_prior=3, document_topic_prior=3
    )
    text, mixture = random_mixture(problem, settings)
    listed = (np.arange(topics) % 3 == 0).astype(np.int32)
    text.draw_topics(mixture, listed[None], np.uint64(3), Workers())

    joint = token_chances(mixture, listed)
    expected = joint / joint.sum(axis=(0, 1)) * counts
    for observed, mean in [
        (np.r_[text.free, text.coupled], expected.sum(axis=2)),
        (text.word_topics[:2, :topics].T, expected.sum(axis=0)[:, :2]),
    ]:
        assert stats.chi2.sf(((observed - mean) ** 2 / mean).sum(), mean.size) > 1e-3
    assert text.word_topics.sum(axis=1).tolist() == counts[0].tolist()


@pytest.mark.parametrize("topics", [3, 8, 21])
def test_rounding_never_makes_a_negative_count_or_draws_the_padding(topics):
    counts = np.full((300, 300), 300)
    problem = Observed(counts, np.ones((300, 1)), np.ones((1, 1)), topics)
    text, mixture = random_mixture(problem, SamplerSettings(topic_word_prior=0.1))
    text.draw_topics(mixture, np.zeros((300, topics), np.int32), np.uint64(5), Workers())

    assert min(text.word_topics.min(), text.free.min()) >= 0
    assert (text.word_topics[:, :topics].sum(axis=1) == counts.sum(axis=0)).all()


def test_a_cached_kernel_is_renewed_when_a_helper_in_another_file_changes(tmp_path):
    shutil.copy(compiling.__file__, tmp_path)
    (tmp_path / "outer.py").write_text(
        "from compiling import kernel\nfrom inner_kernels import value\n"
        "@kernel\ndef answer(): return value()\n"
        "print(answer(), len(answer.stats.cache_hits))"
    )

    def answer_and_cache_hits(value):
        source = f"from compiling import helper\n@helper\ndef value(): return {value}"
        (tmp_path / "inner_kernels.py").write_text(source)
        command = [sys.executable, "-B", "-c", "import outer"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    assert list(map(answer_and_cache_hits, (1, 1, 2))) == ["1 0", "1 1", "2 0"]
