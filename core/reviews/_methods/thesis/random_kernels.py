"""Compiled random draws: uniform, categorical and gamma (by Marsaglia and Tsang's method).

They have no state: each is a hash of a stream and a position in it (SplitMix64). A number can name
a stream in turn, so every document and word has its own, and threads do not change the result.

Single-precision log, exp and sine are written as plain arithmetic, because a call to the maths
library would keep a loop from vectorising.
"""

import math

import numpy as np

from core.reviews._data.arrays import Floats
from core.reviews._methods.compiling import helper

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)
_TWO_MANTISSAS = np.uint64(0x007FFFFF007FFFFF)
_TWO_ONES = np.uint64(0x3F8000003F800000)
_NEGLIGIBLE = -36.0  # a log weight this far below the best is lost in rounding

_LOG_2 = np.float32(math.log(2))
_ROOT_HALF_BITS = np.float32(math.sqrt(0.5)).view(np.int32)
_MANTISSA_BITS = np.int32(23)

# Taylor series, with the highest power first
_TWICE_ARTANH = tuple(np.float32(2 / n) for n in range(9, 0, -2))
_EXP = tuple(np.float32(1 / math.factorial(n)) for n in range(6, -1, -1))
_SINE = tuple(np.float32((-1) ** (n // 2) / math.factorial(n)) for n in range(11, 0, -2))

SCRATCH_ROWS = 4

_SMALLEST = np.float32(1e-12)  # keeps products of draws clear of float32's slow subnormal numbers
_ONE, _THIRD, _HALF = np.float32(1), np.float32(1 / 3), np.float32(0.5)


@helper
def bits(stream: np.uint64, position: int) -> np.uint64:
    value = stream + np.uint64(position) * _STEP
    value = (value ^ (value >> np.uint64(30))) * _FIRST_MIX
    value = (value ^ (value >> np.uint64(27))) * _SECOND_MIX
    return value ^ (value >> np.uint64(31))


@helper
def uniform(stream: np.uint64, position: int) -> float:
    """Strictly between 0 and 1."""
    return (np.int64(bits(stream, position) >> np.uint64(12)) + 0.5) * 2.0**-52


@helper
def fill_uniform(stream: np.uint64, out: Floats) -> None:
    """Float32 values above 0 and at most 1, two from each hash. `out` has an even length."""
    pairs = out.view(np.uint64)
    for pair in range(len(pairs)):
        pairs[pair] = bits(stream, pair) & _TWO_MANTISSAS | _TWO_ONES
    for index in range(len(out)):
        out[index] = np.float32(2) - out[index]


@helper
def categorical(log_weights: Floats, chance: float) -> int:
    """The index that `chance` falls on. Overwrites `log_weights`."""
    best = -math.inf
    for index in range(len(log_weights)):
        if log_weights[index] > best:
            best = log_weights[index]
    total = 0.0
    for index in range(len(log_weights)):
        if log_weights[index] - best > _NEGLIGIBLE:
            total += math.exp(log_weights[index] - best)
        log_weights[index] = total
    chosen = 0
    while log_weights[chosen] < chance * total:
        chosen += 1
    return chosen


@helper
def log(value: np.float32) -> np.float32:
    """Of a positive, normal number."""
    pattern = np.float32(value).view(np.int32)
    exponent = np.int32(np.int32(pattern - _ROOT_HALF_BITS) >> _MANTISSA_BITS)
    mantissa = np.int32(pattern - (exponent << _MANTISSA_BITS)).view(np.float32)
    ratio = (mantissa - np.float32(1)) / (mantissa + np.float32(1))
    return np.float32(exponent) * _LOG_2 + ratio * _polynomial(_TWICE_ARTANH, ratio * ratio)


@helper
def exp(value: np.float32) -> np.float32:
    """Of a number from -80 to 0."""
    exponent = np.int32(value * (np.float32(1) / _LOG_2) - np.float32(0.5))
    power = np.int32((exponent + 127) << _MANTISSA_BITS).view(np.float32)
    return np.float32(power * _polynomial(_EXP, value - np.float32(exponent) * _LOG_2))


@helper
def sine(angle: np.float32) -> np.float32:
    """Of an angle within π / 2 of zero."""
    return angle * _polynomial(_SINE, angle * angle)


@helper
def _polynomial(coefficients: tuple[np.float32, ...], at: np.float32) -> np.float32:
    value = coefficients[0]
    for coefficient in coefficients[1:]:
        value = value * at + coefficient
    return value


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
            values[cell] = _exact_try(centre, normal, np.float64(tests[cell]), bits(stream, cell))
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
def _exact_try(centre: float, normal: float, test: float, stream: np.uint64) -> float:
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
