"""Drawing θ and φ from their counts, and integrating them out for the log joint."""

import math

import numpy as np

from core.reviews._sampler.kernels.arrays import Floats, Integers
from core.reviews._sampler.kernels.compiling import kernel
from core.reviews._sampler.kernels.random import bits, gamma

_SMALLEST = 1e-12  # keeps products of draws clear of float32's slow subnormal numbers


@kernel
def draw_gammas(
    first: int, last: int, counts: Integers, prior: Floats, stream: np.uint64, out: Floats
) -> None:
    """Gamma(count + prior) for some rows: Dirichlet draws once they are normalised.

    `prior` has a row for each row of `counts`, or one for all.
    """
    for row in range(first, last):
        shapes = prior[row if len(prior) > 1 else 0]
        row_stream = bits(stream, row)
        for column in range(len(shapes)):
            value = gamma(
                counts[row, column] + np.float64(shapes[column]), bits(row_stream, column)
            )
            out[row, column] = value if value > _SMALLEST else _SMALLEST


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
