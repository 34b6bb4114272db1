"""XLSX, XLSB, XLS and ODS workbooks: their sheets as text, and the table of reviews on them."""

import io
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import python_calamine as calamine

from core._errors import InputError, Remedy
from core._files import open_zip
from core.reviews._reading import delimited
from core.reviews._reading.headers import (
    NO_HEADER,
    Header,
    find_header,
    header_warnings,
    named_rows,
    opening_lines,
)
from core.reviews._reading.names import CONTENT_ROLES, roles_named
from core.reviews._reading.table import Line, Options, Report, Row, Table, check_width
from core.reviews._reading.values import NO_RESULT

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_DAMAGE = (
    *(calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError),
    *(LookupError, RuntimeError, SyntaxError, TypeError, ValueError),
)
_FORMULA_WITHOUT_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_COMPUTES = re.compile(r"[A-Z][A-Z.\d]+\(|\$?[A-Z]{1,3}\$?\d+(?![\w ])|^[\d\W]+$")

_Texts = dict[tuple[int, int], str]  # by a row from 1 and a column from 0


class Sheet(NamedTuple):
    title: str
    visible: bool
    lines: list[Line]
    merges: list[tuple[int, int, int]]  # a column from 0, and the first and last rows that it joins


def _load_sheets(content: bytes, name: str) -> list[Sheet]:
    """Those with anything in them."""
    is_zip = content.startswith(SIGNATURES[0])
    try:
        shown = _cells_as_shown(content, name) if is_zip else {}
        with calamine.load_workbook(io.BytesIO(content)) as book:
            sheets = [
                _sheet(book, about, shown.get(about.name, {}), name)
                for about in book.sheets_metadata
                if about.typ == calamine.SheetTypeEnum.WorkSheet
            ]
    except InputError:
        raise
    except BaseException as error:
        # A panic in Rust is no Exception, and its class cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        if "limit exceeded" in str(error):
            raise InputError(f"{name} has a cell far outside its table. Delete it.") from error
        if is_zip:
            raise InputError(f"{name} is a damaged workbook. Save it again.") from error
        raise InputError(
            f"{name} has a password, is damaged, or is no workbook. "
            "Save it as XLSX, without a password."
        ) from error
    return [sheet for sheet in sheets if sheet.lines]


def _cells_as_shown(content: bytes, name: str) -> dict[str, _Texts]:
    """By sheet, what calamine does not give: formulas with no result, and 7 that is shown as 007.

    openpyxl gives both, but is far slower, so it reads only the workbooks that may have either.
    """
    with open_zip(content, name) as archive:
        members = archive.namelist()
        is_ods = "mimetype" in members and b"spreadsheet" in archive.read("mimetype")
        if not is_ods and {"xl/workbook.xml", "xl/workbook.bin"}.isdisjoint(members):
            raise InputError(
                f"{name} is an archive or a document, not a workbook. "
                "Save the reviews as XLSX or CSV."
            )
        sheets = (archive.read(m) for m in members if re.fullmatch(r"xl/worksheets/.*\.xml", m))
        lacks_results = any(map(_FORMULA_WITHOUT_RESULT.search, sheets))
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in members else b""
    if not lacks_results and not re.search(rb'formatCode="00+"', styles):
        return {}
    shown, empty = defaultdict[str, _Texts](dict), set()
    with warnings.catch_warnings(action="ignore"):  # of the parts that openpyxl does not know
        for title, place, cell in _stored_cells(content, results=True):
            if cell.value is None and cell.data_type == "n":  # an empty result is of the type str
                empty.add((title, place))
            elif type(cell.value) is int and re.fullmatch("00+", cell.number_format):
                shown[title][place] = str(cell.value).zfill(len(cell.number_format))
        formulas = _stored_cells(content, results=False) if lacks_results and empty else iter(())
        for title, place, cell in formulas:
            if cell.data_type == "f" and (title, place) in empty:
                # Programs store any text that starts with "=", such as "=) fine", as a formula.
                is_text = isinstance(cell.value, str) and not _COMPUTES.search(cell.value)
                shown[title][place] = cell.value if is_text else NO_RESULT
    return shown


