"""Gamma draws by Marsaglia and Tsang's method, many at a time."""

import math

import numpy as np

from core.reviews._sampler.kernels.arrays import Floats
from core.reviews._sampler.kernels.compiling import helper
from core.reviews._sampler.kernels.elementary import exp, log, sine
from core.reviews._sampler.kernels.random import bits, fill_uniform, uniform

SCRATCH_ROWS = 4

_SMALLEST = np.float32(1e-12)  # keeps products of draws clear of float32's slow subnormal numbers
_ONE, _THIRD, _HALF = np.float32(1), np.float32(1 / 3), np.float32(0.5)


@helper
def replace_by_gammas(shapes: Floats, stream: np.uint64, scratch: Floats) -> None:
    """The first try has no branch, so it vectorises. The few in doubt are settled one by one."""
    for row in range(SCRATCH_ROWS):
        fill_uniform(bits(stream, -1 - row), scratch[row])
    normals, tests, shrinkages, values = scratch[0], scratch[1], scratch[2], scratch[3]
    for cell in range(len(shapes)):  # Box and Muller's normal
        angle = np.float32(math.pi) * (values[cell] - _HALF)
        normals[cell] = np.sqrt(np.float32(-2) * log(normals[cell])) * sine(angle)
    for cell in range(len(shapes)):  # Gamma(a) is Gamma(a + 1) times a uniform to the 1 / a
        power = max(log(shrinkages[cell]) / shapes[cell], np.float32(-60))
        shrinkages[cell] = exp(power if shapes[cell] < 1 else np.float32(0))
    for cell in range(len(shapes)):
        values[cell] = _first_try(_centre(shapes[cell]), normals[cell], tests[cell])
    for cell in range(len(shapes)):
        if not values[cell]:
            centre, normal = np.float64(_centre(shapes[cell])), np.float64(normals[cell])
            values[cell] = _settle(centre, normal, np.float64(tests[cell]), bits(stream, cell))
    for cell in range(len(shapes)):
        shapes[cell] = max(values[cell] * shrinkages[cell], _SMALLEST)


@helper
def _centre(shape: np.float32) -> np.float32:
    return (shape + _ONE if shape < 1 else shape) - _THIRD


@helper
def _first_try(centre: np.float32, normal: np.float32, test: np.float32) -> np.float32:
    """The draw, or 0 if it is in doubt.

    Taylor's remainder puts the log acceptance above -normal⁴ / (108 centre min(1, root)).
    """
    root, square = _ONE + _THIRD * normal / np.sqrt(centre), normal * normal
    certain = square * square < (_ONE - test) * np.float32(108) * centre * min(_ONE, root)
    return centre * root * root * root if certain else np.float32(0)


@helper
def _settle(centre: float, normal: float, test: float, stream: np.uint64) -> float:
    """The exact test, and new tries until one passes."""
    position = 0
    while True:
        root = 1 + normal / math.sqrt(9 * centre)
        cube = root * root * root
        if root > 0 and math.log(test) < normal * normal / 2 + centre * (1 - cube + math.log(cube)):
            return centre * cube
        radius = math.sqrt(-2 * math.log(uniform(stream, position)))
        normal = radius * math.cos(math.pi * uniform(stream, position + 1))
        test = uniform(stream, position + 2)
        position += 3
