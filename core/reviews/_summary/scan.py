"""Where a share changed: Kulldorff's scan statistic over time, with a permutation null.

Each window of days is set against the days around it by a likelihood ratio. A ratio counts if it
beats the largest, over all windows, properties and products, that shuffled dates give. A series is
then cut at that window, and each part is scanned again: Olshen's circular binary segmentation.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import chdtri

from core.reviews._data.arrays import Flags, Floats, Integers, totals_by, true_cells

YEAR, RECENT = 365, 183  # days
FEWEST_IN_A_WINDOW = 10  # reviews
CLEAR = chdtri(1, 0.001) / 2  # the ratio of one comparison that chance gives once in a thousand

# Recent rises are what people act on, so they get most of the false alarms. Together these stay
# far enough under one in twenty that a count of a few hundred runs shows it.
_FALSE_ALARMS = (0.025, 0.01)
_SHUFFLES, _SHUFFLES_OF_MANY, _MANY = 199, 99, 100_000  # reviews
_SHUFFLED_AT_ONCE = 60_000  # reviews
_PARTS = 32  # of equally many reviews, of which the windows are made
_WIDTHS = (1, 2, 3, 4, 6, 8, 12, 16)  # in parts
_REACHES = (3, 12)  # the time that a window is set against, in its own lengths
LEAST_FACTOR = 1.25  # in a large file, chance explains not even a change that nobody would mind
_DEPTH = 4


class Limits(NamedTuple):
    """The ratios that shuffled dates seldom exceed."""

    recent_rise: float
    other: float


def log_ratio(found: Sequence[Any], expected: Sequence[Any], reviews: Any) -> Floats:
    """The log likelihood ratio of two rates to one, negative where the first is the lower.

    `found` and `expected` are pairs. It is Poisson's, scaled to the variance of a binomial.
    """
    total, tiny = found[0] + found[1], 1e-9
    parts = [(each + tiny) / (expected[0] + expected[1] + 2 * tiny) for each in expected]
    one, other = (
        k * np.log((k + tiny) / (total * part + tiny)) for k, part in zip(found, parts, strict=True)
    )
    ratio = (one + other) / (1 - total / (reviews + 1))
    return np.asarray(np.copysign(ratio, found[0] - total * parts[0]))


@dataclass(frozen=True, eq=False)
class Series:
    """Running totals, of which row i counts the reviews before `days[i]`.

    A window is four rows: where the time around it starts, its own start and end, and where the
    time around it ends.
    """

    days: Integers  # those that have a review
    reviews: Floats
    found: Floats  # (days + 1, properties)
    expected: Floats  # the same, if no product ever changed

    @classmethod
    def of(cls, products: Integers, days: Integers, found: Flags) -> "Series":
        distinct, places = np.unique(days, return_inverse=True)
        _, products, sizes = np.unique(products, return_inverse=True, return_counts=True)
        shares = totals_by(products, found, len(sizes)) / sizes[:, None]
        expected = sparse.csr_array((np.ones(len(days)), (places, products))) @ shares
        daily = np.bincount(places), totals_by(places, found, len(distinct)), expected
        return cls(distinct, *(np.insert(d.cumsum(axis=0, dtype=float), 0, 0, 0) for d in daily))

    def only(self, column: int) -> "Series":
        return replace(self, found=self.found[:, [column]], expected=self.expected[:, [column]])

    @property
    def end(self) -> int:
        return len(self.days)

    @cached_property
    def now(self) -> int:
        """The last day, whatever a few mistyped years may say."""
        latest = np.searchsorted(self.reviews, self.reviews[-1] - FEWEST_IN_A_WINDOW, "right")
        return int(self.days[self.days <= self.days[max(latest - 1, 0)] + YEAR][-1])

    def share(self, start: int, end: int) -> float:
        """Of the first property, with the mix of products held equal."""
        found, expected = (t[end, 0] - t[start, 0] for t in (self.found, self.expected))
        return float(min(self.found[-1, 0] / self.reviews[-1] * found / max(expected, 1e-9), 1))

    def ratios(self, windows: Integers, found: Floats | None = None) -> Floats:
        """(windows, properties). `found` is (..., windows, 4, properties), in place of its own."""
        found = self.found[windows] if found is None else found
        expected, reviews = self.expected[windows], self.reviews[windows].astype(found.dtype)
        return log_ratio(
            _inside_and_around(found),
            [part.astype(found.dtype) for part in _inside_and_around(expected)],
            reviews[:, 3:] - reviews[:, :1],
        )

    def windows(self, first: int, last: int) -> Integers:
        """Those to scan between two rows. The latest are the most finely spaced."""
        low, size = self.reviews[first], self.reviews[last] - self.reviews[first]
        parts = int(np.clip(size // FEWEST_IN_A_WINDOW, 1, _PARTS))
        edges = np.unique(np.searchsorted(self.reviews, low + size * np.arange(parts + 1) / parts))
        inner = [
            (edges[start], edges[start + width])
            for width in _WIDTHS
            for start in range(0, len(edges) - width - 1, max(width // 4, 1))
        ]
        tails = FEWEST_IN_A_WINDOW * 2 ** np.arange(0, np.log2(size / FEWEST_IN_A_WINDOW), 0.5)
        starts = np.r_[
            edges[1:-1:2], np.searchsorted(self.reviews, low + size - tails, "right") - 1
        ]
        found = [self.around(starts, last, first, last, reach) for reach in _REACHES]
        if inner:
            starts, ends = np.transpose(inner)
            found.append(self.around(starts, ends, first, last, _REACHES[0]))
        windows = np.unique(np.vstack(found), axis=0)
        sizes = _inside_and_around(self.reviews[windows][..., None])
        return np.asarray(windows[np.minimum(*sizes)[:, 0] >= FEWEST_IN_A_WINDOW])

    def around(
        self, start: ArrayLike, end: ArrayLike, first: int, last: int, reach: int = _REACHES[-1]
    ) -> Integers:
        """Windows with the time around them: a year at most, unless they are longer themselves."""
        start, end = np.broadcast_arrays(np.atleast_1d(start), end)
        # Days without reviews are skipped, or nothing would be set against what follows a gap.
        before, after = self.days[(start - 1).clip(0)], self.days[end.clip(max=self.end - 1)]
        length = self.days[end - 1] - self.days[start] + 1
        span = np.minimum(reach * length, np.maximum(length, YEAR))
        low = np.searchsorted(self.days, before - span, "right").clip(first)
        high = np.searchsorted(self.days, after + span).clip(max=last)
        return np.column_stack([low, start, end, high])

    def strengths(self, windows: Integers, ratios: Floats) -> Floats:
        """(2, ...): the ratios of the recent rises, and of the falls, older rises and bursts."""
        _, start, end, high = windows.T[..., None]
        is_late = (self.days[start] > self.now - RECENT) & (
            2 * self.reviews[start] >= self.reviews[-1]
        )
        is_recent = is_late & (end == self.end)
        return np.stack(
            [ratios * is_recent, np.maximum(ratios * ~is_recent, -ratios * (end == high))]
        )

    def cuts(self, limits: Limits) -> list[int]:
        """The rows at which the first property's share changed, between 0 and `end`."""
        cuts = [0, *sorted(self._cuts(0, self.end, limits, _DEPTH)), self.end]
        # A window may stand out by one of its edges alone.
        while len(cuts) > 2:
            steps = [abs(self.step(*cuts[n : n + 3])[0]) for n in range(len(cuts) - 2)]
            if min(steps) >= min(CLEAR, *limits):
                break
            del cuts[1 + int(np.argmin(steps))]
        return cuts

    def step(self, first: int, cut: int, last: int) -> tuple[float, int]:
        """The ratio of what follows a cut to the time just before it, and where that starts."""
        windows = np.vstack([self.around(cut, last, first, last, reach) for reach in _REACHES])
        ratios = self.ratios(windows)[:, 0]
        best = np.abs(ratios).argmax()
        low, high = sorted([self.share(windows[best, 0], cut), self.share(cut, last)])
        return float(ratios[best] * (high >= LEAST_FACTOR * low)), int(windows[best, 0])

    def beyond(self, windows: Integers, limits: Limits) -> Floats:
        """(windows, properties): the ratios that exceed their limit, and 0 for the others."""
        strengths = self.strengths(windows, self.ratios(windows))
        return np.asarray((strengths * (strengths > np.array(limits)[:, None, None])).max(axis=0))

    def _cuts(self, first: int, last: int, limits: Limits, depth: int) -> Iterator[int]:
        windows = self.windows(first, last)
        ratios = self.beyond(windows, limits)
        if not ratios.any() and last < self.end:
            # When the level before a proven change began is one question, and not thousands.
            steps = np.abs(self.ratios(windows)) * (windows[:, 2:3] == last)
            ratios = steps * (steps > CLEAR)
        if not depth or not ratios.any():
            return
        cuts = sorted({first, *self._to_the_day(windows[ratios.argmax()])[1:3].tolist(), last})
        yield from cuts[1:-1]
        for start, end in pairwise(cuts):
            yield from self._cuts(start, end, limits, depth - 1)

    def _to_the_day(self, window: Integers) -> Integers:
        """Moves each inner edge in turn to its likeliest day."""
        sign = np.sign(self.ratios(window[None]))
        for edge in (1, 2, 1):
            if window[edge] in (days := range(window[edge - 1] + 1, window[edge + 1])):
                moved = np.tile(window, (len(days), 1))
                moved[:, edge] = days
                sizes = self.reviews[moved[:, 2]] - self.reviews[moved[:, 1]]
                ratios = sign * self.ratios(moved)
                window = moved[(ratios[:, 0] * (sizes >= FEWEST_IN_A_WINDOW)).argmax()]
        return window


