"""Sentence embeddings from a small model that is downloaded once and runs on the CPU."""

import logging
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core._errors import InputError
from core._progress import Progress, silent
from core._threads import available_cores
from core.text.hub import DownloadError, HubModel

MODEL_NAME = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
SETTING = "GISTBENCH_EMBEDDINGS"  # "off", or a folder that holds the model's two files

_TOKENIZER, _NETWORK = "tokenizer.json", "onnx/model_quantized.onnx"
# Saved models hold vectors from these very weights.
_MODEL = HubModel(
    MODEL_NAME,
    "751bff37182d3f1213fa05d7196b954e230abad9",
    (_TOKENIZER, _NETWORK),
    purpose="embedding model",
    megabytes=23,
)
_LONGEST_TOKEN = 24  # characters; text past this many for each token is cut before tokenizing

_log = logging.getLogger(__name__)
_loading = threading.Lock()


class Encoder:
    """Turns texts into unit vectors whose dot products measure how alike their meanings are."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # Our own threads run whole texts, which is faster and the same for any number of them.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(folder / _NETWORK), options, providers=["CPUExecutionProvider"]
        )

    def encode(
        self,
        texts: Sequence[str],
        *,
        max_tokens: int = 128,
        batch_size: int = 1,
        threads: int | None = None,
        progress: Progress = silent,
        task: str = "Embedding the text",
    ) -> NDArray[np.float32]:
        """One row for each text, from its first `max_tokens` tokens.

        The network is quantized anew for each batch. A `batch_size` above 1 halves the time for
        texts of a few words, but lets a text's vector vary slightly with the texts beside it.
        """
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        token_ids = [self._token_ids(text, max_tokens) for text in rows]
        batches = _batches_of_equal_length(token_ids, batch_size)
        vectors = np.empty((len(rows), DIMENSIONS), dtype=np.float32)

        def embed(batch: list[int]) -> None:
            vectors[batch] = self._mean_of_tokens(np.array([token_ids[row] for row in batch]))

        pool = ThreadPoolExecutor(threads or available_cores())
        try:
            for done, _ in enumerate(pool.map(embed, batches), 1):
                if done % 32 == 0 or done == len(batches):
                    progress(task, done, len(batches))
        finally:
            pool.shutdown(cancel_futures=True)
        return vectors[[rows[text] for text in texts]]

    def _token_ids(self, text: str, max_tokens: int) -> list[int]:
        encodable = text[: max_tokens * _LONGEST_TOKEN].encode(errors="replace").decode()
        *body, closing = self._tokenizer.encode(encodable).ids
        return [*body[: max_tokens - 1], closing]

    def _mean_of_tokens(self, token_ids: NDArray[Any]) -> NDArray[np.float32]:
        ids = token_ids.astype(np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        means = self._session.run(None, inputs)[0].mean(axis=1)
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), dtype=np.float32)


def _batches_of_equal_length(token_ids: list[list[int]], size: int) -> list[list[int]]:
    def length(row: int) -> int:
        return len(token_ids[row])

    by_length = sorted(range(len(token_ids)), key=length)
    groups = [list(rows) for _, rows in groupby(by_length, key=length)]
    return [rows[start : start + size] for rows in groups for start in range(0, len(rows), size)]


def find_encoder(wanted: bool, progress: Progress = silent) -> tuple[Encoder | None, list[str]]:
    """The encoder, or None and a warning that says why. The warning is also logged at once."""
    setting = os.environ.get(SETTING, "")
    if not wanted or setting.lower() == "off":
        reason = "Embeddings are turned off"
    else:
        try:
            with _loading:
                return _open(Path(setting) if setting else _MODEL.folder(progress)), []
        except DownloadError as error:
            reason = str(error)
    warning = f"{reason}, so Gistbench works on words alone."
    _log.warning(warning)
    return None, [warning]


@cache
def _open(folder: Path) -> Encoder:
    try:
        return Encoder(folder)
    except Exception as error:  # both libraries raise bare exceptions for a bad file
        raise InputError(
            f"{folder} does not hold a whole {_TOKENIZER} and {_NETWORK} of {MODEL_NAME}. "
            f"Put them there, or set {SETTING}=off."
        ) from error
