"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from core._errors import InputError
from core._files import open_zip
from core._remedies import Remedy
from core.reviews._reading import delimited
from core.reviews._reading.grid import (
    Header,
    Line,
    find_header,
    header_warnings,
    named_rows,
    opening_lines,
)
from core.reviews._reading.names import CONTENT_ROLES, roles_named
from core.reviews._reading.table import Options, Report, Row, Table

# Both XML parsers raise a kind of SyntaxError.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, SyntaxError, EOFError, OSError),
    *(LookupError, RuntimeError, TypeError, ValueError, AttributeError),
)
_ALL = "all"
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_UNCOMPUTED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>|</c>)")


class _Sheet(NamedTuple):
    title: str
    visible: bool
    lines: list[Line]
    merges: list[tuple[int, int, int]]  # a column from 0, and the first and last rows that it joins


def workbook_table(content: bytes, options: Options) -> Table:
    try:
        sheets = [sheet for sheet in _load(content, options.name) if sheet.lines]
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{options.name} is a damaged workbook. Save it again.") from error
    titles = [sheet.title.strip().lower() for sheet in sheets]
    every = (options.sheet or "").lower() == _ALL and _ALL not in titles
    sheet, header = _choose(sheets, replace(options, sheet=None) if every else options)
    alike = [
        (other, its_header)
        for other in sheets
        if other.visible and (its_header := _header(other, options)).names == header.names
    ]
    notes = list(header_warnings(header, options))
    if options.sheet is None and len(sheets) > 1:
        others = ", ".join(repr(other.title) for other in sheets if other is not sheet)
        joining = f", or all with these columns {Remedy('sheet', _ALL)}" * (len(alike) > 1)
        notes.append(
            f"{options.name}: read the sheet {sheet.title!r}, not {others}. "
            f"You can choose another {Remedy('sheet')}{joining}."
        )

    def rows(report: Report) -> Iterator[Row]:
        if not every:
            yield from _rows(sheet, header, report, options)
            return
        for other, its_header in alike:
            for row in _rows(other, its_header, report, options):
                yield Row(row.number, {**row.cells, "sheet": other.title})

    choices = [other.title for other in sheets] + [_ALL] * (len(alike) > 1)
    return Table(rows, warnings=tuple(notes), sheets=tuple(dict.fromkeys(choices)))


def _rows(sheet: _Sheet, header: Header, report: Report, options: Options) -> Iterator[Row]:
    if all(len(line.cells) == 1 for line in sheet.lines):  # a CSV that was opened the wrong way
        lines = [f"{line.cells[0]}\n" for line in sheet.lines]
        dialect = delimited.sniff(lines, options)
        if dialect.header.roles > 1:
            return delimited.delimited_table(lambda: iter(lines), dialect, options).rows(report)
    return named_rows(_with_merges_filled(sheet, header), header, report)


def _with_merges_filled(sheet: _Sheet, header: Header) -> Iterator[Line]:
    """A product that is merged down over several rows is the product of each."""
    lines = {number: list(cells) for number, cells in sheet.lines}
    for column, first, last in sheet.merges:
        name = "".join(header.names[column : column + 1])
        top = "".join(lines.get(first, [])[column : column + 1])
        if first > header.number and roles_named(name).keys().isdisjoint(CONTENT_ROLES):
            for number in range(first + 1, min(last, sheet.lines[-1].number) + 1):
                if cells := lines.get(number):
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = top
    return (Line(number, cells) for number, cells in lines.items())


def _header(sheet: _Sheet, options: Options) -> Header:
    if options.header_row and all(line.number != options.header_row for line in sheet.lines):
        return Header(0, ())
    return find_header(opening_lines(sheet.lines, options), options)


def _choose(sheets: list[_Sheet], options: Options) -> tuple[_Sheet, Header]:
    if not sheets:
        raise InputError(f"{options.name} has only empty sheets. Check that it was saved.")
    if options.sheet is not None:
        named = [s for s in sheets if s.title.strip().lower() == options.sheet.strip().lower()]
        if not named:
            raise InputError(
                f"{options.name} has no sheet {options.sheet!r} with anything in it. "
                f"Choose one of: {', '.join(sheet.title for sheet in sheets)} {Remedy('sheet')}."
            )
        sheets = named
    if options.header_row:
        sheets = [s for s in sheets if s.lines[-1].number > options.header_row] or sheets
    found = [(sheet, find_header(opening_lines(sheet.lines, options), options)) for sheet in sheets]
    return max(found, key=lambda pair: (pair[0].visible, pair[1].roles, len(pair[0].lines)))


def _load(content: bytes, name: str) -> list[_Sheet]:
    with open_zip(content, name) as archive:
        members = archive.namelist()
        if "xl/workbook.xml" not in members:
            raise InputError(
                f"{name} is an archive or a document, not an XLSX workbook. "
                "Save the reviews as XLSX or CSV."
            )
        uncomputed = any(
            _UNCOMPUTED_FORMULA.search(archive.read(member))
            for member in members
            if member.startswith("xl/worksheets/")
        )
    sheets = list(_sheets(content, computed=True))
    if not uncomputed:
        return sheets
    # Programs store text that starts with "=" as a formula with no value. Take it as typed.
    for sheet, typed in zip(sheets, _sheets(content, computed=False), strict=True):
        values = dict(sheet.lines)
        sheet.lines[:] = [
            Line(number, [a or b for a, b in zip(values.get(number, cells), cells, strict=True)])
            for number, cells in typed.lines
        ]
    return sheets


def _sheets(content: bytes, computed: bool) -> list[_Sheet]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles and features that it leaves out
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=computed)
        return [
            _Sheet(sheet.title, sheet.sheet_state == "visible", list(_lines(sheet)), _merges(sheet))
            for sheet in book.worksheets
        ]


def _merges(sheet: Any) -> list[tuple[int, int, int]]:
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:  # openpyxl lists them only if it holds every cell
        found = _MERGE.findall(source.read())
    return [
        (column_index_from_string(column.decode()) - 1, int(first), int(last))
        for column, first, last in found
    ]


def _lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_as_shown(cell) for cell in row]
        if any(cells):
            yield Line(number, cells)


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if type(value) in (int, float) and value == int(value):
        padded = re.fullmatch("0+", cell.number_format or "")  # 7 that is shown as 007
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return str(value).replace("_x000D_", "")
