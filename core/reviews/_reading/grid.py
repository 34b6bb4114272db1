"""Finding the header in the rows of a delimited file or a sheet, and naming the cells by it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from core._errors import InputError
from core._remedies import Remedy
from core.reviews._reading.names import CONTENT_ROLES, name_words, roles_named
from core.reviews._reading.table import Options, Report, Row
from core.reviews._reading.values import clean, parse_rating
from core.text.lang.en.opinion_words import BLAME, PRAISE

_ROWS_SEARCHED = 50
_RULE = re.compile(r"[-=_:+| ]*")
_SURVEY_HEADER = re.compile(r'\{"ImportId":|Open-Ended Response$')  # Qualtrics, SurveyMonkey
_VERDICTS = (PRAISE | BLAME) - {"likes", "problems", "issues"}
_TOTAL = re.compile(r"(?:grand |sub)?(?:totals?|average|sum):?", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    cells: Sequence[str]


class Header(NamedTuple):
    """`number` is 0 where there is no header. `roles` counts the roles that its names suggest."""

    number: int
    names: tuple[str, ...]
    roles: int = 0


def opening_lines(lines: Iterable[Line], options: Options) -> list[Line]:
    filled = (line for line in lines if _width(line))
    return list(islice(filled, _ROWS_SEARCHED + (options.header_row or 0)))


def find_header(opening: Sequence[Line], options: Options) -> Header:
    widths = Counter(len(line.cells) for line in opening)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    none = Header(0, distinct_names([""] * usual))
    if options.header_row == 0 or not opening:
        return none
    if options.header_row:
        chosen = [line for line in opening if line.number == options.header_row]
        if not chosen:
            raise InputError(
                f"{options.name} has nothing in row {options.header_row}. "
                f"Give the number of the row that names the columns {Remedy('header_row')}."
            )
        return _as_header(chosen[0], options)
    filled = sorted(map(_width, opening))[len(opening) // 2]
    # A title is narrower than the table, and a data row is no header once prose has begun.
    candidates = []
    for line in opening:
        wide = 2 * _width(line) > filled or _count_roles(line, options) > 1
        if wide or line is opening[0]:
            candidates.append(line)
    best = max(candidates, key=lambda line: (_count_roles(line, options), _width(line) >= filled))
    if _count_roles(best, options) and (_width(best) > 1 or _heads_one_column(best, opening)):
        return _as_header(best, options)
    first = next(line for line in opening if _width(line) >= filled)
    below = [line for line in opening if line.number > first.number]
    return _as_header(first, options) if _looks_like_names(first, below) else none


def header_warnings(header: Header, options: Options) -> tuple[str, ...]:
    if header.number or options.header_row is not None:
        return ()
    remedy = Remedy("header_row")
    return (f"{options.name} seems to have no header. If it has, give its row {remedy}.",)


def named_rows(lines: Iterable[Line], header: Header, report: Report) -> Iterator[Row]:
    spelled = [name.casefold() for name in header.names]
    for number, cells in lines:
        if number == header.number or all(map(_RULE.fullmatch, cells)):
            continue
        if number < header.number:
            report.note(f"skipped as a title above the header {Remedy('header_row')}", number)
        elif all(
            clean(cell).casefold() == name for cell, name in zip(cells, spelled, strict=False)
        ):
            report.note("skipped as a repeat of the header", number)
        elif number <= header.number + 2 and any(map(_SURVEY_HEADER.match, cells)):
            report.note("skipped as part of the header", number)
        elif _TOTAL.fullmatch(cells[0].strip()) and not any(map(str.isalpha, "".join(cells[1:]))):
            report.note("skipped as a total", number)
        else:
            pairs = enumerate(zip_longest(header.names, cells, fillvalue=""), 1)
            yield Row(number, {name or f"column {at}": cell for at, (name, cell) in pairs})


def distinct_names(cells: Iterable[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = " ".join(clean(cell).split()) or f"column {position}"
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return tuple(names)


def _as_header(line: Line, options: Options) -> Header:
    return Header(line.number, distinct_names(line.cells), _count_roles(line, options))


def _width(line: Line) -> int:
    return sum(bool(cell.strip()) for cell in line.cells)


def _count_roles(line: Line, options: Options) -> int:
    """A row with a bare number or a sentence in it is data, whatever its other cells say."""
    cells = [clean(cell) for cell in line.cells]
    given = {tuple(name_words(column)) for column in options.columns.values() if column}
    chosen = sum(tuple(name_words(cell)) in given for cell in cells)
    roles = {next(iter(roles_named(cell)), None) for cell in cells if not _is_sentence(cell)}
    roles.discard(None)
    if _is_verdict(line):
        return chosen
    if len(roles) < 2 and any(_is_sentence(cell) or parse_rating(cell) for cell in cells):
        return chosen
    return chosen + len(roles)


def _is_sentence(cell: str) -> bool:
    return len(cell) > 200 or (cell.endswith((".", "!")) and cell.count(" ") > 1)


def _is_verdict(line: Line) -> bool:
    """Good and Bad can head two columns, but a lone "Good" is a review."""
    return "".join(line.cells).strip().lower() in _VERDICTS


def _heads_one_column(line: Line, opening: Sequence[Line]) -> bool:
    """A lone "Reviews" above a wider table is a title."""
    named = roles_named(clean("".join(line.cells))).keys() & CONTENT_ROLES
    above = [other for other in opening if other.number < line.number]
    wider = sum(_width(other) > 1 for other in opening)
    return bool(named) and len(above) < 5 and 2 * wider < len(opening)


def _looks_like_names(first: Line, below: Sequence[Line]) -> bool:
    """Short words, above a column of numbers or of much longer text."""
    cells = [cell.strip() for cell in first.cells]
    if (
        any(_is_sentence(cell) or parse_rating(cell) for cell in cells)
        or not below
        or _is_verdict(first)
    ):
        return False
    for position, name in enumerate(cells):
        column = [c for line in below for c in line.cells[position : position + 1] if c.strip()]
        numbers = column and all(parse_rating(cell.strip()) for cell in column)
        longer = column and sum(map(len, column)) > 2.5 * len(name) * len(column)
        if name and (numbers or name.endswith("?") or (longer and name.count(" ") < 3)):
            return _width(first) > 1 or " " not in name or name.endswith("?")
    return False
