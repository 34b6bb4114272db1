"""The sheets of an XLSX, XLSB, XLS or ODS workbook, as text."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import python_calamine as calamine

from core._errors import InputError
from core._files import open_zip
from core.reviews._reading.table import Line, check_width
from core.reviews._reading.xlsx import with_cells_as_shown

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_DAMAGE = (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError)
_ODD_ZIPS = (NotImplementedError, RuntimeError, ValueError)


class Sheet(NamedTuple):
    title: str
    visible: bool
    lines: list[Line]
    merges: list[tuple[int, int, int]]  # a column from 0, and the first and last rows that it joins


def load_sheets(content: bytes, name: str) -> list[Sheet]:
    """Those with anything in them."""
    is_zip = content.startswith(SIGNATURES[0])
    try:
        with calamine.load_workbook(
            io.BytesIO(_checked(content, name) if is_zip else content)
        ) as book:
            sheets = [
                _sheet(book.get_sheet_by_name(about.name), about, name)
                for about in book.sheets_metadata
                if about.typ == calamine.SheetTypeEnum.WorkSheet
            ]
    except InputError:
        raise
    except BaseException as error:
        # A panic in Rust is no Exception, and its class cannot be imported.
        if not isinstance(error, _DAMAGE + _ODD_ZIPS) and type(error).__name__ != "PanicException":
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


def _checked(content: bytes, name: str) -> bytes:
    with open_zip(content, name) as archive:
        members = archive.namelist()
        if "xl/workbook.xml" in members:
            return with_cells_as_shown(archive) or content
        is_ods = "mimetype" in members and b"spreadsheet" in archive.read("mimetype")
    if is_ods or "xl/workbook.bin" in members:
        return content
    raise InputError(
        f"{name} is an archive or a document, not a workbook. Save the reviews as XLSX or CSV."
    )


def _sheet(sheet: calamine.CalamineSheet, about: calamine.SheetMetadata, name: str) -> Sheet:
    check_width(sheet.width, name)
    left = sheet.start[1] if sheet.start else 0
    merges = []
    with suppress(calamine.MergedCellsNotSupported):  # in ODS
        merges = [
            (column - left, first + 1, last + 1)
            for (first, column), (last, _) in sheet.merged_cell_ranges
            if column >= left
        ]
    visible = about.visible == calamine.SheetVisibleEnum.Visible
    return Sheet(about.name, visible, list(_lines(sheet)), merges)


def _lines(sheet: calamine.CalamineSheet) -> Iterator[Line]:
    for number, row in enumerate(sheet.iter_rows() if sheet.start else (), 1):
        if row.count("") < len(row):
            yield Line(number, [_as_text(cell) for cell in row])


def _as_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
