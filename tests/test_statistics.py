import pytest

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
