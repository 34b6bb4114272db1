"""Any source as a table with a row for each review. The contents tell the format, not the name."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from core._errors import InputError
from core._files import LARGEST_FILE, MEGABYTE, Source, open_source, read_source
from core.reviews._reading import delimited, prose, records
from core.reviews._reading.names import list_name, name_words
from core.reviews._reading.table import Cell, Options, Report, Row, Table, as_text, check_lengths
from core.reviews._reading.values import clean
from core.reviews._reading.workbook import SIGNATURES, workbook_table
from core.text.decoding import decoded_lines, find_encoding

if TYPE_CHECKING:
    import pandas as pd

_BYTES_SNIFFED = 16 * MEGABYTE  # of a file that is streamed
_LINES_SNIFFED = 40
_LINES_ABOVE_A_FENCE = 4
_JSON_OPENING = re.compile(r'\{\s*(["\'}]|$)|\[\s*([{\["\]]|$)')
_MARKUP_OPENING = re.compile(r"<(\?xml|!doctype|html)|\{\\rtf", re.IGNORECASE)
_SUBTITLES = re.compile(r"WEBVTT\b|(\d+\n)?[\d:]{5,8}[.,]\d+ --> ")
_FENCE = re.compile(r"```\w*\s*")


def open_table(source: "Source | pd.DataFrame", options: Options, *, whole: bool) -> Table:
    """The rows of any source. Unless it is read `whole`, a file may have any size."""
    table = _table_as_stored(source, options, whole)

    def rows(report: Report) -> Iterator[Row]:
        plain: set[str] = set()  # the headers that are no item of a list
        for row in table.rows(report):
            check_lengths(row.cells.values(), options.name, table.unit, row.number)
            if plain.issuperset(row.cells):
                yield row
            else:
                plain.update(header for header in row.cells if not list_name(header))
                yield _with_lists_joined(row)

    return _widened(replace(table, rows=rows), options)


def _with_lists_joined(row: Row) -> Row:
    """Scrapers and forms spread one list over the columns pros/0, pros/1 and so on."""
    cells: dict[str, Cell] = {}
    for header, cell in row.cells.items():
        name = list_name(header) or header
        cells[name] = f"{as_text(cells[name])}\n{as_text(cell)}" if name in cells else cell
    return Row(row.number, cells)


def _table_as_stored(source: "Source | pd.DataFrame", options: Options, whole: bool) -> Table:
    if not isinstance(source, str | bytes | os.PathLike):
        return records.frame_table(source, options.name)
    if isinstance(source, str) and "\n" in source:
        raise InputError("A string is taken as a path. To read text itself, pass text.encode().")
    if whole or isinstance(source, bytes) or not os.path.isfile(source):  # noqa: PTH113
        source = read_source(source, options.name)  # a pipe can be read only once
    with open_source(source) as file:
        if file.read(4) in SIGNATURES:
            return workbook_table(read_source(source, options.name), options)
        file.seek(0)
        opening = source if isinstance(source, bytes) else file.read(_BYTES_SNIFFED)
    name = options.name
    encoding, guessed = (options.encoding, []) if options.encoding else find_encoding(opening, name)

    def lines() -> Iterator[str]:
        return _without_fence(decoded_lines(open_source(source), name, encoding))

    table = _text_table(lines, options)
    return replace(table, warnings=(*guessed, *table.warnings))


def _without_fence(lines: Iterator[str]) -> Iterator[str]:
    """Text copied from a chat may keep the fence around it. A fence in a cell is the cell's."""
    head = list(islice(lines, _LINES_ABOVE_A_FENCE))
    above = "".join(takewhile(lambda line: not _FENCE.fullmatch(line), head))
    if above == "".join(head) or '"' in above or above.strip()[-1:] not in ("", ":"):
        yield from chain(head, lines)
        return
    is_quoted = False
    for line in chain(head, lines):
        is_quoted ^= line.count('"') % 2 == 1
        yield "\n" if not is_quoted and _FENCE.fullmatch(line) else line


