"""The control that a page names for each remedy in an error or a warning."""

from typing import NamedTuple

from core import Remedy
from core.workspace.frontend import reword


class Control(NamedTuple):
    label: str
    inside: str | None = None  # the label of the popover, tab or expander that holds it


CONTROLS: dict[str, Control | None] = {
    "columns": Control("Columns"),
    "coupling": Control("Hold λ at", "All settings"),
    "date_order": Control("Dates such as 01/02/2024", "File layout"),
    "depth": Control("Levels", "Sections"),
    "encoding": Control("Encoding", "File layout"),
    "format": Control("Format", "Export"),
    "header_row": Control("Row of the column names (0 for none)", "File layout"),
    "join_products": Control("Join products that differ in case or spaces", "Columns"),
    "method": Control("Method"),
    "min_count": Control("Fewest uses of a phrase", "All settings"),
    "quality": Control("Titles"),
    "segments": Control("Sections at the top level", "Sections"),
    "separator": Control("Separator", "File layout"),
    "sheet": Control("Sheet", "File layout"),
    "skip_repeats": Control("Skip repeated reviews", "Columns"),
    "test": None,
    "title_words": None,
}
"""By the remedy's argument. None where no page has the setting: then no control is named."""


def with_controls(message: str) -> str:
    return reword(message, _wording)


def _wording(remedy: Remedy) -> str | None:
    control = CONTROLS[remedy.argument]
    if control is None:
        return None
    place = f" under “{control.inside}”" if control.inside else ""
    value = "off" if remedy.value is False else remedy.value
    return f"“{control.label}”{place}" + ("" if value is None else f": {value}")
