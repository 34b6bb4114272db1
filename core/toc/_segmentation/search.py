"""Cutting a text into sections: a semi-Markov model, decoded for least risk.

`Spans` scores every possible section, `find_cuts` chooses a given number of them, and
`count_support` says how well the text bears out each number.
"""

import heapq
import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, softmax

from core.toc._segmentation.evidence import UnitContent
from core.toc._segmentation.units import BARRED, Floats

Cuts = NDArray[np.int64]
"""Units before which the text may be cut, in order, with its start and its end."""

IMPOSSIBLE = -1e30

_FEWEST_CANDIDATES, _CANDIDATES_FOR_EACH_SECTION = 160, 6
_WIDEST_RATIO = 2.5  # between a chapter of a recording and the mean
_SHORTEST_CHAPTER = 30  # seconds
_OPENING_WEIGHT = 0.9
_LENGTH_WEIGHTS = (-0.27, -0.5, 0)  # a polynomial in the log of the length over the mean length
_SLIVER, _SLIVER_WEIGHT = np.log(1 / 6), 6.0  # a reader wants no section far shorter than the rest
_SEMANTIC_WEIGHT = 0.6
# The weight of lexical cohesion, and its Dirichlet prior.
_LEXICAL_WITH_EMBEDDINGS, _LEXICAL_ALONE = (0.01, 1.0), (0.013, 0.2)

MOST_AT_ONCE = 60  # the search is cubic in the number of sections

_SCORE_BESIDE_RISK = 0.03  # without it, an uncertain cut would go to a one-line section

_SPREAD = 0.3  # of the prior on the log of the count


@dataclass(frozen=True)
class Spans:
    """At `[i, j]` of each matrix, the section that would run from cut `i` to cut `j`."""

    cuts: Cuts
    words: Floats
    scores: Floats  # of its opening and its cohesion, whatever the number of sections

    @classmethod
    def of(cls, content: UnitContent, log_odds: Floats, count: int) -> "Spans":
        """Between the likeliest gaps, of which there are enough for `count` sections."""
        wanted = max(_FEWEST_CANDIDATES, _CANDIDATES_FOR_EACH_SECTION * count)
        cuts = _candidates(log_odds, max(min(wanted, most_sections(log_odds) - 1), count - 1))
        openings = np.concatenate([[0], log_odds[cuts[1:-1]], [0]])
        embeddings = content.centred_embeddings()
        weight, prior = _LEXICAL_ALONE if embeddings is None else _LEXICAL_WITH_EMBEDDINGS
        scores = _OPENING_WEIGHT * openings[:, None] + weight * lexical_cohesion(
            content, cuts, prior
        )
        if embeddings is not None:
            scores += _SEMANTIC_WEIGHT * _semantic_cohesion(embeddings, content.weights, cuts)
        scores[np.tril_indices(len(cuts))] = IMPOSSIBLE
        return cls(cuts, _between(content.words_before[cuts]).clip(1), scores)

    def as_one_of(self, count: int) -> Floats:
        """The scores, with that of the span's length among `count` sections."""
        relative = np.log(self.words * count / self.words[0, -1])
        slivers = _SLIVER_WEIGHT * (relative - _SLIVER).clip(max=0)
        return np.asarray(self.scores + np.polyval(_LENGTH_WEIGHTS, relative) + slivers)

    def unevenness(self, times: Floats, count: int) -> Floats:
        """A steep penalty for a chapter that is far shorter or longer than the mean."""
        seconds = _between(times[self.cuts]).clip(1)
        mean = seconds[0, -1] / count
        shortest = max(mean / _WIDEST_RATIO, min(_SHORTEST_CHAPTER, mean / 2))
        beyond = np.maximum(np.log(shortest / seconds), np.log(seconds / mean / _WIDEST_RATIO))
        return np.asarray(100 * beyond.clip(0))


def most_sections(log_odds: Floats) -> int:
    """How many can be made without a cut at a barred gap."""
    return 1 + int((log_odds[1:] > BARRED / 2).sum())


def _candidates(log_odds: Floats, most: int) -> Cuts:
    is_peak = log_odds >= np.maximum(np.roll(log_odds, 1), np.roll(log_odds, -1))
    best = np.argsort(-(log_odds + is_peak)[1:], kind="stable")[:most] + 1
    return np.array([0, *np.sort(best), len(log_odds)])


def lexical_cohesion(content: UnitContent, cuts: Cuts, prior: float) -> Floats:
    """Each span's Dirichlet-multinomial log likelihood, over that of uniformly drawn stems.

    This is the objective of Eisenstein and Barzilay (2008).
    """
    stems = content.stems
    order = np.argsort(stems, kind="stable")
    earlier_uses = np.empty_like(stems)
    earlier_uses[order] = np.arange(len(stems)) - np.searchsorted(stems[order], stems[order])
    uses_before_span = np.zeros(stems.max(initial=0) + 1, dtype=np.int64)
    mass = prior * len(uses_before_span)
    gain_of_repeat = np.log1p(np.arange(len(stems)) / prior)

    places = np.searchsorted(content.unit_of_stem, cuts)
    cohesion = np.zeros((len(cuts), len(cuts)))
    for row, first in enumerate(places[:-1]):
        repeats = earlier_uses[first:] - uses_before_span[stems[first:]]
        sizes = places[row:] - first
        gains = np.append(0, np.cumsum(gain_of_repeat[repeats]))[sizes]
        cohesion[row, row:] = gains - gammaln(sizes + mass) + gammaln(mass) + sizes * np.log(mass)
        np.add.at(uses_before_span, stems[first : places[row + 1]], 1)
    return cohesion


def _semantic_cohesion(embeddings: NDArray[np.float32], weights: Floats, cuts: Cuts) -> Floats:
    """The variance that a span's own mean explains, shrunk for the shortest spans."""
    pieces = np.add.reduceat(embeddings, cuts[:-1], dtype=np.float64)
    sums = np.vstack([np.zeros(embeddings.shape[1]), np.cumsum(pieces, axis=0)])
    products = sums @ sums.T
    squared_norms = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    return np.asarray(squared_norms / (_between(np.append(0, np.cumsum(weights))[cuts]) + 4))


def _between(totals: NDArray[np.number]) -> Floats:
    return np.asarray(np.abs(np.subtract.outer(totals, totals)), dtype=float)


# The cuts for a given number of sections


def find_cuts(
    content: UnitContent, log_odds: Floats, count: int, times: Floats | None = None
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
    utility = _expected_agreement(span_probabilities(scores, count), cuts, window)
    utility += _SCORE_BESIDE_RISK * scores
    if times is not None:
        utility -= spans.unevenness(times, count)
    return [int(cuts[i]) for i in best_path(utility, count)]


def cuts_within(
    fixed: list[int], content: UnitContent, log_odds: Floats, count: int, times: Floats | None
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
    """Each span's expected gain in 1 - Pk, from the pairs of units `window` apart that it holds."""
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


# The evidence for each number of sections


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
