"""Cutting a text into a given number of sections: a semi-Markov model, decoded for least risk."""

import heapq
import math
from itertools import pairwise

import numpy as np

from core.toc._segmentation.evidence import Content, Floats
from core.toc._segmentation.spans import IMPOSSIBLE, Cuts, Spans

MOST_AT_ONCE = 60  # the search is cubic in the number of sections

_OTHER_READERS = (0.7, 1, 1.5)  # times as many sections
_FEWEST_FOR_OTHERS = 9  # with fewer sections, held-out texts gained nothing by them
_SCORE_BESIDE_RISK = 0.03  # risk alone would spend a doubtful cut on a one-line section


def find_cuts(
    content: Content, log_odds: Floats, count: int, times: Floats | None = None
) -> list[int]:
    """The first unit of each of `count` sections, then the end. `count` is at most the units.

    With the `times` of the units and of the end, the sections are of lengths that suit a player.
    """
    if count > MOST_AT_ONCE:
        return _cut_in_two_rounds(content, log_odds, count, times)
    spans = Spans.of(content, log_odds, count)
    cuts, worth = spans.cuts, _SCORE_BESIDE_RISK * spans.as_one_of(count)
    # Another reader would divide more finely or less, so the cuts that they share are the safest.
    ratios = _OTHER_READERS if count >= _FEWEST_FOR_OTHERS else (1,)
    others = [min(max(round(count * ratio), 1), len(cuts) - 1) for ratio in ratios]
    for other in others:
        chances = span_probabilities(spans.as_one_of(other), other)
        window = max(round(len(content) / other / 2), 1)
        worth += _expected_agreement(chances, cuts, window) / len(others)
    if times is not None:
        worth -= spans.unevenness(times, count)
    return [int(cuts[i]) for i in best_path(worth, count)]


def path_sums(scores: Floats, count: int) -> Floats:
    """At `[k, j]`, the log of the sum over all paths of `k` spans from the first cut to cut `j`."""
    sums = np.full((count + 1, len(scores)), IMPOSSIBLE)
    sums[0, 0] = 0
    for used in range(count):
        sums[used + 1] = _log_sum(sums[used][:, None] + scores)
    return sums


def span_probabilities(scores: Floats, count: int) -> Floats:
    """The chance that each span is a section, over all paths of `count` spans, first to last."""
    forward, backward = path_sums(scores, count), path_sums(scores[::-1, ::-1].T, count)[:, ::-1]
    chances = np.zeros_like(scores)
    for before, after in zip(forward[:-1], backward[-2::-1], strict=True):
        chances += _exp(before[:, None] + scores + after - forward[-1, -1])
    return chances


def best_path(scores: Floats, count: int) -> list[int]:
    """The cuts of the best `count` spans from the first cut to the last."""
    totals = np.append(0, np.full(len(scores) - 1, IMPOSSIBLE))
    steps_back = []
    for _ in range(count):
        options = totals[:, None] + scores
        steps_back.append(options.argmax(axis=0))
        totals = options.max(axis=0)
    path = [len(scores) - 1]
    for step in reversed(steps_back):
        path.append(int(step[path[-1]]))
    return path[::-1]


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


def _cut_in_two_rounds(
    content: Content, log_odds: Floats, count: int, times: Floats | None
) -> list[int]:
    parts = list(pairwise(find_cuts(content, log_odds, math.ceil(2 * count / MOST_AT_ONCE), times)))
    contents = [content.part(first, end) for first, end in parts]
    cuts = [0]
    for (first, end), part, share in zip(parts, contents, _share_out(count, contents), strict=True):
        own_times = None if times is None else times[first : end + 1]
        cuts += [first + cut for cut in find_cuts(part, log_odds[first:end], share, own_times)[1:]]
    return cuts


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
