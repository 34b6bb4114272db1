"""What the draws say, in terms that do not depend on how a chain numbers its subjects."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.reviews._data.arrays import Floats, Integers, dense, membership
from core.reviews._methods.clauses.sampler.chain import Draw
from core.reviews._methods.clauses.sampler.problem import RATE_PRIOR, Problem, average_link

_MOST_DRAWS = 400


class Estimate(NamedTuple):
    subjects: Integers  # of the topics: those that are together in most draws share one
    sureness: Floats  # for each topic, how often it is with the rest of its subject, or else alone
    counts: Floats  # (stances, topics)
    lifts: Floats  # (stances, topics): how many times likelier a stance makes a topic
    moods: Floats  # the share of reviews in each


def estimate(problem: Problem, draws: Sequence[Draw]) -> Estimate:
    stacked = Draw.stacked(draws[:: len(draws) // _MOST_DRAWS + 1])
    together = np.mean(stacked.subjects[:, :, None] == stacked.subjects[:, None], axis=0)
    subjects = average_link(together, 0.5)
    weights = dense(membership(subjects, subjects.max() + 1)) * problem.shares[:, None]
    likely = together @ (weights / weights.sum(axis=0))
    rates = RATE_PRIOR * problem.shares + stacked.counts.mean(axis=0)
    moods = 1 + stacked.ratings.mean(axis=0).sum(axis=1)
    return Estimate(
        subjects,
        likely[np.arange(len(subjects)), subjects] / likely.sum(axis=1),
        stacked.counts.mean(axis=0),
        (rates / rates.sum(axis=1, keepdims=True) / problem.shares).astype(np.float32),
        moods / moods.sum(),
    )
