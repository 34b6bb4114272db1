"""The writer of `quality="best"`: an instruction-tuned model that runs on this computer."""

import os
import re
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Literal

import numpy as np

from core._errors import InputError
from core._progress import Progress
from core.text.hub import DownloadError
from core.text.lang import ENGLISH, Language
from core.text.language_model import cache as answers
from core.text.language_model.settings import Chat
from core.toc._methods.writer.network import (
    CONTEXT,
    MODEL,
    PREPARING,
    TOKENIZER,
    WEIGHTS,
    Network,
    quantize,
)

SETTING = "GISTBENCH_TITLE_WRITER"  # "off", or a folder that holds the model's files

_FORMAT_VERSION = 1  # of the quantized copy, which is made again when this changes
_TURN, _END_OF_TURN = "<|im_start|>{}\n", "<|im_end|>\n"
_TITLES, _LONGEST_ANSWER = 3, 48  # the second in tokens
_NOT_IN_A_HEADING = re.compile(r'[:;!*#|`"“”()\[\]{}<>–—\ufffd]| -|\.\.')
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

    def ask(self, chat: Chat) -> list[str]:
        if (lines := answers.recalled(self, chat)) is None:
            with _in_use:
                lines = _opened(self.folder).headings(chat)
            answers.remember(self, chat, lines)
        return lines


class Decoder:
    """Greedy decoding, without the tokens that would start a subtitle, a remark or markup."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.network = Network(folder, threads)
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
