"""A fine-tuned T5 that writes short answers on this computer, by beam search.

The hub's weights are adapted and quantized once, into the user's cache.
"""

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from core._errors import InputError
from core._progress import Progress
from core.text import t5_graph
from core.text.hub import DownloadError, HubModel

TOKENIZER, WEIGHTS = FILES = "tokenizer.json", "model.safetensors"

_FORMAT_VERSION = 3  # of the quantized copy, which is made again when this changes
_START, _END = 0, 1  # T5's tokens
_LONGEST_ANSWER = 20  # tokens
_SECONDS_BETWEEN_REPORTS = 0.2


@dataclass(frozen=True)
class FineTuned:
    """A public model, and the files that ship for it: its two graphs and its adapter."""

    model: HubModel
    layers: int
    heads: int
    shipped: Path  # the folder of those files
    setting: str  # the environment variable that turns it off, or names a folder for it

    @property
    def graphs(self) -> dict[str, Path]:
        return {part: self.shipped / f"writer-{part}.onnx.gz" for part in t5_graph.PARTS}

    @property
    def adapter(self) -> Path:
        return self.shipped / "writer-adapter.safetensors"

    def quantized_folder(self, source: Path | None) -> Path:
        """`source` is the user's own folder of the model's files."""
        from platformdirs import user_cache_path

        origin = sha256(os.fsencode(source.resolve())).hexdigest() if source else None
        adapter = sha256(self.adapter.read_bytes()).hexdigest()
        name = (
            self.model.purpose,
            _FORMAT_VERSION,
            (origin or self.model.revision)[:8],
            adapter[:8],
        )
        return user_cache_path("gistbench") / "-".join(map(str, name)).replace(" ", "-")

    def prepared(self, source: Path | None, progress: Progress) -> Path:
        """The quantized copy, which appears under its name only once it is whole.

        Raises a `DownloadError` if the model cannot be fetched or saved.
        """
        from filelock import FileLock, Timeout

        folder, task = self.quantized_folder(source), f"Preparing the {self.model.purpose} (once)"
        try:
            while not folder.is_dir():
                files = source or self.model.folder(progress)
                progress(task, 0, None)
                folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with suppress(Timeout), FileLock(f"{folder}.lock", _SECONDS_BETWEEN_REPORTS):
                    if not folder.is_dir():
                        self._quantize(files, folder, lambda *done: progress(task, *done))
        except OSError as error:
            raise DownloadError(
                f"The {self.model.purpose} could not be saved in {folder} ({error.strerror})"
            ) from error
        return folder

    def _quantize(self, source: Path, folder: Path, report: Callable[[int, int], None]) -> None:
        from safetensors import SafetensorError

        draft = folder.with_suffix(".draft")
        try:
            draft.mkdir(exist_ok=True)
            shutil.copyfile(source / TOKENIZER, draft / TOKENIZER)
            t5_graph.quantize(self.graphs, source / WEIGHTS, self.adapter, draft, report)
            draft.rename(folder)
        except (FileNotFoundError, NotADirectoryError, SafetensorError) as error:
            raise InputError(
                f"{source} does not hold a whole {' and '.join(FILES)} of "
                f"{self.model.repository}. Put them there, or set {self.setting}=off."
            ) from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def tokens_of(tokenizer: Any, prompt: str, longest: int) -> list[int]:
    text = prompt.encode(errors="replace").decode()
    return [*tokenizer.encode(text, add_special_tokens=False).ids[: longest - 1], _END]


class BeamSearch:
    """Over a quantized copy, with no token whose piece `is_barred`."""

    def __init__(
        self, folder: Path, is_barred: Callable[[str], object], threads: int | None
    ) -> None:
        from tokenizers import Tokenizer

        try:
            self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self.network = t5_graph.Transformer(folder, threads)
        except Exception as error:  # both libraries raise bare exceptions
            raise InputError(
                f"The model in {folder} could not be loaded. It needs as much free memory as that "
                "folder takes on disk. If you have it, the files are damaged: delete the folder, "
                "and they are made again."
            ) from error
        pieces = self.tokenizer.get_vocab().items()
        self._allowed = np.sort([token for piece, token in pieces if not is_barred(piece)])

    def search(
        self, prompt: Sequence[int], beams: int, most: int, accepts: Callable[[str], object]
    ) -> dict[str, float]:
        """The `most` likely of the answers that it `accepts`, with their log probabilities."""
        self.network.read(prompt)
        beam, parents, scores = [[_START]], [0], np.zeros(1)
        finished: list[tuple[float, str]] = []
        for _ in range(_LONGEST_ANSWER):
            totals = scores[:, None] + self.network.extend(parents, [each[-1] for each in beam])
            for tokens, total in zip(beam, totals[:, _END].tolist(), strict=True):
                if (text := self.tokenizer.decode(tokens[1:]).strip()) and accepts(text):
                    finished.append((total, text))
            finished = sorted(finished, reverse=True)[:most]
            totals = totals[:, self._allowed]
            best = np.argpartition(-totals, beams, axis=None)[:beams]
            # A longer answer is never likelier, so one that is behind all of those is dropped.
            if len(finished) == most:
                best = best[totals.flat[best] > finished[-1][0]]
            if not len(best):
                break
            rows, columns = np.unravel_index(best, totals.shape)
            parents, scores = rows.tolist(), totals[rows, columns]
            added = self._allowed[columns].tolist()
            beam = [[*beam[row], token] for row, token in zip(parents, added, strict=True)]
        return {text: score for score, text in finished}
