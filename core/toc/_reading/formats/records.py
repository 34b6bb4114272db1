"""JSON and tables: the timed records that recognizers and scrapers save, or a tree of sections."""

import ast
import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import Any

from core._errors import InputError
from core._files import MEGABYTE
from core.toc._document.node_json import parse_nodes
from core.toc._document.tree import Node, flattened
from core.toc._reading.blocks import Draft, File, one_line
from core.toc._reading.transcript import TIMECODE, Cue, seconds, transcript

_NODE_KEYS = {"title", "text", "children", "page", "time", "position", "turns"}
_LONGEST_LITERAL = 4 * MEGABYTE  # Python's parser needs much memory


def read_json(file: File) -> Draft | Node:
    value = _value(file.text)
    if not _is_tree(value) and (records := _find_records(value)):
        return transcript(_record_cues(records, file.name), file.name)
    if file.name.lower().endswith((".jsonl", ".ndjson")):
        raise _not_a_transcript(file.name)
    tree = parse_nodes(file.text, file.name)
    return tree if file.headings else flattened(tree, titles=True)


def _value(text: str) -> Any:
    """Scripts also save a record on each line, or print their list as Python writes it."""
    for parse in (
        lambda: json.loads(text, strict=False),
        lambda: [json.loads(line) for line in text.split("\n") if line.strip()],
        lambda: ast.literal_eval(text.strip()) if len(text) <= _LONGEST_LITERAL else None,
    ):
        try:
            return parse()
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            continue
    return None


