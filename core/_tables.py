"""Tables as plain values, and as files in which a spreadsheet finds no formula."""

import codecs
import io
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from core._errors import InputError
from core.text.escaping import escape_formula

if TYPE_CHECKING:
    import pandas as pd

_MOST_SHEET_ROWS = 2**20 - 1
_ROWS_AT_ONCE = 20_000  # as Python objects, which take many times a table's memory
_WIDEST_COLUMN = 70  # characters


def records(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    """The rows as JSON can hold them: rounded, and with None for what is missing."""
    names, rounded = list(frame.columns), frame.round(4)
    columns = [rounded[name].to_numpy(object, na_value=None).tolist() for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def to_csv(frame: "pd.DataFrame") -> bytes:
    """A named index is a column too."""

    def as_text(cell: object) -> object:
        return escape_formula(cell) if isinstance(cell, str) else cell

    table = frame.reset_index() if any(frame.index.names) else frame
    packed = io.BytesIO()
    packed.write(codecs.BOM_UTF8)  # without which Excel does not read UTF-8
    for start in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        part = table.iloc[start : start + _ROWS_AT_ONCE].astype(object).map(as_text)
        packed.write(part.rename(columns=as_text).to_csv(index=False, header=not start).encode())
    return packed.getvalue()


def to_xlsx(sheets: Mapping[str, "pd.DataFrame"], *, percentages: tuple[str, ...] = ()) -> bytes:
    """A workbook. The columns named in `percentages` are shown as such."""
    import pandas as pd
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    if any(len(frame) > _MOST_SHEET_ROWS for frame in sheets.values()):
        raise InputError(f"A sheet holds at most {_MOST_SHEET_ROWS:,} rows. Export as CSV.")

    def cell(sheet: Any, column: str, value: Any) -> Any:
        if isinstance(value, str):
            written = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
            written.data_type = "s"  # or "=1+1" would be a formula
            return written
        if pd.isna(value):
            return None
        written = WriteOnlyCell(sheet, value)
        if column in percentages:
            written.number_format = "0.0%"
        return written

    book = Workbook(write_only=True)
    for title, frame in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        sheet.auto_filter.ref = f"A1:{get_column_letter(frame.shape[1])}{len(frame) + 1}"
        for place, name in enumerate(frame.columns, 1):
            widest = max(len(str(value)) for value in [f"{name}   ", *frame[name].head(200)])
            sheet.column_dimensions[get_column_letter(place)].width = min(
                widest + 2, _WIDEST_COLUMN
            )
        header = [cell(sheet, "", name) for name in frame.columns]
        for name in header:
            name.font = Font(bold=True)
        sheet.append(header)
        for row in frame.itertuples(index=False):
            sheet.append([cell(sheet, *pair) for pair in zip(frame.columns, row, strict=True)])
    packed = io.BytesIO()
    book.save(packed)
    return packed.getvalue()
