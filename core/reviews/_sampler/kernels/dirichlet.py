"""Drawing θ and φ from their counts, and integrating them out for the log joint."""

import math

import numpy as np

from core.reviews._sampler.kernels.arrays import Floats, Integers
from core.reviews._sampler.kernels.compiling import kernel
from core.reviews._sampler.kernels.gamma import replace_by_gammas
from core.reviews._sampler.kernels.random import bits

BLOCK = 32  # rows that share a random stream, and are drawn together


@kernel
def draw_gammas(
    first: int,
    last: int,
    counts: Integers,
    prior: Floats,
    stream: np.uint64,
    out: Floats,
    scratch: Floats,
) -> None:
    """Gamma(count + prior) for some blocks of rows: Dirichlet draws once they are normalised.

    `prior` has a row for each row of `counts`, or one for all.
    """
    cells, columns = scratch[-1], prior.shape[1]
    for block in range(first, last):
        rows = range(block * BLOCK, min(len(counts), (block + 1) * BLOCK))
        for place, row in enumerate(rows):
            added, shapes = prior[row if len(prior) > 1 else 0], cells[place * columns :]
            for column in range(columns):
                shapes[column] = np.float32(counts[row, column]) + added[column]
        replace_by_gammas(cells[: len(rows) * columns], bits(stream, block), scratch)
        for place, row in enumerate(rows):
            draws = cells[place * columns :]
            for column in range(columns):
                out[row, column] = draws[column]


@kernel
def sum_log_rising(
    first: int, last: int, counts: Integers, prior: Floats, usual: float, table: Floats, out: Floats
) -> None:
    """Each row's sum of log Γ(count + prior) - log Γ(prior). `table` holds it for `usual`."""
    for row in range(first, last):
        shapes = prior[row if len(prior) > 1 else 0]
        total = 0.0
        for column in range(len(shapes)):
            count, shape = counts[row, column], np.float64(shapes[column])
            if shape == usual and count < len(table):
                total += table[count]
            elif count:
                total += math.lgamma(count + shape) - math.lgamma(shape)
        out[row] = total
