import pytest

from core._statistics import sign_test


def test_the_sign_test_leaves_ties_out():
    result = sign_test([1] * 9 + [0, 5], [0] * 9 + [1, 5])
    assert result == pytest.approx((9, 1, 1, 2 * 11 / 2**10))


def test_all_ties_are_no_evidence():
    assert sign_test([1, 2], [1, 2]).p_value == 1
