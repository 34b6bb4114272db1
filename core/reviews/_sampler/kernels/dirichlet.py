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
    """Gamma(count + prior) for some blocks of rows: Dirichlet draws once they are normalised."""
    cells, columns = scratch[-1], len(prior)
    for block in range(first, last):
        rows = range(block * BLOCK, min(len(counts), (block + 1) * BLOCK))
        for place, row in enumerate(rows):
            shapes = cells[place * columns :]
            for column in range(columns):
                shapes[column] = np.float32(counts[row, column]) + prior[column]
        replace_by_gammas(cells[: len(rows) * columns], bits(stream, block), scratch)
        for place, row in enumerate(rows):
            draws = cells[place * columns :]
            for column in range(columns):
                out[row, column] = draws[column]


@kernel
def sum_log_rising(
    first: int, last: int, counts: Integers, columns: int, prior: float, table: Floats, out: Floats
) -> None:
    """Each row's sum of log Γ(count + prior) - log Γ(prior). `table` holds it for small counts."""
    for row in range(first, last):
        total = 0.0
        for column in range(columns):
            count = counts[row, column]
            if count < len(table):
                total += table[count]
            else:
                total += math.lgamma(count + prior) - math.lgamma(prior)
        out[row] = total
