"""The writer of `quality="best"`: an instruction-tuned model that runs on this computer.

The hub's weights are quantized once, and run by ONNX Runtime.
"""

import gzip
import os
import re
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from core._errors import InputError
from core._progress import Progress, available_cores
from core.text.hub import DownloadError, HubModel
from core.text.language_model import Chat, recalled, remember
from core.text.languages import ENGLISH, Language

SETTING = "GISTBENCH_TITLE_WRITER"  # "off", or a folder that holds the model's files

_FORMAT_VERSION = 2  # of the quantized copy, which is made again when this changes
_TURN, _END_OF_TURN = "<|im_start|>{}\n", "<|im_end|>\n"
_TITLES, _LONGEST_ANSWER = 3, 48  # the second in tokens
_NOT_IN_A_HEADING = re.compile(r'[:;!*#|`"“”()\[\]{}<>–—\ufffd]| -|\.\.')
_SECONDS_BETWEEN_REPORTS = 0.2
_in_use = threading.Lock()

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
_BLOCK = 128  # columns that are rotated together
_LARGEST_CODE = 63  # of a weight; with eight bits, AVX2's sums of two products would overflow
_ROWS_AT_ONCE = 64  # which stay in the processor's cache
_TOKENS_AT_ONCE = 128
_PAGE = 2**16  # bytes; a tensor that starts on a page is memory-mapped, and not copied

# Whole rows of integers multiply over twice as fast as floats, or as integers scaled by the block.
# A few inputs are huge, and would leave the rest of their row no precision. So inputs and weights
# both get a Hadamard rotation, which spreads those out and keeps the product (QuaRot, 2024).
_QUANTIZED_MATMUL = f"""
<domain: "gistbench", opset_import: ["": 22, "com.microsoft": 1]>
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


@dataclass(frozen=True)
class LocalWriter:
    """With `cache`, answers are kept in the user's cache folder, as an endpoint's are."""

    folder: Path
    cache: bool = True

    @property
    def name(self) -> str:
        return MODEL.repository

    @property
    def endpoint(self) -> str:
        return self.folder.name

    def ask(self, chat: Chat) -> list[str]:
        if (lines := recalled(self, chat)) is None:
            with _in_use:
                lines = _opened(self.folder).headings(chat)
            remember(self, chat, lines)
        return lines


class Decoder:
    """Greedy decoding, without the tokens that would start a subtitle, a remark or markup."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.network = Transformer(folder, threads)
        ids = [[token] for token in range(self._tokenizer.get_vocab_size())]
        pieces = self._tokenizer.decode_batch(ids, skip_special_tokens=False)
        self._end = self._tokens(_END_OF_TURN)[0]
        self._allowed = np.flatnonzero([not _NOT_IN_A_HEADING.search(each) for each in pieces])
        self._allowed = np.append(self._allowed, self._end)

    def prompt(self, chat: Chat) -> list[int]:
        # The space keeps a document that quotes the template's own marks from ending its turn.
        turns = (_TURN.format(role) + text.replace("<|", "< |") for role, text in chat)
        closing = self._tokens(_END_OF_TURN + _TURN.format("assistant"))
        room = CONTEXT - _LONGEST_ANSWER - len(closing)
        return self._tokens(_END_OF_TURN.join(turns))[:room] + closing

    def headings(self, chat: Chat) -> list[str]:
        prompt, written, lines = self.prompt(chat), list[int](), [""]
        while len(written) < _LONGEST_ANSWER and len(lines) <= _TITLES:
            chances = self.network.log_probabilities(prompt + written)
            written.append(int(self._allowed[chances[self._allowed].argmax()]))
            if written[-1] == self._end:
                lines.append("")
                break
            lines = self._tokenizer.decode(written).split("\n")
        return [line.strip() for line in lines[:-1] if line.strip()]  # the last is unfinished

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text.encode(errors="replace").decode()).ids)


@cache
def _opened(folder: Path) -> Decoder:
    try:
        return Decoder(folder)
    except Exception as error:  # both libraries raise bare exceptions
        raise InputError(
            "The title writer could not be loaded. It needs 3 GB of free memory. If you have "
            f"that, its files are damaged: delete {folder}, and they are made again."
        ) from error


