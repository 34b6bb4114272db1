"""Cutting a text into a given number of sections: a semi-Markov model, decoded for least risk."""

import heapq
import math
from itertools import pairwise

import numpy as np

from core.toc._segmentation.evidence import Content, Floats
from core.toc._segmentation.spans import Cuts, span_scores

_FEWEST_CANDIDATES, _CANDIDATES_FOR_EACH_SECTION = 160, 6
_MOST_AT_ONCE = 60  # the search is cubic in the number of sections
_SCORE_BESIDE_RISK = 0.03  # risk alone would spend a doubtful cut on a one-line section
_IMPOSSIBLE = -1e30


def find_cuts(content: Content, log_odds: Floats, count: int) -> list[int]:
    """The first unit of each of `count` sections, then the end. `count` is at most the units."""
    if count > _MOST_AT_ONCE:
        return _cut_in_two_rounds(content, log_odds, count)
    cuts = _candidates(log_odds, max(_FEWEST_CANDIDATES, _CANDIDATES_FOR_EACH_SECTION * count))
    scores = span_scores(content, log_odds, cuts, count)
    scores[np.tril_indices(len(cuts))] = _IMPOSSIBLE
    window = max(round(len(content) / count / 2), 1)
    agreement = _expected_agreement(span_probabilities(scores, count), cuts, window)
    return [int(cuts[i]) for i in best_path(agreement + _SCORE_BESIDE_RISK * scores, count)]


def span_probabilities(scores: Floats, count: int) -> Floats:
    """The chance that each span is a section, over all paths of `count` spans, first to last."""
    forward = np.full((count + 1, len(scores)), _IMPOSSIBLE)
    backward = forward.copy()
    forward[0, 0] = backward[0, -1] = 0
    for used in range(count):
        forward[used + 1] = _log_sum(forward[used][:, None] + scores)
        backward[used + 1] = _log_sum(backward[used][:, None] + scores.T)
    chances = np.zeros_like(scores)
    for before, after in zip(forward[:-1], backward[-2::-1], strict=True):
        chances += _exp(before[:, None] + scores + after - forward[-1, -1])
    return chances


def best_path(scores: Floats, count: int) -> list[int]:
    """The cuts of the best `count` spans from the first cut to the last."""
    totals = np.append(0, np.full(len(scores) - 1, _IMPOSSIBLE))
    steps_back = []
    for _ in range(count):
        options = totals[:, None] + scores
        steps_back.append(options.argmax(axis=0))
        totals = options.max(axis=0)
    path = [len(scores) - 1]
    for step in reversed(steps_back):
        path.append(int(step[path[-1]]))
    return path[::-1]


def _candidates(log_odds: Floats, most: int) -> Cuts:
    is_peak = log_odds >= np.maximum(np.roll(log_odds, 1), np.roll(log_odds, -1))
    best = np.argsort(-(log_odds + is_peak)[1:], kind="stable")[:most] + 1
    return np.array([0, *np.sort(best), len(log_odds)])


def _expected_agreement(chances: Floats, cuts: Cuts, window: int) -> Floats:
    """What a span gains by holding together units `window` apart that probably belong together."""
    holds_window = cuts - cuts[:, None] > window
    starts, ends = np.nonzero(holds_window)
    changes = np.zeros(cuts[-1] + 1)
    np.add.at(changes, cuts[starts], chances[starts, ends])
    np.add.at(changes, cuts[ends] - window, -chances[starts, ends])
    together = np.cumsum(changes)
    gains = np.append(0, np.cumsum(2 * together - 1)) / window
    return np.where(holds_window, gains[(cuts - window).clip(0)] - gains[cuts][:, None], 0)


def _cut_in_two_rounds(content: Content, log_odds: Floats, count: int) -> list[int]:
    parts = list(pairwise(find_cuts(content, log_odds, math.ceil(2 * count / _MOST_AT_ONCE))))
    contents = [content.part(first, end) for first, end in parts]
    shares = _share_out(count, contents)
    return [0] + [
        first + cut
        for (first, end), part, share in zip(parts, contents, shares, strict=True)
        for cut in find_cuts(part, log_odds[first:end], share)[1:]
    ]


def _share_out(count: int, parts: list[Content]) -> list[int]:
    """Give each further section to the part whose sections are longest, while it has units."""
    shares = [1] * len(parts)
    longest = [(-float(part.words_before[-1]), index) for index, part in enumerate(parts)]
    heapq.heapify(longest)
    for _ in range(count - len(parts)):
        _, index = heapq.heappop(longest)
        while shares[index] == len(parts[index]):
            _, index = heapq.heappop(longest)
        shares[index] += 1
        heapq.heappush(longest, (-parts[index].words_before[-1] / shares[index], index))
    return shares


def _log_sum(terms: Floats) -> Floats:
    largest = terms.max(axis=0)
    return np.asarray(largest + np.log(_exp(terms - largest).sum(axis=0)))


def _exp(exponents: Floats) -> Floats:
    return np.asarray(np.exp(exponents.clip(-60, 0)))  # underflow takes a slow path
