"""T5's exported graphs, filled with 8-bit weights and run by ONNX Runtime."""

import gzip
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from core._progress import available_cores

PARTS = ("encoder", "decoder")
HEAD_WIDTH = 64

_BLOCK = 128  # columns that are rotated together
_LARGEST_CODE = 63  # of a weight; with eight bits, AVX2's sums of two products would overflow
_ROWS_AT_ONCE = 64  # which stay in the processor's cache
_PAGE = 2**16  # bytes; a tensor that starts on a page is memory-mapped, and not copied

# Whole rows of integers multiply over twice as fast as floats, or as integers scaled by the block.
# A few inputs are huge, and would leave the rest of their row no precision. So inputs and weights
# both get a Hadamard rotation, which spreads those out and keeps the product (QuaRot, 2024).
_QUANTIZED_MATMUL = f"""
<domain: "gistbench", opset_import: ["": 20, "com.microsoft": 1]>
QuantizedMatMul (inputs, rotation, codes, scales) => (outputs) {{
    in_blocks = Constant<value_ints = [-1, {_BLOCK}]>()
    last_axis = Constant<value_ints = [-1]>()
    step = Constant<value_float = {1 / 127}>()
    zero = Constant<value = uint8 {{128}}>()
    shape = Shape(inputs)
    blocks = Reshape(inputs, in_blocks)
    rotated_blocks = MatMul(blocks, rotation)
    rotated = Reshape(rotated_blocks, shape)
    magnitudes = Abs(rotated)
    largest = ReduceMax(magnitudes, last_axis)
    scaled = Div(rotated, largest)
    bytes = QuantizeLinear(scaled, step, zero)
    products = com.microsoft.MatMulIntegerToFloat(bytes, codes, step, scales, zero)
    outputs = Mul(products, largest)
}}"""


class Transformer:
    """Reads one text, and then extends a beam of answers to it by a token at a time."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or available_cores()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._encoder, self._decoder = (
            onnxruntime.InferenceSession(
                folder / f"{part}.onnx", options, providers=["CPUExecutionProvider"]
            )
            for part in PARTS
        )
        self._inputs = [each.name for each in self._decoder.get_inputs()]
        self._text: list[NDArray[np.float32]] = []  # each layer's keys and values
        self._past: list[NDArray[np.float32]] = []  # the same of the answers

    def read(self, tokens: Sequence[int]) -> None:
        """The beam is then one empty answer."""
        self._text = self._encoder.run(None, {"tokens": np.array([tokens], np.int64)})
        self._past = [each[:, :, :0] for each in self._text]

    def extend(self, answers: Sequence[int], tokens: Sequence[int]) -> NDArray[np.float32]:
        """The beam becomes these of its `answers`, each with a token more.

        The result is each one's log probabilities for the token after.
        """
        past = (each[list(answers)] for each in self._past)
        values = np.array(tokens, np.int64)[:, None], *past, *self._text
        found, *self._past = self._decoder.run(None, dict(zip(self._inputs, values, strict=True)))
        return np.asarray(found)


def adapter_changes(name: str, adapter: dict[str, NDArray[Any]]) -> NDArray[np.float32] | float:
    """What fine-tuning added to a weight: the product of two thin matrices, stored as bytes."""
    if f"{name}.up" not in adapter:
        return 0.0
    up, scales, down = (adapter[f"{name}.{part}"] for part in ("up", "scales", "down"))
    return np.asarray((up * scales) @ down.astype(np.float32))


def quantize(
    graphs: Mapping[str, Path],
    source: Path,
    adapter_file: Path,
    folder: Path,
    report: Callable[[int, int], None],
) -> None:
    """Write the graphs into `folder`, with the adapted weights of a safetensors file."""
    import onnx
    from safetensors import safe_open
    from safetensors.numpy import load_file
    from scipy.linalg import hadamard

    adapter = load_file(adapter_file)
    product = onnx.parser.parse_function(_QUANTIZED_MATMUL)
    rotation = (hadamard(_BLOCK) / _BLOCK**0.5).astype(np.float32)
    models = {
        part: onnx.load_from_string(gzip.decompress(path.read_bytes()))
        for part, path in graphs.items()
    }
    done, total = 0, sum(len(model.graph.node) for model in models.values())
    for part, model in models.items():
        model.functions.append(product)
        model.opset_import.add(domain=product.domain, version=1)
        model.opset_import.add(domain="com.microsoft", version=1)
        with (folder / f"{part}.weights").open("wb") as out:
            _store(model.graph, out, "rotation", rotation)
            for node in model.graph.node:
                done += 1
                for name in [name for name in node.input if name.endswith(".weight")]:
                    report(done, total)
                    # Opened for each weight, so that the file is never in memory whole.
                    with safe_open(source, "np") as file:
                        weights = file.get_tensor(name) + adapter_changes(name, adapter)
                    if node.op_type != "MatMul":
                        _store(model.graph, out, name, weights)
                        continue
                    codes, scales = _quantized(weights, rotation)
                    _store(model.graph, out, f"{name}.codes", codes)
                    _store(model.graph, out, f"{name}.scales", scales)
                    node.op_type, node.domain = product.name, product.domain
                    node.input[1:] = ["rotation", f"{name}.codes", f"{name}.scales"]
        (folder / f"{part}.onnx").write_bytes(model.SerializeToString())


def _store(graph: Any, out: BinaryIO, name: str, values: NDArray[Any]) -> None:
    import onnx

    kind = onnx.helper.np_dtype_to_tensor_dtype(values.dtype)
    tensor = graph.initializer.add(name=name, data_type=kind, dims=values.shape)
    tensor.data_location = onnx.TensorProto.EXTERNAL
    offset = out.seek(-out.tell() % _PAGE, 1)
    place = {"location": Path(out.name).name, "offset": offset, "length": values.nbytes}
    for key, value in place.items():
        tensor.external_data.add(key=key, value=str(value))
    out.write(values.data)


def _quantized(
    weights: NDArray[Any], rotation: NDArray[np.float32]
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each rotated row as a column of codes, and its scale."""
    codes, scales = np.empty(weights.shape[::-1], np.int8), np.empty(len(weights), np.float32)
    for first in range(0, len(weights), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        blocks = weights[rows].astype(np.float32).reshape(-1, _BLOCK)
        rotated = (blocks @ rotation).reshape(-1, len(codes))
        scales[rows] = np.abs(rotated).max(axis=1, initial=np.finfo(np.float32).eps) / _LARGEST_CODE
        codes[:, rows] = np.rint(rotated / scales[rows, None]).astype(np.int8).T
    return codes, scales
