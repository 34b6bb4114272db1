"""A transcript as a table with a cue in each row, as Whisper's TSV is."""

import csv
import io

from core.toc._reading.blocks import Draft, File
from core.toc._reading.speech.records import (
    is_clock,
    is_record,
    named_by_content,
    not_a_transcript,
    record_cues,
)
from core.toc._reading.speech.transcript import transcript

_ROWS_ABOVE_HEADER = 10
_SAMPLE = 20  # lines


def read(file: File) -> Draft:
    lines = file.text.split("\n")
    for number, line in enumerate(lines[:_ROWS_ABOVE_HEADER]):
        for separator in "\t,;":
            header = [
                name.strip('" ')
                for name in next(
                    csv.reader([line[: csv.field_size_limit()]], delimiter=separator), []
                )
            ]
            is_row = any(map(is_clock, header))  # as the first line is, if there is no header
            if is_row and number:
                continue
            first = 0 if is_row else number + 1
            sample = _rows("\n".join(lines[first : first + _SAMPLE]), separator, header)
            if is_record(dict.fromkeys(header := named_by_content(header, sample))):
                rows = _rows("\n".join(lines[first:]), separator, header)
                records = [dict(zip(header, row, strict=False)) for row in rows]
                return transcript(record_cues(records, file.name), file.name)
    raise not_a_transcript(file.name)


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
