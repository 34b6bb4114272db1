"""Cutting a text into a given number of sections: a semi-Markov model, decoded for least risk."""

import heapq
import math
from itertools import pairwise

import numpy as np

from core.toc._segmentation.evidence import Content, Floats
from core.toc._segmentation.spans import IMPOSSIBLE, Cuts, Spans, most_sections

MOST_AT_ONCE = 60  # the search is cubic in the number of sections

_SCORE_BESIDE_RISK = 0.03  # risk alone would spend a doubtful cut on a one-line section


def find_cuts(
    content: Content, log_odds: Floats, count: int, times: Floats | None = None
) -> list[int]:
    """The first unit of each of `count` sections, then the end. `count` is at most the units.

    With the `times` of the units and of the end, the sections are of lengths that suit a player.
    """
    if count == 1:
        return [0, len(content)]
    if count > MOST_AT_ONCE:
        coarse = find_cuts(content, log_odds, math.ceil(2 * count / MOST_AT_ONCE), times)
        return cuts_within(coarse, content, log_odds, count, times)
    spans = Spans.of(content, log_odds, count)
    cuts, scores = spans.cuts, spans.as_one_of(count)
    window = max(round(len(content) / count / 2), 1)
    worth = _expected_agreement(span_probabilities(scores, count), cuts, window)
    worth += _SCORE_BESIDE_RISK * scores
    if times is not None:
        worth -= spans.unevenness(times, count)
    return [int(cuts[i]) for i in best_path(worth, count)]


def cuts_within(
    fixed: list[int], content: Content, log_odds: Floats, count: int, times: Floats | None
) -> list[int]:
    """As `find_cuts`, with the `fixed` cuts among them. Those include the start and the end."""
    parts = list(pairwise(fixed))
    room = [(most_sections(log_odds[first:end]), end - first) for first, end in parts]
    shares = _share_out(count, np.diff(content.words_before[fixed]).tolist(), room)
    cuts = [0]
    for (first, end), share in zip(parts, shares, strict=True):
        own_times = None if times is None else times[first : end + 1]
        own = find_cuts(content.part(first, end), log_odds[first:end], share, own_times)
        cuts += [first + cut for cut in own[1:]]
    return cuts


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


def _share_out(count: int, words: list[int], room: list[tuple[int, int]]) -> list[int]:
    """Give each further section to the part whose sections are longest.

    A part's `room` is the most sections that it should have, and the most that it can.
    """
    shares = [1] * len(words)

    def claim(part: int) -> tuple[bool, bool, float, int]:
        should, can = room[part]
        return shares[part] >= can, shares[part] >= should, -words[part] / shares[part], part

    claims = sorted(map(claim, range(len(words))))
    for _ in range(count - len(words)):
        part = claims[0][-1]
        shares[part] += 1
        heapq.heapreplace(claims, claim(part))
    return shares


def _log_sum(terms: Floats) -> Floats:
    largest = terms.max(axis=0)
    return np.asarray(largest + np.log(_exp(terms - largest).sum(axis=0)))


def _exp(exponents: Floats) -> Floats:
    return np.asarray(np.exp(exponents.clip(-60, 0)))  # underflow takes a slow path
