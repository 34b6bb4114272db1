"""The table of reviews in a workbook: on one sheet, or on all with the same columns."""

from collections.abc import Iterator
from dataclasses import replace

from core._errors import InputError
from core._remedies import Remedy
from core.reviews._reading import delimited
from core.reviews._reading.grid import (
    NO_HEADER,
    Header,
    find_header,
    header_warnings,
    named_rows,
    opening_lines,
)
from core.reviews._reading.names import CONTENT_ROLES, roles_named
from core.reviews._reading.sheets import Sheet, load_sheets
from core.reviews._reading.table import Line, Options, Report, Row, Table

_ALL = "all"


def workbook_table(content: bytes, options: Options) -> Table:
    sheets = load_sheets(content, options.name)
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
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = top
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
