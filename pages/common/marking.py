"""Users' text as HTML, with the evidence marked."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from core.charts import POLARITY_COLOURS

# The line under a mark tells pros from cons without colour.
_LINES = {"+": "solid", "-": "wavy", None: "dotted"}


class Mark(NamedTuple):
    start: int
    end: int
    polarity: object
    strength: float = 0.6
    title: str = ""


def marked(text: str, marks: Iterable[Mark]) -> str:
    """`marks` are in order, and do not overlap."""
    parts, done = [], 0
    for mark in marks:
        side = mark.polarity if isinstance(mark.polarity, str) else None
        colour, line = POLARITY_COLOURS[side], _LINES[side]
        style = (
            f"background:{colour}{round(20 + 70 * mark.strength):02x};color:inherit;"
            f"text-decoration:underline {line} {colour} 1px;text-underline-offset:3px"
        )
        inner = escape(text[mark.start : mark.end])
        parts += [
            escape(text[done : mark.start]),
            f'<mark style="{style}" title="{escape(mark.title)}">{inner}</mark>',
        ]
        done = mark.end
    return f'<span dir="auto">{"".join(parts)}{escape(text[done:])}</span>'
