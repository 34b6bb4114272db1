"""Fitting a network by AdamW. scikit-learn's has no loss over a section's whole list of titles."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from core.toc._network.model import Array, Network

Loss = Callable[[Array, Array, Array], tuple[float, Array]]
"""From scores, targets and each section's first row: the loss, and its slope at each score."""

_SECTIONS_A_STEP = 32
_FEWEST_STEPS_A_PASS = 16
_RATE = 4e-3
_MOMENTUM, _MEMORY = 0.9, 0.99


class Examples(NamedTuple):
    inputs: Array  # scaled features, with the rows of each section together
    targets: Array
    sizes: Array  # how many rows each section has


def logistic_loss(scores: Array, targets: Array, starts: Array) -> tuple[float, Array]:
    """Logistic loss: a score is the log odds of its own target."""
    return float((np.logaddexp(0, scores) - targets * scores).sum()), expit(scores) - targets


def softmax_loss(scores: Array, targets: Array, starts: Array) -> tuple[float, Array]:
    """Softmax loss: a section's candidates share its chance in proportion to their targets."""
    sizes = np.diff(starts, append=len(scores))
    logs = scores - np.repeat(np.logaddexp.reduceat(scores, starts), sizes)
    totals = np.repeat(np.add.reduceat(targets, starts), sizes)
    return float(-(targets * logs).sum()), totals * np.exp(logs) - targets


def fit(
    network: Network,
    examples: Examples,
    loss: Loss,
    passes: int,
    decay: float,
    random: np.random.Generator,
) -> Iterator[float]:
    """Change `network` in place, and yield the mean loss after each pass."""
    parameters = [*network.weights, *network.biases]
    means, squares = ([np.zeros_like(values) for values in parameters] for _ in range(2))
    count = len(examples.sizes)
    steps = min(count, max(count // _SECTIONS_A_STEP, _FEWEST_STEPS_A_PASS))
    firsts = np.cumsum(examples.sizes) - examples.sizes
    step = 0
    for _ in range(passes):
        total = 0.0
        for batch in np.array_split(random.permutation(count), steps):
            sizes = examples.sizes[batch]
            starts = np.cumsum(sizes) - sizes
            rows = np.repeat(firsts[batch] - starts, sizes) + np.arange(sizes.sum())
            outputs = network.layers(examples.inputs[rows])
            value, slopes = loss(outputs[-1][:, 0], examples.targets[rows], starts)
            total += value
            rate = _RATE * (1 - step / (steps * passes))
            step += 1
            unbiased = (1 - _MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
            gradients = _gradients(network, outputs, slopes)
            for values, gradient, mean, square in zip(
                parameters, gradients, means, squares, strict=True
            ):
                mean += (1 - _MOMENTUM) * (gradient - mean)
                square += (1 - _MEMORY) * (gradient**2 - square)
                # Unused units would otherwise fade into denormal numbers, which are very slow.
                mean += 1e-12
                square += 1e-12
                values -= rate * unbiased * mean / np.sqrt(square)
            for weights in network.weights:
                weights *= 1 - rate * decay
        yield total / count


def _gradients(network: Network, outputs: list[Array], slopes: Array) -> list[Array]:
    """Of the weights, then of the biases."""
    errors = [slopes[:, None].astype(np.float32)]
    for depth in range(len(network.weights) - 1, 0, -1):
        errors.insert(0, np.dot(errors[0], network.weights[depth].T) * (outputs[depth] > 0))
    weights = [inputs.T @ error for inputs, error in zip(outputs[:-1], errors, strict=True)]
    return weights + [error.sum(axis=0) for error in errors]
