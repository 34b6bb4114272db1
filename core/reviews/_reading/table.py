"""What every format is read into, and the report of what was skipped and guessed on the way."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from core._errors import InputError

Cell = str | list[str]
DateOrder = Literal["dmy", "mdy"]

_ROWS_LISTED = 8


@dataclass(frozen=True)
class Options:
    """What the user settled. None leaves a choice to the reader."""

    name: str
    columns: Mapping[str, str | None] = field(default_factory=dict)
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    date_order: DateOrder | None = None

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy"):
            raise InputError(f"{self.date_order!r} is no date order. Choose dmy or mdy.")
        if self.header_row is not None and self.header_row < 0:
            raise InputError("The header row counts from 1. Give 0 for a file with no header.")


class Row(NamedTuple):
    number: int
    cells: Mapping[str, Cell]


class Report:
    """Counts each kind of fault and keeps its first rows, so that its size is bounded."""

    def __init__(self, name: str, unit: str) -> None:
        self._name, self._unit = name, unit
        self._counts: Counter[str] = Counter()
        self._rows: defaultdict[str, list[int]] = defaultdict(list)

    def note(self, what: str, number: int) -> None:
        self._counts[what] += 1
        if self._counts[what] <= _ROWS_LISTED:
            self._rows[what].append(number)

    def warnings(self) -> list[str]:
        return [f"{self._name}, {self._where(what)}: {what}." for what in self._counts]

    def _where(self, what: str) -> str:
        count = self._counts[what]
        more = f" and {count - _ROWS_LISTED:,} more" if count > _ROWS_LISTED else ""
        return f"{self._unit}{'s' * (count > 1)} {', '.join(map(str, self._rows[what]))}{more}"


@dataclass(frozen=True)
class Table:
    """Rows that can be read more than once: first to learn the columns, then for the reviews."""

    rows: Callable[[Report], Iterator[Row]]
    unit: str = "row"
    warnings: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else "; ".join(cell)
