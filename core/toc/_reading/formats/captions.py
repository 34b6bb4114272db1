"""Subtitles, which pysubs2 reads: SRT, WebVTT, ASS, SSA, TTML and SAMI."""

import io
import re
from collections.abc import Iterator, Sequence
from html import unescape
from xml.etree.ElementTree import ParseError

from lxml import etree
from pysubs2 import SSAEvent, SSAFile
from pysubs2.formats.subrip import SubripFormat

from core._errors import InputError
from core.toc._reading.blocks import Draft, File, one_line
from core.toc._reading.transcript import Cue, seconds, transcript

_TIME = r"(?:\d{1,3}:)?\d{1,3}:\d{1,2}(?:[.,:]\d{1,6})?"
_TIMING = rf"[ \t]*{_TIME}[ \t]*--?>[ \t]*{_TIME}(?:[ \t].*)?$"
_BROKEN_TIMING = re.compile(rf"^(?!{_TIMING})[ \t]*\d+:[^\n]{{0,20}}-->", re.MULTILINE)
_NOTE = re.compile(r"\n\n(?:NOTE|STYLE|REGION)(?=\s)(?:.|\n(?!\n))*")
_CUE_NAME = re.compile(rf"(?:\n\n.+|\n\d+)?\n(?={_TIMING})", re.MULTILINE)
_TAG = re.compile(
    r"<r[tp](?:[ .][^<>]*)?>[^<]*(?:<(?!/?r[tpu])[^<>]*>[^<]*){0,9}"  # a reading, above its word
    r"|</?(?:[biusvc]|em|strong|span|font|lang|ruby|r[btp])(?:[\s.][^<>]*)?>|<[\d:.,]+>"
    r"|\{\\[^{}]*\}|\{/?(?:[bius]|font\b[^{}]*)\}|\{[ycfsp]:[^{} ]*\}",
    re.IGNORECASE,
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]+)>")
_LINE_BREAK = re.compile(r"<br ?/?>|\\N|\n")
_TTML = "http://www.w3.org/ns/ttml"


class _Arrowed(SubripFormat):
    """SRT and WebVTT. pysubs2 would take any line with two times for a cue's, as of timed words."""

    TIMESTAMP = re.compile(rf"(?:^|->)[ \t]*({_TIME})(?![^\s-])")

    @staticmethod
    def timestamp_to_ms(groups: Sequence[str]) -> int:
        return round(1000 * seconds("".join(groups)))


def read(file: File) -> Draft:
    try:
        events = _events(file.text.lstrip(), file)
    except InputError:
        raise
    except (ValueError, LookupError, ArithmeticError, NotImplementedError, ParseError) as error:
        raise InputError(
            f"{file.name} holds subtitles that cannot be read ({error}). Save them as SRT."
        ) from error
    except etree.XMLSyntaxError as error:
        raise InputError(f"{file.name} is damaged. Fetch or save it again.") from error
    title = re.match(r"\s*WEBVTT[ \t]+-[ \t]+(.+)", file.text)
    cues = [cue for event in events for cue in _cues(event)]
    return transcript(cues, file.name, one_line(title[1]) if title else "")


def _events(text: str, file: File) -> list[SSAEvent]:
    if text[:5].lower() == "<sami":
        return SSAFile.from_string(text, "sami").events
    if re.match(r"<(?:[?!]|(?:\w+:)?tt\s)", text):
        return SSAFile.from_string(_plain_ttml(text), "ttml").events
    if re.search(r"(?im)^\[Events\]\s+Format:|\A\[Script Info\]", text):
        script = SSAFile.from_string(text, "ssa" if "Marked=" in text else "ass")
        # A script may list its lines by style, and draw one line in several layers.
        said = {(e.start, e.end, e.plaintext): e.name for e in script if e.is_text}
        return sorted(SSAEvent(a, b, line, name=name) for (a, b, line), name in said.items())
    if broken := _BROKEN_TIMING.search(file.text):
        number = file.text.count("\n", 0, broken.start()) + 1
        raise InputError(
            f"Line {number} of {file.name} has times that cannot be read. "
            "Write them as 00:01:02,500 --> 00:01:04,000."
        )
    if text.startswith("WEBVTT"):  # pysubs2 knows no notes, and a cue's name only if a number
        text = _CUE_NAME.sub("\n\n0\n", _NOTE.sub("", text))
    # It drops a cue's last line if that is a number, so the last cue needs one too.
    _Arrowed.from_file(found := SSAFile(), io.StringIO(f"{text}\n\n0"), "srt", keep_html_tags=True)
    return found.events


def _plain_ttml(text: str) -> str:
    """Without what pysubs2 does not know: frames, ticks, `dur`, nested parts and older names."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, encoding="utf-8")
    root = etree.fromstring(
        re.sub(r"http://www.w3.org/2006/\d\d/ttaf1", _TTML, text).encode(), parser
    )
    rates = {"f": "frameRate", "t": "tickRate"}
    for element in root.iter("{*}body", "{*}div", "{*}p"):
        for name, known_as in (("begin", "begin"), ("end", "end"), ("dur", "duration")):
            time = element.get(name, "")
            if time[-1:] in rates:
                rate = root.get(f"{{{_TTML}#parameter}}{rates[time[-1]]}", "30")
                element.set(known_as, f"{float(time[:-1]) / float(rate):f}s")
            elif time:
                element.set(known_as, f"{seconds(time):f}s" if ":" in time else time)
        if "end" not in element.attrib and "dur" not in element.attrib:
            element.set("duration", "0s")
    for part in root.iterfind("{*}body/{*}div"):
        etree.strip_tags(part, "{*}div")
    return etree.tostring(root, encoding="unicode")


def _cues(event: SSAEvent) -> Iterator[Cue]:
    """A cue in which several voices speak becomes one for each."""
    unvoiced, *voiced = _VOICE.split(event.text)
    for voice, said in zip([event.name, *voiced[::2]], [unvoiced, *voiced[1::2]], strict=True):
        lines = (one_line(unescape(line)) for line in _LINE_BREAK.split(_TAG.sub("", said)))
        # A dash before a voice's tag only marks the change of speaker.
        if kept := [line for line in lines if line and not (voiced and line == "-")]:
            start, end = (max(time, 0) / 1000 for time in (event.start, event.end))
            yield Cue(start, end if end > start else None, kept, one_line(unescape(voice)) or None)
