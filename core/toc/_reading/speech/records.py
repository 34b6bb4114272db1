"""Transcripts as records of text, start and end, which recognizers and scrapers save."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from core._errors import InputError
from core.toc._reading.blocks import one_line
from core.toc._reading.speech.cues import Cue, seconds

# Field names in order of preference, in lower case and without separators.
_TEXT = ("text", "transcript", "content", "sentence", "utterance", "caption", "word", "segs")
_START = (
    *("start", "starttime", "startms", "tstartms", "startoffset", "offset", "begin", "from"),
    *("timestamp", "timestamps", "time"),
)
_END = ("end", "endtime", "endms", "endoffset", "stop", "to")
_DURATION = ("duration", "dur", "durationms", "ddurationms")
_SPEAKER = ("speakername", "speakerdisplayname", "speaker", "speakerlabel", "speakerid")
_TIME = re.compile(r"((?:\d{1,3}:){0,2}\d{1,12}(?:[.,]\d{1,20})?)s?")
_SLOWEST = 0.02  # words a second; where speech seems slower, the unit is the millisecond
_DEEPEST = 4  # levels of a recognizer's answer above its records


def find_records(value: Any) -> Sequence[Any]:
    """The list of cues in parsed JSON. Where words are listed too, the one of whole phrases."""

    def words_each(records: Sequence[Any]) -> tuple[bool, int]:
        texts = [_text(_fields(record)) for record in records]
        return sum(" " in text for text in texts) > 0, sum(map(len, texts))

    return max(_lists(value, _DEEPEST), key=words_each, default=())


def is_record(value: Any) -> bool:
    fields = _fields(value)
    return not fields.keys().isdisjoint(_TEXT) and not fields.keys().isdisjoint(_START)


def record_cues(records: Sequence[Any], name: str) -> list[Cue]:
    cues: list[Cue] = []
    for number, fields in enumerate(map(_fields, records), 1):
        if not (text := _text(fields)):
            continue
        given = _first(fields, _START)
        start, end = map(_time, _pair(given) or (given, _first(fields, _END)))
        if not cues and _is_date(given):
            raise not_a_transcript(name)
        if start is None and given not in (None, "") and not _pair(given):
            raise InputError(
                f"Cue {number:,} of {name} starts at {str(given)[:40]!r}, which is no time. "
                "Write it in seconds, or as 00:01:02.5."
            )
        if start is None:  # an aligner gives no time to what it cannot place
            start = cues[-1].end or cues[-1].start if cues else 0.0
        if end is None and (duration := _time(_first(fields, _DURATION))) is not None:
            end = start + duration
        cues.append(Cue(start, end, [text], _speaker(_first(fields, _SPEAKER))))
    if not _in_milliseconds(cues, records):
        return cues
    return [cue._replace(start=cue.start / 1000, end=cue.end and cue.end / 1000) for cue in cues]


def not_a_transcript(name: str) -> InputError:
    return InputError(
        f"{name} is a table, not a document. If it holds reviews, read it as such. "
        "A transcript needs the columns start and text."
    )


def _lists(value: Any, depth: int) -> Iterator[Sequence[Any]]:
    if isinstance(value, list | tuple) and any(map(is_record, value[:3])):
        yield value
    elif depth and isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value[:1]:
            yield from _lists(inner, depth - 1)


def _fields(record: Any) -> Mapping[str, Any]:
    if isinstance(record, dict):
        return {re.sub(r"[ _-]", "", str(key).lower()): value for key, value in record.items()}
    if isinstance(record, list | tuple) and len(record) == 3:
        names = (
            ("text", "start", "duration")
            if isinstance(record[0], str)
            else ("start", "end", "text")
        )
        fields = dict(zip(names, record, strict=True))
        return (
            fields if isinstance(fields["text"], str) and _time(fields["start"]) is not None else {}
        )
    return {}


def _first(fields: Mapping[str, Any], names: Sequence[str]) -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def _text(fields: Mapping[str, Any]) -> str:
    text = _first(fields, _TEXT)
    if isinstance(text, list):  # YouTube's own JSON has a piece for each word
        text = "".join(str(p.get("utf8", "")) if isinstance(p, dict) else f" {p}" for p in text)
    return one_line(str(text)) if isinstance(text, str | int | float) else ""


def _pair(value: Any) -> tuple[Any, Any] | None:
    if isinstance(value, dict) and "from" in value:
        return value["from"], value.get("to")
    return (value[0], value[1]) if isinstance(value, list | tuple) and len(value) == 2 else None


def _time(value: Any) -> float | None:
    if isinstance(value, str):
        match = _TIME.fullmatch(value.strip())
        return seconds(match[1]) if match else None
    return max(float(value), 0.0) if type(value) in (int, float) and -1 < value < 1e12 else None


def _is_date(value: Any) -> bool:
    """Reviews and posts have a text and a time too, written as a date or in seconds since 1970."""
    return bool(re.search(r"^\d{10}|\d[-/.]\d+[-/.]\d|[a-z] \d{4}|, \d{4}", str(value)))


def _speaker(value: Any) -> str | None:
    name = one_line(str(value)) if isinstance(value, str | int) else ""
    return (
        f"Speaker {name}"
        if name.isdecimal() or (len(name) == 1 and name.isascii())
        else name or None
    )


def _in_milliseconds(cues: list[Cue], records: Sequence[Any]) -> bool:
    fields = _fields(next(filter(is_record, records), None))
    if any(name.endswith("ms") and name in fields for name in _START):
        return True
    if not cues or ":" in str(_first(fields, _START)):
        return False
    duration = max(cue.end or cue.start for cue in cues) - min(cue.start for cue in cues)
    return sum(len(cue.lines[0]) for cue in cues) / 6 < _SLOWEST * duration
