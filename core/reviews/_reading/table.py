"""What every format is read into, and the report of what was skipped and guessed on the way."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from core._errors import InputError
from core._files import LONGEST_CELL, MOST_COLUMNS
from core.reviews._data.corpus import Corpus, Side
from core.text.formatting import counted

Cell = str | list[str]
DateOrder = Literal["dmy", "mdy"]
ChosenColumns = Mapping[str, str | Sequence[str] | None]

HOW_MANY = "\0"  # in a note, it stands for the count of its reviews

_ROWS_LISTED = 8


@dataclass(frozen=True)
class Options:
    """What the user settled. None leaves a choice to the reader."""

    name: str
    columns: ChosenColumns = field(default_factory=dict)
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    date_order: DateOrder | None = None
    skip_repeats: bool = True
    join_products: bool = False
    side: Side | None = None
    earlier: Corpus | None = None  # that the file is added to, and so is read like

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy"):
            raise InputError(f"{self.date_order!r} is no date order. Choose dmy or mdy.")
        if self.header_row is not None and self.header_row < 0:
            raise InputError("The header row counts from 1. Give 0 for a file with no header.")

    @property
    def chosen(self) -> dict[str, list[str]]:
        """The columns that the user named for each role."""
        return as_lists(self.columns)


def as_lists(columns: ChosenColumns) -> dict[str, list[str]]:
    return {r: [h] if h and isinstance(h, str) else list(h or ()) for r, h in columns.items()}


class Line(NamedTuple):
    """A row of a delimited file or a sheet, before its cells have names."""

    number: int
    cells: Sequence[str]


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
        return [
            f"{self._name}, {self._where(what)}: {what.replace(HOW_MANY, counted(n, 'review'))}."
            for what, n in self._counts.items()
        ]

    def _where(self, what: str) -> str:
        count = self._counts[what]
        more = f" and {count - _ROWS_LISTED:,} more" if count > _ROWS_LISTED else ""
        return f"{self._unit}{'s' * (count > 1)} {', '.join(map(str, self._rows[what]))}{more}"


@dataclass(frozen=True)
class Table:
    """Rows that can be read more than once: first to learn the columns, then for the reviews.

    `aliases` gives the header for a column's other name, such as a survey's Q2.
    """

    rows: Callable[[Report], Iterator[Row]]
    unit: str = "row"
    warnings: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    was_long: bool = False  # its file has every question's answers in one column


def check_width(columns: int, name: str) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{name} has over {MOST_COLUMNS:,} columns. Keep fewer.")


def check_lengths(cells: Iterable[Cell], name: str, unit: str, number: int) -> None:
    for cell in cells:
        if len(cell if isinstance(cell, str) else as_text(cell)) > LONGEST_CELL:
            raise InputError(
                f"{name}, {unit} {number}: one cell has over {LONGEST_CELL:,} characters. "
                "Split it into reviews, or remove it."
            )


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else "; ".join(cell)
