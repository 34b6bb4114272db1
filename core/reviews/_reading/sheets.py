"""The sheets of an XLSX, XLSB, XLS or ODS workbook, as text."""

import io
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import python_calamine as calamine

from core._errors import InputError
from core._files import open_zip
from core.reviews._reading.table import Line, check_width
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


def load_sheets(content: bytes, name: str) -> list[Sheet]:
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
    from openpyxl import load_workbook

    def cells(data_only: bool) -> Iterator[tuple[str, tuple[int, int], Any]]:
        with closing(load_workbook(io.BytesIO(content), True, data_only=data_only)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # which some programs state wrongly
                for cell in (c for row in sheet.iter_rows() for c in row if hasattr(c, "row")):
                    yield sheet.title, (cell.row, cell.column - 1), cell

    shown, empty = defaultdict[str, _Texts](dict), set()
    with warnings.catch_warnings(action="ignore"):  # of the parts that openpyxl does not know
        for title, place, cell in cells(data_only=True):
            if cell.value is None and cell.data_type == "n":  # an empty result is of the type str
                empty.add((title, place))
            elif type(cell.value) is int and re.fullmatch("00+", cell.number_format):
                shown[title][place] = str(cell.value).zfill(len(cell.number_format))
        for title, place, cell in cells(data_only=False) if lacks_results and empty else ():
            if cell.data_type == "f" and (title, place) in empty:
                # Programs store any text that starts with "=", such as "=) fine", as a formula.
                is_text = isinstance(cell.value, str) and not _COMPUTES.search(cell.value)
                shown[title][place] = cell.value if is_text else NO_RESULT
    return shown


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
    stored = sheet.iter_rows(preserve_errors=True) if sheet.start else ()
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
