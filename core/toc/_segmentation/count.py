"""How many sections a text has: a prior from a regression, and the evidence for each number."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from core.toc._segmentation.evidence import Floats
from core.toc._segmentation.search import path_sums
from core.toc._segmentation.spans import Spans

_STRETCH = 300  # words over which the density of a text is measured
_SPREAD = 0.3  # of the prior on the log of the count


@dataclass(frozen=True)
class CountModel:
    """The log of the count is linear in `count_features`, within the ranges that were learned."""

    weights: Floats  # the last is the intercept
    lowest: Floats
    highest: Floats

    def expected(self, features: Floats) -> float:
        return math.exp(
            features.clip(self.lowest, self.highest) @ self.weights[:-1] + self.weights[-1]
        )


def count_features(log_odds: Floats, words: list[list[str]], *, is_english: bool) -> Floats:
    """The log of the sections that the gaps suggest and, in English, of the text's density.

    That is the letters of new words in each stretch: a text that says little has long sections.
    """
    suggested = 1 + expit(log_odds[1:]).sum()
    if not is_english:
        return np.log([suggested])
    flat = [word for unit in words for word in unit]
    stretches = [flat[i : i + _STRETCH] for i in range(0, max(len(flat) - _STRETCH, 1), _STRETCH)]
    return np.log([suggested, np.mean([sum(map(len, set(s))) / len(s) for s in stretches])])


def count_support(spans: Spans, expected: int, most: int) -> Floats:
    """For each count from 1 to `most`, how well the text bears it out.

    Give each section a cost, and the model has a posterior over the count. The cost is a matter of
    taste, so it is summed out. A count then stands out if its cuts are clear and the next is not.
    """
    counts = np.arange(1, most + 1)
    sums = path_sums(spans.as_one_of(expected), most)[1:, -1]
    gains = np.diff(sums) if most > 1 else np.zeros(1)
    # Finely where gains are small and alike, which is where most counts are decided.
    costs = np.quantile(gains, np.linspace(0, 1, 8 * most))
    widths = np.gradient(costs) + 1e-9
    return np.asarray(counts * (widths @ softmax(sums - costs[:, None] * counts, axis=1)))


def likeliest_count(support: Floats, expected: float, fewest: int, most: int) -> int:
    """The mode of the support times a log-normal prior around `expected`."""
    counts = np.arange(fewest, most + 1)
    prior = -0.5 * (np.log(counts / expected) / _SPREAD) ** 2
    return int(counts[np.argmax(prior + np.log(support[counts - 1] + 1e-12))])
