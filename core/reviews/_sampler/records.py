"""What a chain remembers: a trace of every sweep, some clusterings, and sums of the last sweeps."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.reviews._sampler.kernels.arrays import Floats


class TraceRow(NamedTuple):
    """None of these depends on how the clusters are numbered."""

    log_joint: float
    coupling: float  # λ; NaN until the text is sampled
    moved: float  # phrases that changed cluster
    occupied: float  # clusters with a phrase in them
    together: float  # the share of pairs of phrases that are in one cluster


class Log:
    """Rows that are only ever added, so that another thread can read them without a lock."""

    def __init__(self, rows: NDArray[Any]) -> None:
        self._buffer = self.rows = rows

    def append(self, row: Any) -> None:
        filled = len(self.rows)
        if filled == len(self._buffer):
            room = np.empty((filled + 16, *self.rows.shape[1:]), dtype=self.rows.dtype)
            self._buffer = np.concatenate([self.rows, room])
        self._buffer[filled] = row
        self.rows = self._buffer[: filled + 1]


def is_kept(number_in_phase: int) -> bool:
    """Clusterings change most early in a phase. Keep the first 32, then 16 for each doubling."""
    return number_in_phase % (1 << max(0, number_in_phase.bit_length() - 5)) == 0


class RecentSums:
    """Sums over the last sweeps, in two blocks, so that a run can end at any sweep.

    When the newer block is full, the older is dropped.
    """

    def __init__(self, sweeps: int, **shapes: tuple[int, ...]) -> None:
        self._block = -(-sweeps // 2)
        self.arrays = {
            name: np.zeros((2, *shape), dtype=np.int64)
            for name, shape in {"sweeps": (), **shapes}.items()
        }

    @property
    def sweeps(self) -> int:
        return int(self.arrays["sweeps"].sum())

    def clear(self) -> None:
        for sums in self.arrays.values():
            sums.fill(0)

    def add(self, **values: NDArray[Any]) -> None:
        if self.arrays["sweeps"][1] == self._block:
            for sums in self.arrays.values():
                sums[0], sums[1] = sums[1], 0
        for name, value in {"sweeps": 1, **values}.items():
            self.arrays[name][1] += value

    def mean(self, name: str) -> Floats:
        return np.asarray(self.arrays[name].sum(axis=0) / max(1, self.sweeps))