def _is_tree(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    keys = {str(key).lower() for key in first} if isinstance(first, dict) else set()
    is_chapter = first is not value and "title" in keys
    is_timed_node = "time" in keys and keys.isdisjoint({"speaker", "start", "end", "duration"})
    return bool(keys) and ("children" in keys or is_chapter or is_timed_node or keys <= _NODE_KEYS)


# A table with a cue in each row, as Whisper's TSV is

_ROWS_ABOVE_HEADER = 10
_SAMPLE = 20  # lines


def read_table(file: File) -> Draft:
    lines = file.text.split("\n")
    for number, line in enumerate(lines[:_ROWS_ABOVE_HEADER]):
        for separator in "\t,;":
            header = [
                name.strip('" ')
                for name in next(
                    csv.reader([line[: csv.field_size_limit()]], delimiter=separator), []
                )
            ]
            is_row = any(map(_is_clock, header))  # as the first line is, if there is no header
            if is_row and number:
                continue
            first = 0 if is_row else number + 1
            sample = _rows("\n".join(lines[first : first + _SAMPLE]), separator, header)
            if _is_record(dict.fromkeys(header := _named_by_content(header, sample))):
                rows = _rows("\n".join(lines[first:]), separator, header)
                records = [dict(zip(header, row, strict=False)) for row in rows]
                return transcript(_record_cues(records, file.name), file.name)
    raise _not_a_transcript(file.name)


def _rows(text: str, separator: str, header: list[str]) -> list[list[str]]:
    """Whisper quotes nothing, so a quotation mark that opens a cue must not swallow the next."""
    bare = [line.split(separator, len(header) - 1) for line in text.split("\n") if line.strip()]
    try:
        rows = list(filter(None, csv.reader(io.StringIO(text), delimiter=separator, strict=True)))
    except csv.Error:
        return bare
    is_regular = all(len(row) == len(header) for row in bare)
    has_surplus = any(any(row[len(header) :]) for row in rows)
    return (
        bare
        if has_surplus or (separator == "\t" and is_regular and len(rows) < len(bare))
        else rows
    )


# Records of text, start and end, under whatever names

# Field names in order of preference, in lower case and without separators.
_TEXT = (
    *("text", "transcript", "content", "sentence", "utterance", "caption", "dialog", "dialogue"),
    *("punctuatedword", "word", "segs", "display", "value"),
)
_START = (
    *("start", "starttime", "startms", "tstartms", "startoffset", "offsetinticks", "offset"),
    *("begin", "from", "t0", "ts", "timestamp", "timestamps", "timecode", "time"),
)
_END = ("end", "endtime", "endms", "endoffset", "stop", "to", "t1", "endts")
_DURATION = ("duration", "dur", "durationms", "ddurationms", "durationinticks")
_SPEAKER = (
    *("speakername", "speakerdisplayname", "speaker", "speakerlabel", "speakerid", "speakertag"),
    *("participant", "character", "person", "who"),
)
_GUESSES = ("alternatives", "nbest")  # of which the first is the best
_TIME = re.compile(rf"({TIMECODE}|(?:\d{{1,3}}:){{0,2}}\d{{1,12}}(?:[.,]\d{{1,20}})?)s?")
_CLOSING_MARKS = re.compile(r"[.,;:!?…。，、！？]+")
_UNITS = (10**7, 1000, 100)  # to a second: Windows's ticks, milliseconds and centiseconds
_FASTEST = 8  # words a second: halfway, in ratio, from usual speech to ten times that
_FEWEST_CUES = 20
_DEEPEST = 8  # levels of a recognizer's answer above its records


def _find_records(value: Any) -> Sequence[Any]:
    """The list of cues in parsed JSON. Where words are listed too, the one of whole phrases."""

    def words_each(records: Sequence[Any]) -> tuple[bool, int]:
        texts = [_text(_fields(record)) for record in records]
        return sum(" " in text for text in texts) > 0, sum(map(len, texts))

    found = defaultdict[tuple[str, ...], list[Any]](list)
    for path, records in _lists(value, (), None):  # each turn may have a list of its own
        # Google lists all the words once more, with their speakers.
        if found[path] and _opening(found[path]) == _opening(records):
            found[path].clear()
        found[path] += records
    return max(found.values(), key=words_each, default=())


def _is_record(value: Any) -> bool:
    fields = _fields(value)
    return not fields.keys().isdisjoint(_TEXT) and not fields.keys().isdisjoint(_START)


def _named_by_content(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """A table's header. Where that does not name the times and the text, their cells tell."""
    names = list(header)
    if _is_record(dict.fromkeys(names)) or not rows or any(len(row) != len(names) for row in rows):
        return names
    columns = list(zip(*rows, strict=True))
    times = [
        place
        for place, cells in enumerate(columns)
        if all(map(_is_clock, cells))
        or (_key(names[place]) in (*_START, *_END) and None not in map(_time, cells))
    ]
    text = max(range(len(names)), key=lambda place: " ".join(columns[place]).count(" "))
    starts = [_time(cell) or 0 for place in times[:1] for cell in columns[place]]
    # A table of reviews may have a time too, but it has no second one and no speaker.
    is_timed = len(times) > 1 or (times and any(_key(name) in _SPEAKER for name in names))
    if is_timed and starts == sorted(starts) and " ".join(columns[text]).count(" ") > 3 * len(rows):
        for place, name in zip([text, *times], ("text", "start", "end"), strict=False):
            names[place] = name
    return names


def _is_clock(cell: str) -> bool:
    return re.search("[:;]", cell) is not None and _time(cell) is not None


def _record_cues(records: Sequence[Any], name: str) -> list[Cue]:
    cues: list[Cue] = []
    for number, fields in enumerate(map(_fields, records), 1):
        if not (text := _text(fields)):
            continue
        if cues and _CLOSING_MARKS.fullmatch(text):  # a list of words has them apart
            cues[-1].lines[-1] += text
            continue
        given = _first(fields, _START)
        start, end = map(_time, _pair(given) or (given, _first(fields, _END)))
        if not cues and _is_date(given):
            raise _not_a_transcript(name)
        if start is None and given not in (None, "") and not _pair(given):
            raise InputError(
                f"Cue {number:,} of {name} starts at {str(given)[:40]!r}, which is no time. "
                "Write it in seconds, or as 00:01:02.5."
            )
        if start is None:  # an aligner gives no time to what it cannot place
            start = cues[-1].end or cues[-1].start if cues else 0.0
        if end is None and (duration := _time(_first(fields, _DURATION))) is not None:
            end = start + duration
        cues.append(Cue(start, end, [text], _speaker(_first(fields, (*_SPEAKER, "name")))))
    if cues and not any(letter.isalpha() for cue in cues for letter in cue.lines[0]):
        raise _not_a_transcript(name)
    unit = _units_a_second(cues, records)
    return [cue._replace(start=cue.start / unit, end=cue.end and cue.end / unit) for cue in cues]


def _not_a_transcript(name: str) -> InputError:
    return InputError(
        f"{name} is a table, not a document. If it holds reviews, read it as such. "
        "A transcript needs the columns start and text."
    )


def _lists(
    value: Any, path: tuple[str, ...], speaker: Any
) -> Iterator[tuple[tuple[str, ...], Sequence[Any]]]:
    """Each list of records, with the keys that lead to it. Words have the speaker of their turn."""
    if isinstance(value, list | tuple) and any(map(_is_record, value[:3])):
        yield (
            path,
            value if speaker is None else [{"speaker": speaker, **_fields(r)} for r in value],
        )
    elif len(path) < _DEEPEST and isinstance(value, dict):
        own = _first(_fields(value), _SPEAKER)
        for key, inner in value.items():
            inner = inner[:1] if _key(key) in _GUESSES and isinstance(inner, list) else inner
            yield from _lists(inner, (*path, str(key)), speaker if own is None else own)
    elif len(path) < _DEEPEST and isinstance(value, list):
        for inner in value:
            yield from _lists(inner, (*path, ""), speaker)


def _opening(records: Sequence[Any]) -> tuple[Any, str]:
    return _first(fields := _fields(records[0]), _START), _text(fields)


def _key(name: object) -> str:
    return re.sub(r"[ _-]|\(.*\)", "", str(name).lower())


def _fields(record: Any) -> Mapping[str, Any]:
    if isinstance(record, dict):
        fields = {_key(key): value for key, value in record.items()}
        guesses = _first(fields, _GUESSES)
        best = guesses[0] if isinstance(guesses, list) and guesses else None
        return {**_fields(best), **fields} if isinstance(best, dict) else fields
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
    if isinstance(value, dict) and value.keys() <= {"seconds", "nanos"}:
        return (_time(value.get("seconds")) or 0) + (_time(value.get("nanos")) or 0) / 1e9
    if isinstance(value, str):
        match = _TIME.fullmatch(value.strip())
        return seconds(match[1]) if match else None
    return max(float(value), 0.0) if type(value) in (int, float) and -1 < value < 1e12 else None


def _is_date(value: Any) -> bool:
    """Reviews and posts have a text and a time too, written as a date or in seconds since 1970."""
    value = value.get("seconds") if isinstance(value, dict) else value
    return bool(re.search(r"^\d{10}|\d[-/.]\d+[-/.]\d|[a-z] \d{4}|, \d{4}", str(value)))


def _speaker(value: Any) -> str | None:
    name = one_line(str(value)) if isinstance(value, str | int) else ""
    return (
        f"Speaker {name}"
        if name.isdecimal() or (len(name) == 1 and name.isascii())
        else name or None
    )


def _units_a_second(cues: list[Cue], records: Sequence[Any]) -> int:
    """The smallest unit in which the usual cue could still be spoken in its time."""
    fields = _fields(next(filter(_is_record, records), None))
    if any(name.endswith("ms") and name in fields for name in _START):
        return 1000
    start = (_pair(given := _first(fields, _START)) or [given])[0]
    if isinstance(start, dict) or _is_clock(str(start)) or str(start).endswith("s"):
        return 1
    ends = [*(cue.start for cue in cues[1:]), 0]
    spans = [(cue, (cue.end or end) - cue.start) for cue, end in zip(cues, ends, strict=False)]
    paces = [len(cue.lines[0]) / 6 / span for cue, span in spans if span > 0]
    # Centiseconds are whole, and a few words some seconds apart do not show them.
    is_shown = len(cues) >= _FEWEST_CUES or any(span >= 100 for _, span in spans)
    may_be_centiseconds = is_shown and all(cue.start % 1 == 0 for cue in cues)
    units = (unit for unit in _UNITS if may_be_centiseconds or unit != 100)
    return next((unit for unit in units if paces and median(paces) * unit <= _FASTEST), 1)
