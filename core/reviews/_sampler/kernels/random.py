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
_TWO_MANTISSAS = np.uint64(0x007FFFFF007FFFFF)
_TWO_ONES = np.uint64(0x3F8000003F800000)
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
