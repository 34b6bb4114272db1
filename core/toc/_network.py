"""A small neural network over named features, which scores titles and section boundaries.

Each score splits into one share for each feature. It is fitted here by AdamW, as scikit-learn's
network has no loss over a section's whole list of titles.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtr, ndtri

from core._errors import InputError

Array = NDArray[Any]
Columns = dict[str, Array]

_QUANTILES = ndtr(np.linspace(-3.2, 3.2, 33))
_MOST_SAMPLES = 100_000

Loss = Callable[[Array, Array, Array], tuple[float, Array]]
"""From scores, targets and each section's first row: the loss, and its slope at each score."""

_SECTIONS_A_STEP = 32
_FEWEST_STEPS_A_PASS = 16
_RATE = 4e-3
_MOMENTUM, _MEMORY = 0.9, 0.99


@dataclass(frozen=True, eq=False)
class FeatureScaler:
    """Maps each feature to a bell curve, so that no count, however large, can swamp the rest."""

    names: tuple[str, ...]
    knots: Array  # (features, quantiles): values of each feature
    levels: Array  # what each knot becomes

    @classmethod
    def fitted(cls, names: Sequence[str], matrix: Array) -> "FeatureScaler":
        from scipy.stats import rankdata  # takes a second to import, and only training needs it

        matrix = matrix if len(matrix) else np.zeros((1, len(names)), dtype=np.float32)
        sample = np.sort(matrix[:: len(matrix) // _MOST_SAMPLES + 1].T)
        # scikit-learn's QuantileTransformer would send a count's many zeros to the far tail.
        normal = ndtri((rankdata(sample, axis=1) - 0.5) / sample.shape[1])
        places = (_QUANTILES * sample.shape[1]).astype(int)
        knots, levels = sample[:, places], normal[:, places]
        mapped = cls(tuple(names), knots, levels)(sample.T).T
        levels = (levels - mapped.mean(axis=1)[:, None]) / mapped.std(axis=1).clip(0.5)[:, None]
        return cls(tuple(names), knots, levels.astype(np.float32))

    def __call__(self, matrix: Array) -> Array:
        scaled = np.empty(matrix.shape, dtype=np.float32)
        for feature, (knots, levels) in enumerate(zip(self.knots, self.levels, strict=True)):
            scaled[:, feature] = np.interp(matrix[:, feature], knots, levels)
        return scaled


@dataclass(frozen=True, eq=False)
class Network:
    """Layers of rectified linear units, ending in one score. Its inputs are `scale`'s outputs."""

    scale: FeatureScaler
    weights: Sequence[Array]
    biases: Sequence[Array]

    def score(self, columns: Columns) -> Array:
        return self.layers(self.scale(as_matrix(columns, self.scale.names)))[-1][:, 0]

    def layers(self, inputs: Array) -> list[Array]:
        """The inputs, then each layer's outputs."""
        outputs = [inputs]
        for depth, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True), 1):
            sums = outputs[-1] @ weights + biases
            outputs.append(sums if depth == len(self.weights) else np.maximum(sums, 0, out=sums))
        return outputs

    def contributions(self, inputs: Array, reference: Array) -> tuple[float, Array]:
        """The score of `reference`, and what each feature adds on the way to that of `inputs`.

        This is DeepLIFT's rescale rule (Shrikumar et al. 2017), so the shares add up exactly.
        """
        outputs = self.layers(np.array([inputs, reference], dtype=float))
        slopes = self.weights[-1][:, 0].astype(float)
        for depth in range(len(self.weights) - 2, -1, -1):
            before = (outputs[depth][0] - outputs[depth][1]) @ self.weights[depth]
            after = outputs[depth + 1][0] - outputs[depth + 1][1]
            passed = np.divide(after, before, out=np.zeros_like(after), where=before != 0)
            slopes = self.weights[depth] @ (slopes * passed)
        return float(outputs[-1][1, 0]), slopes * (outputs[0][0] - outputs[0][1])

    def slopes(self) -> dict[str, float]:
        """What one standard deviation of each feature adds to the average input's score."""
        steps = np.eye(len(self.scale.names)) / 2
        rises = self.layers(steps)[-1] - self.layers(-steps)[-1]
        return dict(zip(self.scale.names, rises[:, 0].tolist(), strict=True))

    def pack(self, prefix: str) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays = {f"{prefix}/knots": self.scale.knots, f"{prefix}/levels": self.scale.levels}
        for depth, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            arrays |= {f"{prefix}/weights-{depth}": weights, f"{prefix}/biases-{depth}": biases}
        return {"features": list(self.scale.names), "layers": len(self.weights)}, arrays

    @classmethod
    def unpack(cls, prefix: str, data: dict[str, Any], arrays: Mapping[str, Array]) -> "Network":
        def read(name: str) -> Array:
            values = arrays[f"{prefix}/{name}"].astype(np.float32)
            if not np.isfinite(values).all():
                raise ValueError("a parameter is not a number")
            return values

        depths = range(data["layers"])
        network = cls(
            FeatureScaler(tuple(data["features"]), read("knots"), read("levels")),
            [read(f"weights-{depth}") for depth in depths],
            [read(f"biases-{depth}") for depth in depths],
        )
        network.score(dict.fromkeys(data["features"], np.zeros(1)))  # raises if the shapes clash
        return network

    @classmethod
    def untrained(
        cls, scale: FeatureScaler, widths: Sequence[int], random: np.random.Generator
    ) -> "Network":
        shapes = list(pairwise([len(scale.names), *widths, 1]))
        weights = [random.normal(0, (0.5 / shape[0]) ** 0.5, shape) for shape in shapes]
        biases = [np.zeros(width, dtype=np.float32) for _, width in shapes]
        return cls(scale, [layer.astype(np.float32) for layer in weights], biases)


def as_matrix(columns: Columns, names: Sequence[str]) -> Array:
    """One column for each name, laid out so that a whole column is quick to read."""
    if unknown := [name for name in names if name not in columns]:
        raise InputError(
            f"The title model asks for the feature {unknown[0]!r}, which this Gistbench lacks. "
            "Upgrade Gistbench, or train the model again."
        )
    return np.array([columns[name] for name in names], dtype=np.float32).T


# Training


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
