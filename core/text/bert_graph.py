"""The weights of a BERT encoder with twelve heads as an ONNX graph in eight bits."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_HEADS = 12
_EPSILON = 1e-12  # of BERT's layer normalization
_LARGEST_BYTE = 127
# Many processors add two products in 16 bits, which weights of seven bits cannot overflow.
_LARGEST_WEIGHT = 63


def quantized_graph(weights_file: Path, changes: Mapping[str, NDArray[Any]]) -> bytes:
    """From `input_ids` (texts, tokens) to each token's vector. The texts must be equally long.

    `changes` are added to the file's tensors of the same names.
    """
    with safe_open(weights_file, framework="numpy") as weights:
        graph = _Graph(weights, changes)
        hidden = graph.embeddings()
        for layer in range(sum(name.endswith("query.bias") for name in weights.keys())):  # noqa: SIM118
            hidden = graph.layer(hidden, f"encoder.layer.{layer}")
    inputs = [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])]
    outputs = [helper.make_tensor_value_info(hidden, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )
    return bytes(model.SerializeToString())


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Any, changes: Mapping[str, NDArray[Any]]) -> None:
        self._weights, self._changes = weights, changes
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def embeddings(self) -> str:
        table, scales = self._word_table()
        rows = self._node("Cast", self._node("Gather", table, "input_ids"), to=TensorProto.FLOAT)
        words = self._node("Mul", rows, self._node("Gather", scales, "input_ids"))
        places = self._tensor("embeddings.position_embeddings.weight")
        places = places + self._tensor("embeddings.token_type_embeddings.weight")[0]
        length = self._node("Shape", "input_ids", start=1)
        used = self._node("Slice", places, np.array([0]), length)
        return self._normalize(self._node("Add", words, used), "embeddings")

    def layer(self, hidden: str, name: str) -> str:
        rounded = self._round(hidden)
        names = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        parts = [self._product(rounded, each) for each in names]
        biases = np.concatenate([self._tensor(f"{each}.bias") for each in names])
        attended = self._node(
            "MultiHeadAttention", *parts, biases, domain="com.microsoft", num_heads=_HEADS
        )
        hidden = self._residual(hidden, attended, f"{name}.attention.output")
        wide = self._dense(self._round(hidden), f"{name}.intermediate.dense")
        activated = self._node("Gelu", wide, domain="com.microsoft")
        return self._residual(hidden, activated, f"{name}.output")

    def _word_table(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """A block at a time, as the whole table in floats is most of the model."""
        stored = self._weights.get_slice("embeddings.word_embeddings.weight")
        size, block = stored.get_shape()[0], 2**13
        blocks = [
            _in_bytes(stored[start : min(start + block, size)], _LARGEST_BYTE)
            for start in range(0, size, block)
        ]
        tables, scales = zip(*blocks, strict=True)
        return np.concatenate(tables), np.concatenate(scales)

    def _residual(self, hidden: str, change: str, name: str) -> str:
        projected = self._dense(self._round(change), f"{name}.dense")
        return self._normalize(self._node("Add", hidden, projected), name)

    def _round(self, values: str) -> tuple[str, str]:
        """Each token has its own scale, so that no text's vector depends on those beside it."""
        largest = self._node("ReduceMax", self._node("Abs", values), np.array([-1]))
        scale = self._node("Mul", largest, np.float32(1 / _LARGEST_BYTE))
        scaled = self._node("Mul", values, self._node("Reciprocal", scale))
        return self._node("QuantizeLinear", scaled, np.float32(1), np.uint8(128)), scale

    def _dense(self, rounded: tuple[str, str], name: str) -> str:
        return self._node("Add", self._product(rounded, name), self._tensor(f"{name}.bias"))

    def _product(self, rounded: tuple[str, str], name: str) -> str:
        values, scale = rounded
        weights, scales = _in_bytes(self._tensor(f"{name}.weight"), _LARGEST_WEIGHT)
        operands = (values, weights.T, np.float32(1), scales.ravel(), np.uint8(128))
        product = self._node("MatMulIntegerToFloat", *operands, domain="com.microsoft")
        return self._node("Mul", product, scale)

    def _normalize(self, values: str, name: str) -> str:
        gain, bias = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._node("LayerNormalization", values, gain, bias, epsilon=_EPSILON)

    def _tensor(self, name: str) -> NDArray[Any]:
        return np.asarray(self._weights.get_tensor(name) + self._changes.get(name, 0))

    def _node(self, operation: str, *inputs: Any, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        result = f"result{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, names, [result], **attributes))
        return result

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def _in_bytes(rows: NDArray[Any], largest: int) -> tuple[NDArray[Any], NDArray[Any]]:
    scales = np.abs(rows).max(axis=1, keepdims=True).clip(min=_EPSILON) / largest
    return np.round(rows / scales).astype(np.int8), scales.astype(np.float32)
