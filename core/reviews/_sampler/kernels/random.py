"""Random numbers with no state: each is a hash of a stream and a position in it (SplitMix64).

A number can name a stream in turn, so every document and every word has its own. That is why the
result does not depend on how the work is shared among threads.
"""

import math

import numpy as np

from core.reviews._sampler.kernels.arrays import Floats
from core.reviews._sampler.kernels.compiling import helper

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)
_NEGLIGIBLE = -36.0  # a log weight this far below the best is lost in rounding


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
def binomial(trials: int, chance: float, stream: np.uint64) -> int:
    limit = np.uint64(np.int64(chance * 2.0**52))
    successes = 0
    for trial in range(trials):
        successes += bits(stream, trial) >> np.uint64(12) < limit
    return successes


@helper
def gamma(shape: float, stream: np.uint64) -> float:
    return _small_gamma(shape, stream) if shape < 1 else _large_gamma(shape, stream)


@helper
def _small_gamma(shape: float, stream: np.uint64) -> float:
    """Ahrens and Dieter's method GS, which nearly always needs one power and nothing more."""
    bound = 1 + shape / math.e
    position = 0
    while True:
        place, test = bound * uniform(stream, position), uniform(stream, position + 1)
        position += 2
        if place <= 1:
            value = math.exp(math.log(place) / shape)
            if test <= 1 - value or test <= math.exp(-value):
                return value
        else:
            value = -math.log((bound - place) / shape)
            if test <= value ** (shape - 1):
                return value


@helper
def _large_gamma(shape: float, stream: np.uint64) -> float:
    """Marsaglia and Tsang's method."""
    centre = shape - 1 / 3
    spread = 1 / math.sqrt(9 * centre)
    position = 0
    while True:
        radius = math.sqrt(-2 * math.log(uniform(stream, position)))
        normal = radius * math.cos(math.pi * uniform(stream, position + 1))
        test = uniform(stream, position + 2)
        position += 3
        root, square = 1 + spread * normal, normal * normal
        cube = root * root * root
        if root > 0 and (
            test < 1 - 0.0331 * square * square
            or math.log(test) < square / 2 + centre * (1 - cube + math.log(cube))
        ):
            return centre * cube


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
