from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.stats import dirichlet_multinomial, multinomial

from core.toc._segmentation.evidence import UnitContent
from core.toc._segmentation.search import best_path, lexical_cohesion, span_probabilities


@pytest.mark.parametrize("count", [1, 2, 4, 7])
def test_the_search_agrees_with_listing_every_segmentation(count):
    scores = np.random.default_rng(count).normal(size=(8, 8))
    scores[np.tril_indices(8)] = -1e30
    paths = [[0, *inner, 7] for inner in combinations(range(1, 7), count - 1)]
    weights = np.exp([sum(scores[span] for span in pairwise(path)) for path in paths])
    expected = np.zeros((8, 8))
    for path, weight in zip(paths, weights / weights.sum(), strict=True):
        expected[path[:-1], path[1:]] += weight

    assert span_probabilities(scores, count) == pytest.approx(expected, abs=1e-12)
    assert best_path(scores, count) == paths[weights.argmax()]


def test_lexical_cohesion_is_the_dirichlet_multinomial_ratio():
    stems = np.random.default_rng(0).integers(5, size=30)
    content = UnitContent(stems, np.arange(30) // 3, np.arange(11) * 3, None)
    cuts = np.array([0, 2, 5, 9, 10])

    cohesion = lexical_cohesion(content, cuts, prior=0.3)

    for first, last in combinations(range(5), 2):
        counts = np.bincount(stems[3 * cuts[first] : 3 * cuts[last]], minlength=5)
        bursty = dirichlet_multinomial.logpmf(counts, [0.3] * 5, counts.sum())
        uniform = multinomial.logpmf(counts, counts.sum(), [0.2] * 5)
        assert cohesion[first, last] == pytest.approx(bursty - uniform)