def _inside_and_around(totals: Floats) -> tuple[Floats, Floats]:
    inside = totals[..., 2, :] - totals[..., 1, :]
    return inside, totals[..., 3, :] - totals[..., 0, :] - inside


def limits_by_shuffling(
    products: Integers, days: Integers, found: Flags, scanned: Sequence[tuple[slice, Series]]
) -> Limits:
    """Dates are shuffled within each product. The reviews come in the order of their products."""
    count = _SHUFFLES if len(days) < _MANY else _SHUFFLES_OF_MANY
    scans = [_ShuffledScan(series, rows, days, found) for rows, series in scanned]
    keys = products.astype(np.min_scalar_type(products.max()))  # small integers sort by radix
    draw, rows = np.random.default_rng(0), np.arange(len(days), dtype=np.int32)
    at_once = int(np.clip(_SHUFFLED_AT_ONCE // len(days), 1, 50))

    def scanned_after(shuffles: Sequence[Integers]) -> Floats:
        orders = np.array([each.take(keys.take(each).argsort(kind="stable")) for each in shuffles])
        return np.asarray(np.max([scan.largest(orders) for scan in scans], axis=0))

    with ThreadPoolExecutor(1) as pool:  # which scans while the next shuffles are drawn
        parts: list[Future[Floats]] = []
        for done in range(0, count, at_once):
            shuffles = [draw.permutation(rows) for _ in range(min(at_once, count - done))]
            wait(parts[-1:])
            parts.append(pool.submit(scanned_after, shuffles))
    largest = np.vstack([part.result() for part in parts], dtype=float)
    largest.sort(axis=0)
    # The margin is for ties, which the shuffles' shorter floats would break.
    return Limits(
        *(
            1.001 * largest[-int(rate * (count + 1)), n] + 1e-3
            for n, rate in enumerate(_FALSE_ALARMS)
        )
    )


class _ShuffledScan:
    def __init__(self, series: Series, rows: slice, days: Integers, found: Flags) -> None:
        present = np.flatnonzero(series.found[-1])
        self._series = replace(series, expected=series.expected[:, present])
        self._windows, self._first = series.windows(0, series.end), rows.start
        edges, self._edges = np.unique(self._windows, return_inverse=True)
        places = np.searchsorted(edges, np.searchsorted(series.days, days[rows]), "right")
        self._shape = len(edges) + 1, len(present)
        self._cells = (places * len(present)).astype(np.int32)
        self._rows, self._columns = true_cells(found[rows].take(present, axis=1))

    def largest(self, orders: Integers) -> Floats:
        """(shuffles, 2). Each row of `orders` says whose date each review takes."""
        size = self._shape[0] * self._shape[1]
        dated = orders.take(self._first + self._rows, axis=1) - self._first
        cells = self._cells.take(dated) + self._columns
        counts = np.array([np.bincount(each, minlength=size) for each in cells])
        totals = counts.reshape(len(orders), *self._shape).cumsum(axis=1, dtype=np.float32)
        ratios = self._series.ratios(self._windows, totals[:, self._edges.reshape(-1, 4)])
        extremes = np.stack([ratios.max(axis=2, initial=0), ratios.min(axis=2, initial=0)], axis=2)
        return np.asarray(
            self._series.strengths(self._windows, extremes).max(axis=(2, 3), initial=0).T
        )