def _text_table(lines: Callable[[], Iterator[str]], options: Options) -> Table:
    name, suffix = options.name, Path(options.name).suffix.lower()
    head = list(islice(filter(None, map(str.strip, lines())), _LINES_SNIFFED))
    if not head:
        raise InputError(f"{name} is empty. Check that it was saved or copied whole.")
    if _MARKUP_OPENING.match(head[0]):
        raise InputError(f"{name} is HTML, XML or RTF. Save the reviews as CSV, XLSX or JSON.")
    if _SUBTITLES.match("\n".join(line[:80] for line in head[:2])):
        raise InputError(f"{name} holds subtitles. Choose reviews, or make a table of contents.")
    if records.is_json_lines(head) or (suffix in (".jsonl", ".ndjson") and _is_one_object(head)):
        return records.json_lines_table(lines, name)
    if _JSON_OPENING.match(head[0]) or (suffix == ".json" and head[0].startswith(("/", "#"))):
        return records.json_table(_whole(lines(), name), name)
    dialect = delimited.sniff(lines(), options)
    told = options.separator is not None or options.header_row is not None
    tabular = len(dialect.header.names) > 1 and dialect.regularity > 0.7
    named_table = suffix in (".csv", ".tsv")
    if prose.is_blocks(head) and not (told or (tabular and dialect.header.roles) or named_table):
        return prose.blocks_table(lines)
    if told or named_table or dialect.header.roles or (tabular and _is_no_accident(dialect)):
        return delimited.delimited_table(lines, dialect, options)
    return prose.plain_table(lines, name)


def _is_one_object(head: list[str]) -> bool:
    return head[0].startswith("{") and head[0].endswith("}")


def _is_no_accident(dialect: delimited.Dialect) -> bool:
    """A few pasted sentences can each have one comma, and still be no table."""
    return dialect.separator in "\t|" or (bool(dialect.header.rows) and dialect.regularity == 1)


def _whole(lines: Iterator[str], name: str) -> str:
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        size += len(line)
        if size > LARGEST_FILE:
            limit = LARGEST_FILE // MEGABYTE
            raise InputError(f"{name} is larger than {limit} MB. Save it as JSON Lines.")
    return "".join(parts)


# Surveys that were saved with a row for each answer

_KIND = r"(?: (?:text|title|label|name|value|wording|number|numeric|score|code|id))?"
_QUESTION = re.compile(rf"(?:survey )?(?:question|prompt|frage|pregunta){_KIND}")
_ANSWER = re.compile(
    rf"(?:text |numeric )?(?:answer|response|value|antwort|respuesta)(?! id| code){_KIND}"
)
_RESPONDENT = re.compile(
    r".*\b(?:respondent|response|submission|participant|user|customer|person|session|email|id)\b.*"
)


def _widened(table: Table, options: Options) -> Table:
    """With a column for each question, if the table has one of questions and one of answers."""
    first = next(table.rows(Report("", "")), Row(0, {}))
    questions, answers = (_named(pattern, first) for pattern in (_QUESTION, _ANSWER))
    chosen = {tuple(name_words(name)) for names in options.chosen.values() for name in names}
    if not (questions and answers) or any(tuple(name_words(h)) in chosen for h in answers):
        return table
    long = list(table.rows(Report("", "")))
    asked = max(questions, key=lambda header: sum(map(len, _column(long, header))))
    if not 1 < len(set(_column(long, asked))) <= len(long) / 2:
        return table  # as on a shop's page of questions and answers
    others = [h for h in _named(_RESPONDENT, first) if h not in (*questions, *answers)]
    # The respondent's column repeats, unlike a row's id, but less than a survey's id does.
    counts = {header: len(set(_column(long, header))) for header in others}
    who = max((h for h in others if 1 < counts[h] < len(long)), key=counts.__getitem__, default="")

    def rows(report: Report) -> Iterator[Row]:
        wide: list[tuple[int, dict[str, Cell]]] = []
        latest: dict[str, tuple[dict[str, Cell], str]] = {}  # each one's row and last question
        for number, cells in table.rows(report):
            person = unicodedata.normalize("NFKC", as_text(cells.get(who, ""))).strip()
            question = " ".join(clean(as_text(cells.get(asked, ""))).split()) or asked
            answer = max((as_text(cells.get(header, "")) for header in answers), key=len)
            row, last = latest.get(person, ({}, ""))
            if person and question == last:  # several choices
                answer = f"{as_text(row[question])}\n{answer}"
            elif not last or question in row:
                row = {h: cell for h, cell in cells.items() if h not in (*questions, *answers)}
                wide.append((number, row))
            row[question], latest[person] = answer, (row, question)
        return map(Row._make, wide)

    note = f"{options.name} has a row for each answer, so each {asked!r} was read as a column."
    return replace(table, rows=rows, warnings=(*table.warnings, note), was_long=True)


def _named(pattern: re.Pattern[str], row: Row) -> list[str]:
    return [header for header in row.cells if pattern.fullmatch(" ".join(name_words(header)))]


def _column(rows: Sequence[Row], header: str) -> list[str]:
    return [as_text(row.cells.get(header, "")) for row in rows]
