"""The T5 v1.1 network (Raffel et al. 2020) in numpy, with a decoder that grows many prefixes."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from core.toc._network.model import Array

START, END = 0, 1  # tokens
_HEADS, _HEAD_WIDTH = 6, 64
_BUCKETS, _FARTHEST = 32, 128


class T5:
    """`weights` are named as on the hub."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights
        self.depth = sum(name.endswith("EncDecAttention.q.weight") for name in weights)

    def encode(self, tokens: Sequence[int]) -> Array:
        states = self.weights["shared.weight"][list(tokens)]
        places = np.arange(len(tokens))
        bias = self.position_bias("encoder", places - places[:, None])
        for block in range(self.depth):
            layer = f"encoder.block.{block}.layer.0"
            inputs = self.normalized(states, f"{layer}.layer_norm")
            projected = (self.heads(inputs, f"{layer}.SelfAttention.{part}") for part in "qkv")
            queries, keys, values = (each.swapaxes(0, 1) for each in projected)
            mixed = _attend(queries, keys, values, bias).swapaxes(0, 1)
            states += self.linear(mixed, f"{layer}.SelfAttention.o")
            states += self.feed_forward(states, f"encoder.block.{block}.layer.1")
        return self.normalized(states, "encoder.final_layer_norm")

    def linear(self, inputs: Array, name: str) -> Array:
        return np.asarray(inputs.reshape(len(inputs), -1) @ self.weights[f"{name}.weight"].T)

    def heads(self, inputs: Array, name: str) -> Array:
        return self.linear(inputs, name).reshape(-1, _HEADS, _HEAD_WIDTH)

    def normalized(self, states: Array, name: str) -> Array:
        size = np.sqrt(np.square(states).mean(axis=1, keepdims=True) + 1e-6)
        return np.asarray(states / size * self.weights[f"{name}.weight"])

    def feed_forward(self, states: Array, layer: str) -> Array:
        inputs = self.normalized(states, f"{layer}.layer_norm")
        gate, values = (self.linear(inputs, f"{layer}.DenseReluDense.wi_{n}") for n in (0, 1))
        gelu = gate / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * gate * (1 + 0.044715 * gate * gate)))
        return self.linear(gelu * values, f"{layer}.DenseReluDense.wo")

    def position_bias(self, stack: str, offsets: Array) -> Array:
        """For each head, from how far each key lies after its query."""
        count = _BUCKETS // 2 if stack == "encoder" else _BUCKETS
        exact, distances = count // 2, np.abs(offsets)
        far = np.log(np.maximum(distances, 1) / exact) / np.log(_FARTHEST / exact) * (count - exact)
        buckets = np.where(distances < exact, distances, np.minimum(exact + far, count - 1))
        table = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        biases: Array = self.weights[table][buckets.astype(int) + count * (offsets > 0)]
        return biases.transpose(2, 0, 1)


class Decoder:
    """Prefixes of the answers to several prompts, which all grow by one token a step."""

    def __init__(self, network: T5, prompts: Sequence[Sequence[int]]) -> None:
        self._network = network
        encoded = [network.encode(prompt) for prompt in prompts]
        self._read = [
            [
                [network.heads(states, f"{name}.{part}").swapaxes(0, 1) for part in "kv"]
                for states in encoded
            ]
            for name in (f"decoder.block.{n}.layer.1.EncDecAttention" for n in range(network.depth))
        ]
        self._prompts = np.arange(len(prompts))
        shape = (2, len(prompts), _HEADS, 0, _HEAD_WIDTH)  # keys and values
        self._written = [np.zeros(shape, dtype=np.float32)] * network.depth

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> Array:
        """The final states of new prefixes, each a row of the last step with one more token.

        `parents` keeps the prompts' order. Before the first step there is one row for each prompt.
        """
        network, rows = self._network, list(parents)
        self._prompts = self._prompts[rows]
        bounds = np.searchsorted(self._prompts, np.arange(len(self._read[0]) + 1)).tolist()
        states = network.weights["shared.weight"][list(tokens)]
        bias = network.position_bias("decoder", np.arange(-self._written[0].shape[3], 1)[None])
        for block in range(network.depth):
            layer = f"decoder.block.{block}.layer"
            inputs = network.normalized(states, f"{layer}.0.layer_norm")
            queries, *new = (
                network.heads(inputs, f"{layer}.0.SelfAttention.{part}")[:, :, None]
                for part in "qkv"
            )
            written = np.concatenate([self._written[block][:, rows], new], axis=3)
            self._written[block] = written
            mixed = _attend(queries, written[0], written[1], bias)
            states += network.linear(mixed, f"{layer}.0.SelfAttention.o")

            inputs = network.normalized(states, f"{layer}.1.layer_norm")
            queries = network.heads(inputs, f"{layer}.1.EncDecAttention.q").swapaxes(0, 1)
            parts = [
                _attend(queries[:, first:end], keys, values, 0)
                for (first, end), (keys, values) in zip(
                    pairwise(bounds), self._read[block], strict=True
                )
            ]
            mixed = np.concatenate(parts, axis=1).swapaxes(0, 1)
            states += network.linear(mixed, f"{layer}.1.EncDecAttention.o")
            states += network.feed_forward(states, f"{layer}.2")
        return network.normalized(states, "decoder.final_layer_norm")


def _attend(queries: Array, keys: Array, values: Array, bias: Array | float) -> Array:
    scores = queries @ keys.swapaxes(-1, -2) + bias
    # The floor keeps the weights above the denormal numbers, which are very slow.
    weights = np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True), -50))
    return np.asarray(weights @ values / weights.sum(axis=-1, keepdims=True))
