"""The estimate of a share, on made-up findings whose every answer is known."""

import numpy as np
import pandas as pd
import pytest
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

from core.reviews import Answer
from core.reviews._prediction.adaptation import COUNTED, Answered
from core.reviews._summary.checks import (
    Ranking,
    check_table,
    correction,
    strata_of,
    wilson_interval,
)


class Made:
    """`counted` of `size` reviews are counted, and `rates` are the strata's true ones."""

    def __init__(self, size, counted, rates, seed):
        self.random = np.random.default_rng(seed)
        self.found = np.arange(size) < counted
        self.closeness = np.linspace(1, -1, size) + 1.5 * COUNTED * self.found
        self.strata = strata_of(self.closeness, self.closeness)
        self.chances = np.array(rates)[self.strata]
        self.truth = self.random.random(size) < self.chances
        self.listed = np.zeros(size, bool)

    def drawn(self, counts):
        each = (np.flatnonzero(self.strata == stratum) for stratum in range(len(counts)))
        return np.concatenate(
            [self.random.permutation(r)[:n] for r, n in zip(each, counts, strict=True)]
        )

    def estimate(self, rows, strata):
        answers = [
            Answer("1", "x", self.truth[r], stratum=int(s))
            for r, s in zip(rows, strata, strict=True)
        ]
        answered = Answered(answers, rows, self.closeness[rows], None, None, ())
        found, size = self.found | self.listed, len(self.found)
        found[rows] = self.truth[rows]
        ranking = Ranking(self.closeness[:, None], self.listed[:, None], np.arange(size))
        corrected = correction(["1"], {"1": answered}, found[:, None], ranking, False)
        return [each.item() for each in corrected.shares([0], [found.sum()], [size]).values()]


WIDE = [0.9, 0.7, 0.6, 0.4, 0.15, 0.05, 0.02, 0.005]


def test_with_many_answers_it_agrees_with_prediction_powered_inference():
    made = Made(40_000, 2000, WIDE, 0)
    asked, rest = np.split(made.random.permutation(40_000), [2000])
    given = made.truth[asked].astype(float), made.chances[asked], made.chances[rest]
    share, low, high = made.estimate(asked, [7] * len(asked))
    their_low, their_high = ppi_mean_ci(*given, alpha=0.05, lam=1)
    assert share == pytest.approx(ppi_mean_pointestimate(*given, lam=1).item(), rel=0.02)
    assert high - low == pytest.approx((their_high - their_low).item(), rel=0.15)
    assert share > 1.5 * made.found.mean()


@pytest.mark.parametrize(
    "rates",
    [WIDE, [0.6, 0.4, 0.1, 0.05, 0.02, 0.005, 0, 0], [0.95, 0.9, 0.8, 0.7, 0.3, 0.1, 0.03, 0.005]],
    ids=["misses half", "counts too many", "misses most"],
)
def test_the_interval_holds_the_truth_where_the_count_s_own_does_not(rates):
    held = []
    for seed in range(40):
        made = Made(5000, 150, rates, seed)
        rows = made.drawn([8, 8, 6, 8, 6, 3, 1])
        intervals = made.estimate(rows, made.strata[rows])[1:], wilson_interval(150, 5000)
        held.append([low <= made.truth.mean() <= high for low, high in intervals])
    checked, unchecked = np.mean(held, axis=0)
    assert (checked >= 0.9, unchecked) == (True, 0)


def test_with_every_review_answered_it_is_the_count_and_its_usual_interval():
    made = Made(300, 30, WIDE, 0)
    expected = [made.truth.mean(), *map(float, wilson_interval(made.truth.sum(), 300))]
    assert made.estimate(np.arange(300), made.strata) == pytest.approx(expected)


def test_what_an_earlier_model_picked_out_does_not_speak_for_a_far_stratum():
    made = Made(5000, 150, WIDE, 0)
    rows, picked = made.drawn([8, 8, 6, 8, 6, 3]), np.flatnonzero(made.strata == 7)[:3]
    made.truth[picked] = True
    usual = made.estimate(rows, made.strata[rows])[0]
    carried, as_if_drawn = (
        made.estimate(np.r_[rows, picked], [*made.strata[rows], *[stratum] * 3])[0]
        for stratum in (0, 7)
    )
    assert carried == pytest.approx(usual, rel=0.05)
    assert as_if_drawn > 1.3 * usual


def test_a_yes_about_a_review_that_lists_the_finding_says_nothing_of_those_that_do_not():
    made = Made(5000, 150, [1, 1, 0.5, 0.5, 0.5, 0.1, 0, 0], 0)
    made.listed = made.truth & ~made.found
    rows = made.drawn([20, 20, 30, 30, 30, 20, 10])
    assert made.estimate(rows, made.strata[rows])[0] == pytest.approx(made.truth.mean(), rel=0.1)


@pytest.mark.parametrize(
    ("right", "asked", "failed"), [(0, 3, False), (0, 4, True), (3, 6, False), (8, 20, True)]
)
def test_a_finding_fails_only_where_it_is_surely_imprecise(right, asked, failed):
    answers = [Answer("1", "x", n < right, stratum=0) for n in range(asked)]
    answered = Answered(answers, None, np.full(asked, COUNTED), None, None, ())
    table = check_table(pd.DataFrame({"cluster": ["1"]}), {"1": answered})
    assert table[["right", "asked", "failed"]].iloc[0].tolist() == [right, asked, failed]
