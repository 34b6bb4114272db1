"""The writer of `quality="best"`: a T5 that is fine-tuned on headings, and runs on this computer.

The hub's weights are adapted and quantized once, into the user's cache.
"""

import os
import re
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

import numpy as np

from core._errors import InputError
from core._progress import Progress
from core.text.answer_cache import recalled, remember
from core.text.hub import DownloadError, HubModel
from core.text.languages import ENGLISH, Language
from core.toc._document.analysis import title_length
from core.toc._methods.writer import network

SETTING = "GISTBENCH_TITLE_WRITER"  # "off", or a folder that holds the model's files

TOKENIZER, WEIGHTS = "tokenizer.json", "model.safetensors"
MODEL = HubModel(
    "google/flan-t5-base",
    "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    (TOKENIZER, WEIGHTS),
    purpose="title writer",
    megabytes=993,
)
BEAMS, _FINISHED = 8, 20
LONGEST_PROMPT, LONGEST_HEADING = 400, 20  # tokens

_FORMAT_VERSION = 3  # of the quantized copy, which is made again when this changes
_START, _END = 0, 1  # T5's tokens
_NOT_IN_A_HEADING = re.compile(r'[:;!*|`"“”()\[\]<>–—]|\.\.')
# Likely whatever the text says, so they would fill the beam. The quick titles offer them.
_STOCK_OPENING = re.compile("▁(?:Intro|Introduction|Conclusion|Summary|Presentation|Transition)")
_SECONDS_BETWEEN_REPORTS = 0.2
_in_use = threading.Lock()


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

    def headings(self, digest: str, length: int | None) -> list[str]:
        """Best first, and of `length` words if that is given."""
        question = [("user", digest), ("words", str(length))]
        if (lines := recalled(self, question)) is None:
            with _in_use:
                lines = _opened(self.folder).headings(digest, length)
            remember(self, question, lines)
        return lines


def prompt_tokens(tokenizer: Any, digest: str) -> list[int]:
    """As in training. T5 has no token for a line break or an ellipsis."""
    text = digest.replace("…", "...").replace(" '", "'").replace("\n", " | ")
    text = f"Write a heading for this section. {text}".encode(errors="replace").decode()
    return [*tokenizer.encode(text, add_special_tokens=False).ids[: LONGEST_PROMPT - 1], _END]


class Decoder:
    """Beam search, without the tokens that would start a subtitle, a remark or markup."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        from tokenizers import Tokenizer

        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.network = network.Transformer(folder, threads)
        pieces = self.tokenizer.get_vocab().items()
        self._allowed = np.sort(
            [
                token
                for piece, token in pieces
                if not (_NOT_IN_A_HEADING.search(piece) or _STOCK_OPENING.fullmatch(piece))
            ]
        )

    def headings(self, digest: str, length: int | None) -> list[str]:
        return list(self.search(digest, length))

    def search(self, digest: str, length: int | None) -> dict[str, float]:
        """The likeliest headings, with their log probabilities."""
        self.network.read(prompt_tokens(self.tokenizer, digest))
        beam, parents, scores = [[_START]], [0], np.zeros(1)
        finished: list[tuple[float, str]] = []
        for _ in range(LONGEST_HEADING):
            totals = scores[:, None] + self.network.extend(parents, [each[-1] for each in beam])
            for tokens, total in zip(beam, totals[:, _END].tolist(), strict=True):
                text = self.tokenizer.decode(tokens[1:]).strip()
                if text and (not length or title_length(text) == length):
                    finished.append((total, text))
            finished = sorted(finished, reverse=True)[:_FINISHED]
            totals = totals[:, self._allowed]
            best = np.argpartition(-totals, BEAMS, axis=None)[:BEAMS]
            # A longer answer is never likelier, so one that is behind all of those is dropped.
            if len(finished) == _FINISHED:
                best = best[totals.flat[best] > finished[-1][0]]
            if not len(best):
                break
            rows, columns = np.unravel_index(best, totals.shape)
            parents, scores = rows.tolist(), totals[rows, columns]
            added = self._allowed[columns].tolist()
            beam = [[*beam[row], token] for row, token in zip(parents, added, strict=True)]
        return {text: score for score, text in finished}


@cache
def _opened(folder: Path) -> Decoder:
    try:
        return Decoder(folder)
    except Exception as error:  # both libraries raise bare exceptions
        raise InputError(
            "The title writer could not be loaded. It needs 1 GB of free memory. If you have "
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
    adapter = sha256(network.ADAPTER.read_bytes()).hexdigest()
    name = f"title-writer-{_FORMAT_VERSION}-{source[:8]}-{adapter[:8]}"
    return user_cache_path("gistbench") / name


def _prepared(progress: Progress) -> Path:
    """The quantized copy, which appears under its name only once it is whole."""
    from filelock import FileLock, Timeout

    folder, setting = _quantized_folder(), os.environ.get(SETTING)
    while not folder.is_dir():
        source = Path(setting) if setting else MODEL.folder(progress)
        progress(network.PREPARING, 0, None)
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
        network.quantize(source / WEIGHTS, draft, progress)
        draft.rename(folder)
    except (FileNotFoundError, NotADirectoryError, SafetensorError) as error:
        raise InputError(
            f"{source} does not hold a whole {' and '.join(MODEL.files)} of {MODEL.repository}. "
            f"Put them there, or set {SETTING}=off."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
