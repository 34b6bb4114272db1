"""Tables: their order, their plain values, and files in which a spreadsheet finds no formula."""

import codecs
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from core._errors import InputError
from core.text.formatting import escape_formula

if TYPE_CHECKING:
    import pandas as pd

_MOST_SHEET_ROWS = 2**20 - 1
_ROWS_AT_ONCE = 20_000  # as Python objects, which take many times a table's memory
_WIDEST_COLUMN, _LONGEST_CELL = 70, 2**15 - 1  # characters
_END_OF_SHEET = b"</worksheet>"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Alphabetical in any case, with numbers by value: 4.9 comes before 4.10."""

    def key(name: str) -> tuple[list[str | int], str]:
        parts = re.split(r"(\d{1,100})", unicodedata.normalize("NFD", name).casefold())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)], name

    return sorted(names, key=key)


def records(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    """The rows as JSON can hold them: rounded, and with None for what is missing."""
    names, rounded = list(frame.columns), frame.round(4)
    columns = [rounded[name].to_numpy(object, na_value=None).tolist() for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def to_csv(frame: "pd.DataFrame") -> bytes:
    """A named index is a column too."""

    def as_text(cell: object) -> object:
        return escape_formula(str(cell)) if isinstance(cell, str | list | tuple) else cell

    table = frame.reset_index() if any(frame.index.names) else frame
    packed = io.BytesIO()
    packed.write(codecs.BOM_UTF8)  # without which Excel does not read UTF-8
    for start in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        part = table.iloc[start : start + _ROWS_AT_ONCE].astype(object).map(as_text)
        packed.write(
            part.rename(columns=as_text)
            .to_csv(index=False, header=not start)
            .encode(errors="replace")
        )
    return packed.getvalue()


def to_xlsx(
    sheets: Mapping[str, "pd.DataFrame | Callable[[Any], None]"],
    *,
    percentages: tuple[str, ...] = (),
) -> bytes:
    """A workbook, of tables or of what fills a sheet. Columns in `percentages` show as such."""
    from lxml.etree import SerialisationError
    from openpyxl import Workbook

    if any(not callable(frame) and len(frame) > _MOST_SHEET_ROWS for frame in sheets.values()):
        raise InputError(f"A sheet holds at most {_MOST_SHEET_ROWS:,} rows. Export as CSV.")
    book, packed = Workbook(write_only=True), io.BytesIO()
    try:
        for title, frame in sheets.items():
            sheet = book.create_sheet(title)
            if callable(frame):
                frame(sheet)
            else:
                _fill(sheet, frame, percentages)
            sheet.close()
        book.save(packed)
        _check_whole(packed)
    except (OSError, SerialisationError) as error:  # each sheet goes through a temporary file
        for sheet in book:
            with suppress(Exception):  # left open, it would fail again, aloud, when collected
                sheet.close()
        raise InputError(
            "The workbook cannot be built, as the folder for temporary files is full or cannot "
            "be written. Free some space there, or export as CSV."
        ) from error
    return packed.getvalue()


def _check_whole(packed: io.BytesIO) -> None:
    """lxml does not report a failure of its last write."""
    with zipfile.ZipFile(packed) as archive:
        for name in archive.namelist():
            if name.startswith("xl/worksheets/sheet"):
                with archive.open(name) as sheet:
                    sheet.seek(-len(_END_OF_SHEET), io.SEEK_END)
                    if sheet.read() != _END_OF_SHEET:
                        raise OSError(f"{name} is cut short")


def sheet_cell(sheet: Any, value: Any) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if not isinstance(value, str):
        return WriteOnlyCell(sheet, value)
    written = WriteOnlyCell(sheet, _as_cell_text(value))
    written.data_type = "s"  # or "=1+1" would be a formula
    return written


def _fill(sheet: Any, frame: "pd.DataFrame", percentages: tuple[str, ...]) -> None:
    import pandas as pd
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def cell(column: str, value: Any) -> Any:
        if isinstance(value, str):
            return sheet_cell(sheet, value)
        if pd.isna(value):
            return None
        written = WriteOnlyCell(sheet, value)
        if column in percentages:
            written.number_format = "0.0%"
        return written

    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(frame.shape[1])}{len(frame) + 1}"
    for place, name in enumerate(frame.columns, 1):
        widest = max(len(str(value)) for value in [f"{name}   ", *frame[name].head(200)])
        sheet.column_dimensions[get_column_letter(place)].width = min(widest + 2, _WIDEST_COLUMN)
    header = [cell("", name) for name in frame.columns]
    for name in header:
        name.font = Font(bold=True)
    sheet.append(header)
    for row in frame.itertuples(index=False):
        sheet.append([cell(*pair) for pair in zip(frame.columns, row, strict=True)])


def _as_cell_text(text: str) -> str:
    """What a cell cannot hold leaves a mark: a space, a replacement character or an ellipsis."""
    text = _NOT_IN_XML.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"