def _stored_cells(content: bytes, *, results: bool) -> Iterator[tuple[str, tuple[int, int], Any]]:
    """Each with its sheet's title and its place. A formula's value is its result, or its text."""
    from openpyxl import load_workbook

    book: Any = load_workbook(io.BytesIO(content), read_only=True, data_only=results)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # which some programs state wrongly
        for cell in (c for row in sheet.iter_rows() for c in row if hasattr(c, "row")):
            yield sheet.title, (cell.row, cell.column - 1), cell


def _sheet(
    book: calamine.CalamineWorkbook, about: calamine.SheetMetadata, shown: _Texts, name: str
) -> Sheet:
    try:
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:  # in ODS
        sheet, merged = book.get_sheet_by_name(about.name, load_merged_cells=False), []
    start = sheet.start[1] if sheet.start else 0
    left = min([start, *(column for _, column in shown)])
    check_width(max([start + sheet.width, *(column + 1 for _, column in shown)]) - left, name)
    stored: Any = sheet.iter_rows(preserve_errors=True) if sheet.start else ()
    rows = {
        number: [""] * (start - left) + [_cell_text(cell) for cell in row]
        for number, row in enumerate(stored, 1)
        if row.count("") < len(row)
    }
    for (number, column), text in shown.items():
        _put(rows.setdefault(number, []), column - left, text)
    merges = [
        (column - left, first + 1, last + 1)
        for (first, column), (last, _) in merged
        if column >= left
    ]
    visible = about.visible == calamine.SheetVisibleEnum.Visible
    return Sheet(about.name, visible, [Line(*row) for row in sorted(rows.items())], merges)


def _put(cells: list[str], column: int, text: str) -> None:
    cells += [""] * (column + 1 - len(cells))
    cells[column] = text


def _cell_text(cell: object) -> str:
    if isinstance(cell, calamine.CellError):
        return "#ERROR!"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


# The table is on one sheet, or on all that have the same columns.

_ALL = "all"


def workbook_table(content: bytes, options: Options) -> Table:
    sheets = _load_sheets(content, options.name)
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
    return Table(
        rows, warnings=tuple(notes), sheets=tuple(dict.fromkeys(choices)), aliases=header.aliases
    )


def _rows(sheet: Sheet, header: Header, report: Report, options: Options) -> Iterator[Row]:
    if all(len(line.cells) == 1 for line in sheet.lines):  # a CSV that was opened the wrong way
        lines = [f"{line.cells[0]}\n" for line in sheet.lines]
        dialect = delimited.sniff(lines, options)
        if dialect.header.roles > 1:
            return delimited.delimited_table(lambda: iter(lines), dialect, options).rows(report)
    return named_rows(_with_merges_filled(sheet, header), header, report)


def _with_merges_filled(sheet: Sheet, header: Header) -> Iterator[Line]:
    """A product that is merged down over several rows is the product of each."""
    lines = {number: list(cells) for number, cells in sheet.lines}
    for column, first, last in sheet.merges:
        name = "".join(header.names[column : column + 1])
        top = "".join(lines.get(first, [])[column : column + 1])
        if first >= header.rows.stop and roles_named(name).keys().isdisjoint(CONTENT_ROLES):
            for number in range(first + 1, min(last, sheet.lines[-1].number) + 1):
                if cells := lines.get(number):
                    _put(cells, column, top)
    return (Line(number, cells) for number, cells in lines.items())


def _header(sheet: Sheet, options: Options) -> Header:
    if options.header_row and all(line.number != options.header_row for line in sheet.lines):
        return NO_HEADER
    return find_header(opening_lines(sheet.lines, options), options)


def _choose(sheets: list[Sheet], options: Options) -> tuple[Sheet, Header]:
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
