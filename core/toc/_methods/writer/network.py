"""The local writer's network: the hub's weights, quantized once, and run by ONNX Runtime."""

import gzip
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core._progress import Progress
from core._threads import available_cores
from core.text.hub import HubModel

TOKENIZER, WEIGHTS = "tokenizer.json", "model.safetensors"
MODEL = HubModel(
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "31b70e2e869a7173562077fd711b654946d38674",
    (TOKENIZER, WEIGHTS),
    purpose="title writer",
    megabytes=3425,
)
GRAPH = Path(__file__).parents[2] / "_shipped" / "writer.onnx.gz"
CONTEXT = 1536  # tokens
PREPARING = "Preparing the title writer (once)"

_NETWORK, _QUANTIZED = "network.onnx", "network.weights"
_HEAD_WIDTH = 64
# Inputs share a scale by the block too. One for the whole row would be swamped by its outliers.
_BLOCK = 256
_INT8_PRODUCTS = 4  # MatMulNBits' `accuracy_level`
_ROWS_AT_ONCE = 64  # which stay in the processor's cache
_TOKENS_AT_ONCE = 128
_PAGE = 2**16  # a weight that starts on one is mapped and not copied


def quantize(source: Path, folder: Path, progress: Progress) -> None:
    """Write the graph into `folder`, with the weights of a safetensors file in eight bits."""
    import onnx  # also gives numpy the type bfloat16
    from safetensors import safe_open

    header: Any = safe_open(source, "np")
    names = set(header.keys())
    model = onnx.load_from_string(gzip.decompress(GRAPH.read_bytes()))
    with (folder / _QUANTIZED).open("wb") as out:

        def store(name: str, values: NDArray[Any]) -> str:
            kind = onnx.helper.np_dtype_to_tensor_dtype(values.dtype)
            tensor = model.graph.initializer.add(name=name, data_type=kind, dims=values.shape)
            tensor.data_location = onnx.TensorProto.EXTERNAL
            offset = out.seek(-out.tell() % _PAGE, 1)
            for key, value in (
                ("location", _QUANTIZED),
                ("offset", offset),
                ("length", values.nbytes),
            ):
                tensor.external_data.add(key=key, value=str(value))
            out.write(values.data)
            return name

        for done, node in enumerate(model.graph.node):
            for name in names.intersection(node.input):
                progress(PREPARING, done, len(model.graph.node))
                # Opened for each weight, so that the file is never in memory whole.
                with safe_open(source, "np") as file:
                    weights = file.get_tensor(name)
                if node.op_type != "MatMul":
                    store(name, weights.astype(np.float32))
                    continue
                rows = range(0, len(weights), _ROWS_AT_ONCE)
                parts = (_quantized(weights[row : row + _ROWS_AT_ONCE]) for row in rows)
                codes, scales = map(np.concatenate, zip(*parts, strict=True))
                product = onnx.helper.make_node(
                    "MatMulNBits",
                    [node.input[0], store(f"{name}.codes", codes), store(f"{name}.scales", scales)],
                    node.output,
                    domain="com.microsoft",
                    N=weights.shape[0],
                    K=weights.shape[1],
                    bits=8,
                    block_size=_BLOCK,
                    accuracy_level=_INT8_PRODUCTS,
                )
                node.CopyFrom(product)
    (folder / _NETWORK).write_bytes(model.SerializeToString())


def _quantized(weights: NDArray[Any]) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Each block's codes and scale, by rounding to nearest. The code 128 stands for zero."""
    blocks = weights.astype(np.float32).reshape(len(weights), -1, _BLOCK)
    scales = np.abs(blocks).max(axis=2, initial=np.finfo(np.float32).eps) / 127
    return (blocks / scales[..., None] + 128.5).astype(np.uint8), scales


class Network:
    """Predicts the next token. What a text shares with the start of the last is not read again."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or available_cores()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            folder / _NETWORK, options, providers=["CPUExecutionProvider"]
        )
        self._binding, self._read = self._session.io_binding(), list[int]()
        # One buffer is both the past and the present of each layer's keys and values.
        for past in (each for each in self._session.get_inputs() if "past" in each.name):
            shape = 1, past.shape[1], CONTEXT, _HEAD_WIDTH
            cache = onnxruntime.OrtValue.ortvalue_from_numpy(np.zeros(shape, np.float32))
            self._binding.bind_ortvalue_input(past.name, cache)
            self._binding.bind_ortvalue_output(
                past.name.replace("past_key_values", "present"), cache
            )

    def log_probabilities(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        """Of each token coming after these."""
        from scipy.special import log_softmax

        same = [ours == theirs for ours, theirs in zip(self._read, tokens[:-1], strict=False)]
        del self._read[[*same, False].index(False) :]
        for start in range(len(self._read), len(tokens), _TOKENS_AT_ONCE):
            new = tokens[start : start + _TOKENS_AT_ONCE]
            self._binding.bind_cpu_input("input_ids", np.array([new], np.int64))
            self._binding.bind_cpu_input("attention_mask", np.ones((1, start + len(new)), np.int64))
            self._binding.bind_output("logits")
            self._session.run_with_iobinding(self._binding)
            self._read += new
        return np.asarray(log_softmax(self._binding.get_outputs()[-1].numpy()[0, -1]))
