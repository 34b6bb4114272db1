"""Moved to `core.toc._reading.heading_text`."""

from core.toc._reading.heading_text import (
    CHAPTER,
    PART,
    SECTION,
    Label,
    Ordinal,
    find_label,
    find_ordinal,
    is_split_label,
    spelled_out_in,
    title_key,
)

__all__ = [
    "CHAPTER",
    "PART",
    "SECTION",
    "Label",
    "Ordinal",
    "find_label",
    "find_ordinal",
    "is_split_label",
    "spelled_out_in",
    "title_key",
]