def writer_state() -> Literal["off", "absent", "here"]:
    """It is "absent" if using it would start a download."""
    setting = os.environ.get(SETTING, "")
    if setting.lower() == "off":
        return "off"
    return "here" if setting or _quantized_folder().is_dir() or MODEL.cached() else "absent"


def find_writer(
    language: Language, progress: Progress, *, cache: bool = True
) -> tuple[LocalWriter | None, list[str]]:
    """The writer, or None and a warning that says why."""
    if language != ENGLISH:
        cause = f"The title writer knows only English, and this text is in {language.name}"
    elif writer_state() == "off":
        cause = f"{SETTING} turns the title writer off"
    else:
        try:
            return LocalWriter(_prepared(progress), cache), []
        except DownloadError as error:
            cause = str(error)
        except OSError as error:
            cause = (
                f"The title writer could not be saved in {_quantized_folder()} ({error.strerror})"
            )
    return None, [f"{cause}, so these are the quick titles."]


def _quantized_folder() -> Path:
    from platformdirs import user_cache_path

    setting = os.environ.get(SETTING)
    source = sha256(os.fsencode(Path(setting).resolve())).hexdigest() if setting else MODEL.revision
    return user_cache_path("gistbench") / f"title-writer-{_FORMAT_VERSION}-{source[:8]}"


def _prepared(progress: Progress) -> Path:
    """The quantized copy, which appears under its name only once it is whole."""
    from filelock import FileLock, Timeout

    folder, setting = _quantized_folder(), os.environ.get(SETTING)
    while not folder.is_dir():
        source = Path(setting) if setting else MODEL.folder(progress)
        progress(PREPARING, 0, None)
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(Timeout), FileLock(f"{folder}.lock", timeout=_SECONDS_BETWEEN_REPORTS):
            if not folder.is_dir():
                _quantize_into(folder, source, progress)
    return folder


def _quantize_into(folder: Path, source: Path, progress: Progress) -> None:
    from safetensors import SafetensorError

    draft = folder.with_suffix(".draft")
    try:
        draft.mkdir(exist_ok=True)
        shutil.copyfile(source / TOKENIZER, draft / TOKENIZER)
        quantize(source / WEIGHTS, draft, progress)
        draft.rename(folder)
    except (FileNotFoundError, NotADirectoryError, SafetensorError) as error:
        raise InputError(
            f"{source} does not hold a whole {' and '.join(MODEL.files)} of {MODEL.repository}. "
            f"Put them there, or set {SETTING}=off."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


# The network


def quantize(source: Path, folder: Path, progress: Progress) -> None:
    """Write the graph into `folder`, with the weights of a safetensors file as integers."""
    import onnx  # also gives numpy the type bfloat16
    from safetensors import safe_open
    from scipy.linalg import hadamard

    header: Any = safe_open(source, "np")
    names = set(header.keys())
    model = onnx.load_from_string(gzip.decompress(GRAPH.read_bytes()))
    product = onnx.parser.parse_function(_QUANTIZED_MATMUL)
    model.functions.append(product)
    model.opset_import.add(domain=product.domain, version=1)
    rotation = (hadamard(_BLOCK) / _BLOCK**0.5).astype(np.float32)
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

        store("rotation", rotation)
        for done, node in enumerate(model.graph.node):
            for name in names.intersection(node.input):
                progress(PREPARING, done, len(model.graph.node))
                # Opened for each weight, so that the file is never in memory whole.
                with safe_open(source, "np") as file:
                    weights = file.get_tensor(name)
                if node.op_type != "MatMul":
                    store(name, weights.astype(np.float32))
                    continue
                codes, scales = _quantized(weights, rotation)
                stored = store(f"{name}.codes", codes), store(f"{name}.scales", scales)
                node.op_type, node.domain = product.name, product.domain
                node.input[1:] = ["rotation", *stored]
    (folder / _NETWORK).write_bytes(model.SerializeToString())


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


class Transformer:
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
