"""Single-precision log, exp and sine as plain arithmetic, so that loops over them vectorise.

A call to the maths library would keep a loop to one number at a time.
"""

import math

import numpy as np

from core.reviews._sampler.kernels.compiling import helper

_LOG_2 = np.float32(math.log(2))
_ROOT_HALF_BITS = np.float32(math.sqrt(0.5)).view(np.int32)
_MANTISSA_BITS = np.int32(23)

# Taylor series, with the highest power first
_TWICE_ARTANH = tuple(np.float32(2 / n) for n in range(9, 0, -2))
_EXP = tuple(np.float32(1 / math.factorial(n)) for n in range(6, -1, -1))
_SINE = tuple(np.float32((-1) ** (n // 2) / math.factorial(n)) for n in range(11, 0, -2))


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
