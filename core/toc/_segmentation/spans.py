"""How good a section the text between any two candidate cuts would make."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from core.toc._segmentation.evidence import Content, Floats

Cuts = NDArray[np.int64]
"""Units before which the text may be cut, in order, with its start and its end."""

IMPOSSIBLE = -1e30
BARRED = -1000.0  # the log odds of a gap that is cut only if a given count cannot be met without it

_FEWEST_CANDIDATES, _CANDIDATES_FOR_EACH_SECTION = 160, 6
_WIDEST_RATIO = 2.5  # between a chapter of a recording and the mean
_SHORTEST_CHAPTER = 30  # seconds
_OPENING_WEIGHT = 0.9
_LENGTH_WEIGHTS = (-0.27, -0.5, 0)  # a polynomial in the log of the length over the mean length
_SLIVER, _SLIVER_WEIGHT = np.log(1 / 6), 6.0  # a reader wants no section far shorter than the rest
_MEANING_WEIGHT = 0.6
_WORDS_BESIDE_MEANING, _WORDS_ALONE = (0.01, 1.0), (0.013, 0.2)  # a weight and a Dirichlet prior


@dataclass(frozen=True)
class Spans:
    """At `[i, j]` of each matrix, the section that would run from cut `i` to cut `j`."""

    cuts: Cuts
    words: Floats
    scores: Floats  # of its opening and its cohesion, whatever the number of sections

    @classmethod
    def of(cls, content: Content, log_odds: Floats, count: int) -> "Spans":
        """Between the likeliest gaps, of which there are enough for `count` sections."""
        wanted = max(_FEWEST_CANDIDATES, _CANDIDATES_FOR_EACH_SECTION * count)
        cuts = _candidates(log_odds, max(min(wanted, most_sections(log_odds) - 1), count - 1))
        openings = np.concatenate([[0], log_odds[cuts[1:-1]], [0]])
        meanings = content.meanings()
        weight, prior = _WORDS_ALONE if meanings is None else _WORDS_BESIDE_MEANING
        scores = _OPENING_WEIGHT * openings[:, None] + weight * lexical_cohesion(
            content, cuts, prior
        )
        if meanings is not None:
            scores += _MEANING_WEIGHT * _semantic_cohesion(meanings, content.weights, cuts)
        scores[np.tril_indices(len(cuts))] = IMPOSSIBLE
        return cls(cuts, _between(content.words_before[cuts]).clip(1), scores)

    def as_one_of(self, count: int) -> Floats:
        """The scores, with that of the span's length among `count` sections."""
        relative = np.log(self.words * count / self.words[0, -1])
        slivers = _SLIVER_WEIGHT * (relative - _SLIVER).clip(max=0)
        return np.asarray(self.scores + np.polyval(_LENGTH_WEIGHTS, relative) + slivers)

    def unevenness(self, times: Floats, count: int) -> Floats:
        """What rules out a chapter far shorter or longer than the mean, while there is a choice."""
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


def lexical_cohesion(content: Content, cuts: Cuts, prior: float) -> Floats:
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


def _semantic_cohesion(meanings: NDArray[np.float32], weights: Floats, cuts: Cuts) -> Floats:
    """The variance that a span's own mean explains, shrunk for the shortest spans."""
    pieces = np.add.reduceat(meanings, cuts[:-1], dtype=np.float64)
    sums = np.vstack([np.zeros(meanings.shape[1]), np.cumsum(pieces, axis=0)])
    products = sums @ sums.T
    squared_norms = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    return np.asarray(squared_norms / (_between(np.append(0, np.cumsum(weights))[cuts]) + 4))


def _between(totals: NDArray[np.number]) -> Floats:
    return np.asarray(np.abs(np.subtract.outer(totals, totals)), dtype=float)
