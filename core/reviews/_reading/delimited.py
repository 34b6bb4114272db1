"""CSV, TSV and their kin, with the faults of files that were typed or pasted together."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from core._errors import InputError, Remedy
from core._files import LARGEST_FILE, MOST_COLUMNS
from core.reviews._reading.headers import (
    NO_HEADER,
    Header,
    find_header,
    header_warnings,
    named_rows,
    opening_lines,
)
from core.reviews._reading.table import (
    Line,
    Options,
    Report,
    Row,
    Table,
    check_lengths,
    check_width,
)

_SEPARATORS = (",", ";", "\t", "|")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}
_ONE_COLUMN = "\x1f"
_DECLARATION = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)
_LINES_SNIFFED = 2000

csv.field_size_limit(max(csv.field_size_limit(), LARGEST_FILE))


class Dialect(NamedTuple):
    separator: str
    header: Header
    regularity: float  # the share of the first rows that are as wide as the header


class _Record(NamedTuple):
    line: Line
    raw: str
    is_valid: bool = True  # as CSV


def sniff(lines: Iterable[str], options: Options) -> Dialect:
    """The separator under which the header names the most roles and the rows line up best."""
    head = list(islice(lines, _LINES_SNIFFED))
    declared = _DECLARATION.match(head[0])
    given = options.separator or (declared[1] if declared else None)
    if given is None:
        dialects = [_try(head, separator, options) for separator in _SEPARATORS]
        split = [d for d in dialects if len(d.header.names) > 1]
        plausible = [d for d in split if d.header.roles > 1 or d.regularity > 0.7]
        whole = _try(head, _ONE_COLUMN, options)
        # Prose has commas too, so a named single column wins over rows that merely line up.
        return max([*plausible, whole], key=lambda d: _preference(d, whole))
    separator = _SEPARATOR_NAMES.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{given!r} cannot separate cells. Give one character, or the word tab.")
    return _try(head, separator, options)


def delimited_table(
    lines: Callable[[], Iterator[str]], dialect: Dialect, options: Options
) -> Table:
    def rows(report: Report) -> Iterator[Row]:
        records = _records(lines(), dialect.separator, dialect.header)
        return named_rows(_fitting(records, dialect, report, options.name), dialect.header, report)

    return Table(
        rows, warnings=header_warnings(dialect.header, options), aliases=dialect.header.aliases
    )


def _preference(dialect: Dialect, whole: Dialect) -> tuple[float, ...]:
    if dialect is whole:
        return (whole.header.roles - 0.5 if whole.header.roles else 0, 0, 0)
    # A tab or a semicolon in every row is no accident, as a comma can be.
    return (dialect.header.roles, round(dialect.regularity, 1), dialect.separator != ",")


def _try(head: list[str], separator: str, options: Options) -> Dialect:
    records = _records(head, separator, NO_HEADER)
    opening = opening_lines(
        _within_limits((record.line for record in records), options.name), options
    )
    header = find_header(opening, options)
    body = [line for line in opening if line.number >= header.rows.start]
    regular = sum(len(line.cells) == len(header.names) for line in body)
    return Dialect(separator, header, regular / max(len(body), 1))


def _within_limits(lines: Iterable[Line], name: str) -> Iterator[Line]:
    """Refuse early. One long review has thousands of commas too, but not as many as the next."""
    width_above = 0
    for number, cells in lines:
        check_lengths(cells, name, "row", number)
        if len(cells) == width_above:
            check_width(len(cells), name)
        width_above = len(cells)
        yield Line(number, cells[: MOST_COLUMNS + 1])


def _records(lines: Iterable[str], separator: str, header: Header) -> Iterator[_Record]:
    """A row that is not valid CSV ends with its line, so a stray quotation mark swallows none."""
    source, taken = iter(lines), list[str]()
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(source, ""):
            taken.append(line)
            yield line

    number = 0
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, skipinitialspace=True, strict=True
            ):
                if len(taken) > 1 and _are_whole_rows(taken, separator, header):
                    raise csv.Error
                number, raw = number + 1, "".join(taken)
                taken.clear()
                if len(cells) > MOST_COLUMNS and not any(cells[MOST_COLUMNS:]):
                    del cells[MOST_COLUMNS:]  # a spreadsheet's empty columns
                if len(cells) == 1 and raw.startswith('"'):
                    cells = _unwrapped(cells[0], separator, header, number) or cells
                if number > 1 or not _DECLARATION.match(raw):
                    yield _Record(Line(number, cells), raw)
            return
        except csv.Error:
            number, raw = number + 1, taken[0]
            returned.extendleft(reversed(taken[1:]))
            taken.clear()
            yield _Record(Line(number, _split_as_typed(raw, separator)), raw, is_valid=False)


def _are_whole_rows(lines: list[str], separator: str, header: Header) -> bool:
    """Much TSV is written with no quoting at all. Text seldom holds tabs, so they show its rows."""
    tabs = len(header.names) - 1
    return separator == "\t" and tabs > 0 and all(line.count("\t") == tabs for line in lines)


def _unwrapped(cell: str, separator: str, header: Header, number: int) -> list[str] | None:
    """A spreadsheet that expects another separator takes a row for one cell, and saves it so."""
    try:
        [cells] = csv.reader([cell], delimiter=separator, strict=True)
    except (csv.Error, ValueError):
        return None
    fits = len(cells) == len(header.names) if header.names else number == 1
    return cells if fits and len(cells) > 1 and not any(c[:1] == " " for c in cells) else None


def _split_as_typed(line: str, separator: str) -> list[str]:
    """The cells of a line in which quotation marks are text, as is a comma before a space."""
    between = "\t" if separator == "\t" else rf"{re.escape(separator)}(?! )"
    return [
        re.sub(r'[\\"]"', '"', cell[1:-1]) if re.fullmatch('".*"', cell) else cell
        for cell in re.split(between, line.rstrip("\n"))
    ]


def _fitting(
    records: Iterable[_Record], dialect: Dialect, report: Report, name: str
) -> Iterator[Line]:
    """The rows whose cells can be matched to the header's columns."""
    width, separator = len(dialect.header.names), dialect.separator
    check_width(width, name)
    fitted = overflowing = first_overflow = 0
    for (number, cells), raw, is_valid in records:
        if number < dialect.header.rows.stop:
            yield Line(number, cells)
            continue
        if not is_valid:
            if len(cells) != width:  # the lines below may be more of this row
                raise InputError(
                    f"{name} has a stray quotation mark in row {number}, which starts "
                    f'{raw[:40]!r}. Remove it, or write it twice ("") inside a quoted cell.'
                )
            if separator != "\t":
                report.note("stray quotation marks were read as text; check the cells", number)
        elif any(cell.strip() for cell in cells[width:]):
            cells = _split_as_typed(raw, separator)
            if '"' in raw or len(cells) != width:
                overflowing, first_overflow = overflowing + 1, first_overflow or number
                report.note("skipped, with more cells than the header; quote the text", number)
                continue
            report.note(f"each {separator!r} before a space was read as text", number)
        elif any(cells) and len(cells) < width:
            report.note("fewer cells than the header; the last were taken as empty", number)
        fitted += 1
        yield Line(number, cells)
    if overflowing > fitted / 4:
        raise InputError(
            f"{name} has more cells than its header in {overflowing:,} of its rows, first in row "
            f"{first_overflow}. Put quotation marks around text that holds {separator!r}, or name "
            f"the separator {Remedy('separator')} or the header's row {Remedy('header_row')}."
        )
