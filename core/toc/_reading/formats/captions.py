"""Subtitles in SRT and WebVTT."""

import re
from collections.abc import Iterator
from html import unescape

from core._errors import InputError
from core.toc._reading.blocks import Draft, File, one_line
from core.toc._reading.speech.cues import Cue, seconds
from core.toc._reading.speech.transcript import transcript

_TIME = r"(?:\d{1,3}:)?\d{1,3}:\d{1,2}(?:[.,:]\d{1,6})?"
_TIMING = re.compile(rf"^[ \t]*({_TIME})[ \t]*--?>[ \t]*({_TIME})(?:[ \t].*)?$", re.MULTILINE)
_BROKEN_TIMING = re.compile(r"^[ \t]*\d+:[^\n]{0,20}-->.*", re.MULTILINE)
_COMMENT = re.compile(r"\n\n(?:NOTE|STYLE|REGION)(?=\s)(?:.|\n(?!\n))*")
_TAG = re.compile(
    r"<r[tp](?:[ .][^<>]*)?>[^<]*(?:<(?!/?r[tpu])[^<>]*>[^<]*){0,9}"  # a reading, above its word
    r"|</?(?:[biusvc]|em|strong|span|font|lang|ruby|r[btp])(?:[\s.][^<>]*)?>|<[\d:.,]+>"
    r"|\{\\[^{}]*\}|\{/?(?:[bius]|font\b[^{}]*)\}|\{[ycfsp]:[^{} ]*\}",
    re.IGNORECASE,
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]+)>")
_LINE_BREAK = re.compile(r"<br ?/?>|\\N|\n")


def read(file: File) -> Draft:
    text, name = file.text, file.name
    for line in _BROKEN_TIMING.finditer(text):
        if not _TIMING.match(line[0]):
            number = text.count("\n", 0, line.start()) + 1
            raise InputError(
                f"Line {number} of {name} has times that cannot be read. "
                "Write them as 00:01:02,500 --> 00:01:04,000."
            )
    title = re.match(r"\s*WEBVTT[ \t]+-[ \t]+(.+)", text)
    return transcript(list(_cues(text)), name, one_line(title[1]) if title else "")


def _cues(text: str) -> Iterator[Cue]:
    """A cue in which several voices speak becomes one for each."""
    is_webvtt = text.lstrip().startswith("WEBVTT")
    timings = list(_TIMING.finditer(text))
    for timing, after in zip(timings, [*timings[1:], None], strict=False):
        body = text[timing.end() : after.start() if after else None]
        body = _without_next_name(body, is_webvtt) if after else body
        unvoiced, *voiced = _VOICE.split(_COMMENT.sub("", body) if is_webvtt else body)
        for voice, said in zip(["", *voiced[::2]], [unvoiced, *voiced[1::2]], strict=True):
            lines = (one_line(unescape(line)) for line in _LINE_BREAK.split(_TAG.sub("", said)))
            # A dash before a voice's tag only marks the change of speaker.
            if kept := [line for line in lines if line and not (voiced and line == "-")]:
                speaker = one_line(unescape(voice)) or None
                yield Cue(seconds(timing[1]), seconds(timing[2]), kept, speaker)


def _without_next_name(body: str, is_webvtt: bool) -> str:
    """The last line may be the next cue's number or name, unless it is all that this one says."""
    above, _, last = body.rstrip().rpartition("\n")
    touches_next = body.count("\n", len(body.rstrip())) == 1
    if not above and not touches_next:
        return body
    is_number = last.strip().isdecimal()
    is_name = touches_next and (
        is_number or ("\n" in above and not above.rpartition("\n")[2].strip())
    )
    return above if (is_name if is_webvtt else is_number) else body
