"""What each column of a table holds, from a sample of its cells."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from core.reviews._reading.dates import parse_date
from core.reviews._reading.site_text import is_placeholder
from core.reviews._reading.table import Cell, Row, as_text, check_width
from core.reviews._reading.values import clean, is_missing
from core.text.tokens import words

_FIRST_CELLS = 400
_CELLS_A_DOUBLING = 64  # roughly, after the first: a sorted file's start is not like its end
_CHARACTERS_SAMPLED = 1000
_PROSE_WORDS = 4
_FEWEST_TO_JUDGE = 5


@dataclass
class Column:
    values: Counter[str] = field(default_factory=Counter)
    _filled: int = 0
    _next_sampled: int = 0

    def add(self, cell: Cell) -> None:
        self._filled += 1
        if self._filled < self._next_sampled:
            return
        value = clean(as_text(cell)[:_CHARACTERS_SAMPLED])
        if is_missing(value) or is_placeholder(value):
            self._filled -= 1
            return
        self.values[value] += 1
        if self._filled >= _FIRST_CELLS:
            self._next_sampled = self._filled + self._filled // _CELLS_A_DOUBLING

    def share(self, holds: Callable[[str], object]) -> float:
        return sum(n for value, n in self.values.items() if holds(value)) / self._size

    @property
    def variety(self) -> float:
        return len(self.values) / self._size

    @cached_property
    def length(self) -> float:
        """In words, on average."""
        return sum(len(words(value)) * n for value, n in self.values.items()) / self._size

    @cached_property
    def wording(self) -> float:
        """The share of cells that are not numbers, flags, links or dates."""
        return self.share(_is_wording)

    @property
    def is_prose(self) -> bool:
        return self.length >= _PROSE_WORDS and self.wording > 0.5

    @cached_property
    def is_boilerplate(self) -> bool:
        """Whether the cells are a form's sentence with the blanks filled, or a few set texts."""
        if self._size < _FEWEST_TO_JUDGE:
            return False
        cells_with: Counter[str] = Counter()
        for value, count in self.values.items():
            cells_with.update(dict.fromkeys(words(value), count))
        usual = sum(count for count in cells_with.values() if 2 * count >= self._size)
        few = len(self.values) < _FEWEST_TO_JUDGE and self.variety <= 1 / 3
        return few or usual > 0.6 * cells_with.total()

    @cached_property
    def is_one_sitting(self) -> bool:
        """Whether its dates all lie within a day or two, as those of a scrape do."""
        days = [found.day for value in self.values if (found := parse_date(value, "dmy"))]
        return self._size > 1 and bool(days) and (max(days) - min(days)).days <= 1

    @property
    def _size(self) -> int:
        return self.values.total() or 1


def profile(rows: Iterable[Row], name: str) -> dict[str, Column]:
    """Every column of a table, even one that first appears in its last row."""
    columns: dict[str, Column] = {}
    for row in rows:
        for header, cell in row.cells.items():
            if header not in columns:
                columns[header] = Column()
                check_width(len(columns), name)
            if cell:
                columns[header].add(cell)
    return columns


def _is_wording(value: str) -> bool:
    if not any(map(str.isalpha, value)) or value.lower() in ("true", "false", "yes", "no"):
        return False
    if value.startswith(("http://", "https://")) and " " not in value:
        return False
    return not (value[0].isdigit() and sum(map(str.isdigit, value)) > len(value) / 2)
