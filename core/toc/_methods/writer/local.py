"""The writer of `quality="best"`: a local T5 that is fine-tuned on headings."""

import os
import re
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from core._progress import Progress
from core.text import t5
from core.text.answer_cache import recalled, remember
from core.text.hub import DownloadError, HubModel
from core.text.languages import ENGLISH, Language
from core.toc._document.analysis import title_length

SETTING = "GISTBENCH_TITLE_WRITER"  # "off", or a folder that holds the model's files

MODEL = HubModel(
    "google/flan-t5-large",
    "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    t5.FILES,
    purpose="title writer",
    megabytes=3135,
)
WRITER = t5.FineTuned(MODEL, 24, 16, Path(__file__).parents[2] / "_shipped", SETTING)
BEAMS, _FINISHED = 8, 20
LONGEST_PROMPT = 512  # tokens

_NOT_IN_A_HEADING = re.compile(r'[:;!*|`"“”()\[\]<>–—]|\.\.')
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
    return t5.tokens_of(tokenizer, f"Write a heading for this section. {text}", LONGEST_PROMPT)


class Decoder(t5.BeamSearch):
    """Without the tokens that would start a subtitle, a remark or markup."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        super().__init__(folder, _NOT_IN_A_HEADING.search, threads)

    def headings(self, digest: str, length: int | None) -> list[str]:
        """By log probability for each word and the end, as the likeliest is often a bare word."""
        prompt = prompt_tokens(self.tokenizer, digest)
        found = self.search(
            prompt, BEAMS, _FINISHED, lambda text: not length or title_length(text) == length
        )
        return sorted(found, key=lambda text: -found[text] / (len(text.split()) + 1))


_opened = cache(Decoder)


def writer_state() -> Literal["off", "absent", "here"]:
    """It is "absent" if using it would start a download."""
    setting = os.environ.get(SETTING, "")
    if setting.lower() == "off":
        return "off"
    return (
        "here" if setting or WRITER.quantized_folder(None).is_dir() or MODEL.cached() else "absent"
    )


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
    return None, [f"{cause}, so these are the quick titles."]


def _prepared(progress: Progress) -> Path:
    setting = os.environ.get(SETTING)
    return WRITER.prepared(Path(setting) if setting else None, progress)
