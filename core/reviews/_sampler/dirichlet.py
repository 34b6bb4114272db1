"""A table of counts under Dirichlet priors, as θ and φ both have."""

import numpy as np
from scipy.special import gammaln

from core.reviews._sampler.kernels.arrays import Floats, Integers
from core.reviews._sampler.kernels.dirichlet import BLOCK, draw_gammas, sum_log_rising
from core.reviews._sampler.kernels.gamma import SCRATCH_ROWS
from core.reviews._sampler.workers import Workers

_TABULATED_COUNTS = 1024


class DirichletPrior:
    """The same in every cell of a table with a column for each topic."""

    def __init__(self, prior: float, topics: int) -> None:
        self.cells = np.full(topics, prior, dtype=np.float32)
        self._prior = float(np.float32(prior))
        self._table = log_rising(self._prior, np.arange(_TABULATED_COUNTS))

    def draw(self, counts: Integers, stream: np.uint64, out: Floats, workers: Workers) -> None:
        """Draw from the posterior into `out`, leaving it to be normalised."""

        def draw_blocks(first: int, last: int) -> None:
            scratch = np.empty((SCRATCH_ROWS + 1, BLOCK * len(self.cells)), dtype=np.float32)
            draw_gammas(first, last, counts, self.cells, stream, out, scratch)

        workers.share_rows(draw_blocks, -(-len(counts) // BLOCK), counts.size)

    def log_numerator(self, counts: Integers, workers: Workers) -> float:
        """The cells' part of the log probability of the counts, with the Dirichlet summed out."""
        sums = np.empty(len(counts))
        arguments = (counts, len(self.cells), self._prior, self._table, sums)
        workers.share_rows(sum_log_rising, len(counts), counts.size // 8, *arguments)
        return float(sums.sum())


def log_rising(start: float | Floats, steps: float | Floats | Integers) -> Floats:
    """The logarithm of start (start + 1) ... (start + steps - 1)."""
    return np.asarray(gammaln(start + steps) - gammaln(start))


def log_polya(counts: Floats | Integers, prior: float) -> float:
    """The log probability of a sequence with these counts, under a symmetric Dirichlet."""
    return float(log_rising(prior, counts).sum() - log_rising(prior * len(counts), counts.sum()))
