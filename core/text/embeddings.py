"""Sentence embeddings from small models that are downloaded once and run on the CPU."""

import logging
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core._errors import InputError
from core._progress import Progress, available_cores, silent
from core.text.hub import DownloadError, HubModel

DIMENSIONS = 384
SETTING = "GISTBENCH_EMBEDDINGS"  # "off", or a folder that holds the models' files

_TOKENIZER, _NETWORK, _WEIGHTS = "tokenizer.json", "onnx/model_quantized.onnx", "model.safetensors"
# Saved models hold vectors from these very weights.
ENGLISH_MEANING = HubModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    (_TOKENIZER, _NETWORK),
    purpose="embedding model",
    megabytes=23,
)
# The same network before quantizing, to which fine-tuned changes can be added.
ENGLISH_WEIGHTS = HubModel(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    (_TOKENIZER, _WEIGHTS),
    purpose="embedding model",
    megabytes=91,
)
MULTILINGUAL = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    (_TOKENIZER, _WEIGHTS),
    purpose="multilingual embedding model",
    megabytes=480,
)
_LONGEST_TOKEN = 24  # characters; text past this many for each token is cut before tokenizing

Changes = Callable[[], Mapping[str, NDArray[Any]]]
"""Gives what fine-tuning added to a model's tensors, by their names."""

_log = logging.getLogger(__name__)
_loading = threading.Lock()


def _unit_mean(tokens: NDArray[np.float32]) -> NDArray[np.float32]:
    means = tokens.mean(axis=1)
    return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), dtype=np.float32)


class Encoder:
    """Turns texts into unit vectors whose dot products measure how alike their meanings are."""

    def __init__(
        self, folder: Path, model: HubModel = ENGLISH_MEANING, changes: Changes = dict
    ) -> None:
        self._folder, self._model, self._changes = folder, model, changes
        self._opening = threading.Lock()

    @cached_property
    def _network(self) -> tuple[Callable[[str], list[int]], Any]:
        """Its tokenizer and its session. Opening takes a second, and the texts may all be known."""
        import onnxruntime

        folder, model, options = self._folder, self._model, onnxruntime.SessionOptions()
        # Our own threads run whole texts, which is faster and the same for any number of them.
        options.intra_op_num_threads = 1
        try:
            network: str | bytes = str(folder / _NETWORK)
            if _WEIGHTS in model.files:
                from core.text.bert_graph import quantized_graph

                network = quantized_graph(folder / _WEIGHTS, self._changes())
            session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
            return read_tokenizer(folder / _TOKENIZER), session
        except Exception as error:  # the libraries raise bare exceptions for a bad file
            raise InputError(
                f"{folder} does not hold a whole {' and '.join(model.files)} of "
                f"{model.repository}. Put them there, or set {SETTING}=off."
            ) from error

    def encode(
        self,
        texts: Sequence[str],
        *,
        max_tokens: int = 128,
        batch_size: int = 1,
        threads: int | None = None,
        progress: Progress = silent,
        task: str = "Embedding the text",
        pool: Callable[[NDArray[np.float32]], NDArray[Any]] = _unit_mean,
    ) -> NDArray[Any]:
        """One row for each text, from its first `max_tokens` tokens.

        A `batch_size` above 1 halves the time for texts of a few words. With `ENGLISH_MEANING`,
        which is quantized anew for each batch, it lets a vector vary slightly with those beside it.
        `pool` makes the rows from the tokens' vectors, which are (texts, tokens, DIMENSIONS).
        """
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        token_ids = [self._token_ids(text, max_tokens) for text in rows]
        batches = _batches_of_equal_length(token_ids, batch_size)
        no_rows = pool(np.zeros((0, 1, DIMENSIONS), dtype=np.float32))
        vectors = np.empty((len(rows), no_rows.shape[1]), dtype=no_rows.dtype)

        def embed(batch: list[int]) -> None:
            vectors[batch] = pool(self._tokens(np.array([token_ids[row] for row in batch])))

        workers = ThreadPoolExecutor(threads or available_cores())
        try:
            for done, _ in enumerate(workers.map(embed, batches), 1):
                if done % 32 == 0 or done == len(batches):
                    progress(task, done, len(batches))
        finally:
            workers.shutdown(cancel_futures=True)
        return vectors[[rows[text] for text in texts]]

    def _token_ids(self, text: str, max_tokens: int) -> list[int]:
        with self._opening:
            tokenize = self._network[0]
        *body, closing = tokenize(text[: max_tokens * _LONGEST_TOKEN])
        return [*body[: max_tokens - 1], closing]

    def _tokens(self, token_ids: NDArray[Any]) -> NDArray[np.float32]:
        ids = token_ids.astype(np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        session = self._network[1]
        wanted = {each.name: inputs[each.name] for each in session.get_inputs()}
        return np.asarray(session.run(None, wanted)[0])


def _batches_of_equal_length(token_ids: list[list[int]], size: int) -> list[list[int]]:
    def length(row: int) -> int:
        return len(token_ids[row])

    by_length = sorted(range(len(token_ids)), key=length)
    groups = [list(rows) for _, rows in groupby(by_length, key=length)]
    return [rows[start : start + size] for rows in groups for start in range(0, len(rows), size)]


def find_encoder(
    wanted: bool,
    progress: Progress = silent,
    model: HubModel = ENGLISH_MEANING,
    changes: Changes = dict,
) -> tuple[Encoder | None, list[str]]:
    """The encoder, or None and a warning that says why. The warning is also logged at once."""
    setting = os.environ.get(SETTING, "")
    if not wanted or setting.lower() == "off":
        reason = "Embeddings are turned off"
    else:
        try:
            with _loading:
                folder = _within(Path(setting), model) if setting else model.folder(progress)
                return _open(folder, model, changes), []
        except DownloadError as error:
            reason = str(error)
    warning = f"{reason}, so Gistbench works on words alone."
    _log.warning(warning)
    return None, [warning]


def _within(folder: Path, model: HubModel) -> Path:
    """The smallest model's files lie in the user's folder itself, and the others' below it."""
    if model is ENGLISH_MEANING:
        return folder
    below = folder / model.repository.partition("/")[2]
    if not below.is_dir():
        raise DownloadError(f"The {model.purpose} {model.repository} is not in {below}")
    return below


_open = cache(Encoder)


Tokenize = Callable[[str], list[int]]


def read_tokenizer(source: Path | str) -> Tokenize:
    """Gives the ids of all of a text's tokens, whatever padding or cutting the file asks for.

    `source` is the path of a `tokenizer.json`, or its content.
    """
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(
        source if isinstance(source, str) else source.read_text(encoding="utf-8")
    )
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return lambda text: tokenizer.encode(text.encode(errors="replace").decode()).ids
