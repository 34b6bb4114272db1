"""Subtitles in SRT and WebVTT, with each word once and each cue's time."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import pairwise
from typing import NamedTuple

from core._errors import InputError
from core.toc._reading.blocks import Block, Draft, File, one_line
from core.toc._reading.headings.wording import ends_sentence

_TIME = r"(?:\d{1,3}:)?\d{1,3}:\d{1,2}(?:[.,:]\d{1,6})?"
_TIMING = re.compile(rf"^[ \t]*({_TIME})[ \t]*--?>[ \t]*({_TIME})(?:[ \t].*)?$", re.MULTILINE)
_BROKEN_TIMING = re.compile(r"^[ \t]*\d+:[^\n]{0,20}-->.*", re.MULTILINE)
_COMMENT = re.compile(r"\n\n(?:NOTE|STYLE|REGION)(?=\s)(?:.|\n(?!\n))*")
_CUE_NUMBER = re.compile(r"\n[ \t]*\d+\s*\Z")
_CUE_NAME = re.compile(r"\n(?:[ \t]*\d+[ \t]*|[ \t]*\n.+)\n\Z")
_TAG = re.compile(
    r"<rt>[^<]*|</?(?:[biusv]|c|em|strong|span|font|lang|ruby|rt)(?:[ .][^<>]*)?>|<[\d:.,]+>"
    r"|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_VOICE = re.compile(r"<v[^ <>]* ([^<>]+)>")
_PAUSE = 2.0  # seconds of silence that end a paragraph
_ROLLING_SHARE = 0.4


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[list[str]]
    voice: str

    @property
    def words(self) -> list[str]:
        return [word for line in self.lines for word in line]


def read(file: File) -> Draft:
    text, name = file.text, file.name
    for line in _BROKEN_TIMING.finditer(text):
        if not _TIMING.match(line[0]):
            number = text.count("\n", 0, line.start()) + 1
            raise InputError(
                f"Line {number} of {name} has times that cannot be read. "
                "Write them as 00:01:02,500 --> 00:01:04,000."
            )
    cues = [cue for cue in _cues(text) if cue.lines]
    if not cues:
        raise InputError(f"{name} holds no timed captions. If it is plain text, name it .txt.")
    is_in_order = all(before.start <= cue.start + _PAUSE for before, cue in pairwise(cues))
    warnings = [] if is_in_order else [f"The times in {name} go backwards. Its order was kept."]
    title = re.match(r"\s*WEBVTT[ \t]+-[ \t]+(.+)", text)
    return Draft(list(_blocks(cues)), one_line(title[1]) if title else "", warnings)


def _cues(text: str) -> Iterator[_Cue]:
    is_webvtt = text.lstrip().startswith("WEBVTT")
    timings = list(_TIMING.finditer(text))
    for timing, after in zip(timings, [*timings[1:], None], strict=False):
        body = text[timing.end() : after.start() if after else None]
        # A number is the next cue's, unless it is all that this cue says.
        if after and not re.fullmatch(r"\n.+\n\s*\n", body):
            body = (_CUE_NAME if is_webvtt else _CUE_NUMBER).sub("", body)
        body = _COMMENT.sub("", body) if is_webvtt else body
        voice = _VOICE.search(body)
        plain = unescape(_TAG.sub("", re.sub(r"<br ?/?>|\\N", "\n", body)))
        lines = [words for line in plain.split("\n") if (words := one_line(line).split())]
        yield _Cue(_seconds(timing[1]), _seconds(timing[2]), lines, voice[1] if voice else "")


def _seconds(time: str) -> float:
    fields = re.split("[.,:]", time)
    fraction = fields.pop() if len(fields) == 4 or re.search("[.,]", time) else "0"
    whole = sum(int(field) * 60**place for place, field in enumerate(reversed(fields)))
    return float(f"{whole}.{fraction}")


def _blocks(cues: list[_Cue]) -> Iterator[Block]:
    repeats = [0, *(_repeated_words(before, cue) for before, cue in pairwise(cues))]
    # People do repeat themselves, so repeats are dropped only where they are the file's habit.
    grows = any(0 < count < len(cue.words) for count, cue in zip(repeats, cues, strict=True))
    is_rolling = grows and sum(map(bool, repeats)) >= _ROLLING_SHARE * (len(cues) - 1)
    for before, cue, repeated in zip([cues[0], *cues], cues, repeats, strict=False):
        text = " ".join(cue.words[repeated if is_rolling else 0 :])
        pause = (cue.start - before.end) / _PAUSE
        is_new_voice = cue.voice not in ("", before.voice) or text.startswith(">>")
        is_break = is_new_voice or pause >= (1 if ends_sentence(before.words[-1]) else 2)
        yield Block(
            text.removeprefix(">>").lstrip(),
            time=cue.start,
            end_time=cue.end,
            continues=not is_break,
        )


def _repeated_words(before: _Cue, cue: _Cue) -> int:
    """How many of the cue's first words were on the screen already."""
    for count in range(min(len(before.lines), len(cue.lines)), 0, -1):
        if before.lines[-count:] == cue.lines[:count]:
            return sum(map(len, cue.lines[:count]))
    old, new = before.words, cue.words
    for count in range(min(len(old), len(new)), min(len(old), 2) - 1, -1):
        if old[-count] == new[0] and old[-count:] == new[:count]:
            return count
    return 0
