"""Moved to `core._files`."""

from core._files import (
    DEEPEST_TREE,
    LARGEST_FILE,
    LARGEST_UNPACKED,
    LONGEST_CELL,
    MEGABYTE,
    MOST_COLUMNS,
)

__all__ = [
    "DEEPEST_TREE",
    "LARGEST_FILE",
    "LARGEST_UNPACKED",
    "LONGEST_CELL",
    "MEGABYTE",
    "MOST_COLUMNS",
]
