import itertools

import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from core._statistics import sign_test
from core.reviews._evaluation.measures import (
    PhraseScores,
    joint_thresholds,
    measure_answers,
    rand_indices,
)
from core.reviews._evaluation.questions import Questions, _balanced


def test_marks_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth, weights = random.random((90, 4)) < [0.1, 0.2, 0.4, 0.6], random.random((90, 4))
    scores = (random.random((90, 4)) + truth / 3).round(1)
    said = scores > 0.7
    marks = measure_answers(
        PhraseScores(scores, said), Questions(np.arange(90), np.arange(4), truth, weights)
    )

    precision, recall, f_score, _ = precision_recall_fscore_support(
        truth.ravel(), said.ravel(), sample_weight=weights.ravel(), average="binary"
    )
    auc = roc_auc_score(truth, scores, average="weighted")
    assert marks[:4] == pytest.approx((recall, precision, f_score, auc))


def test_the_sign_test_does_not_favour_blindly_saying_yes_less_often():
    random = np.random.default_rng(0)
    asked = _balanced(random.random((600, 40)) < 0.03, np.arange(40))
    always, mostly = np.ones((600, 40)), np.tile(np.arange(40) >= 4, (600, 1))
    marks = [measure_answers(PhraseScores(said, said), asked).by_group for said in (mostly, always)]

    test = sign_test(*marks)
    assert test.better < test.worse


def test_thresholds_are_the_best_of_all_combinations():
    random = np.random.default_rng(1)
    scores, asked = random.random((12, 3)).round(1), random.random((12, 3))
    right = asked * (random.random((12, 3)) < scores**2)

    def f_score(thresholds):
        said = scores >= thresholds
        return 2 * right[said].sum() / (asked[said].sum() + right.sum())

    best = max(map(f_score, itertools.product(*np.vstack([scores, [2, 2, 2]]).T)))
    found = joint_thresholds(scores, right, asked, right.sum(), borrowed=0)
    assert f_score(found) == pytest.approx(best)


def test_a_cluster_with_no_positive_is_cut_where_the_others_are():
    scores = np.tile(np.arange(10.0), (2, 1)).T
    right = np.c_[scores[:, 0] >= 7, np.zeros(10)]
    asked = np.c_[np.ones(10), np.zeros(10)]
    assert joint_thresholds(scores, right, asked, 3).tolist() == [6.5, 6.5]


def test_unplaced_phrases_stand_alone():
    gold = {"a": "x", "b": "x", "c": "y", "d": "y"}
    indices = rand_indices(list(gold), gold, {"a": "1", "b": "1"})
    assert indices == pytest.approx({"rand": 5 / 6, "adjusted_rand": 4 / 7})
