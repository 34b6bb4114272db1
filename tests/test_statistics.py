import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from core._statistics import adjusted_rand, sign_test


def test_the_sign_test_leaves_ties_out():
    result = sign_test([1] * 9 + [0, 5], [0] * 9 + [1, 5])
    assert result == pytest.approx((9, 1, 1, 2 * 11 / 2**10))


def test_all_ties_are_no_evidence():
    assert sign_test([1, 2], [1, 2]).p_value == 1


def test_the_adjusted_rand_index_is_missing_where_it_is_zero_over_zero():
    undefined = [([1, 1, 1], [2, 2, 2]), ([1, 2, 3], [3, 1, 2]), ([1], [1]), ([], [])]
    assert [adjusted_rand(*pair) for pair in undefined] == [None] * 4
    assert (adjusted_rand([1, 1, 2], [2, 2, 1]), adjusted_rand([1, 1, 1], [1, 2, 3])) == (1, 0)


@pytest.mark.parametrize("size", [10, 200_000])
def test_the_adjusted_rand_index_is_scikit_learns(size):
    random = np.random.default_rng(0)
    first = random.integers(4, size=size)
    second = np.where(random.random(size) < 0.6, first, random.integers(7, size=size)).astype(str)
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))
