"""Keeping users' text as text where other programs would read markup into it."""

import re

_MARKDOWN_ANYWHERE = re.compile(r"[\\`*_\[\]<>$~|&#{}@]|:(?=\S)|(?<=www)\.", re.IGNORECASE)
_MARKDOWN_AT_LINE_START = re.compile(
    r"^([ \t]*\d*)((?<!\d)[-+=]|(?<=\d)[.)](?=\s|$))", re.MULTILINE
)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_FORMULA_STARTS = ("=", "+", "-", "@")


def escape_markdown(text: str) -> str:
    """Markdown that shows `text` as typed: no emphasis, maths, links, images, lists or code."""
    escaped = _MARKDOWN_ANYWHERE.sub(r"\\\g<0>", _INDENT.sub("", text))
    return _MARKDOWN_AT_LINE_START.sub(r"\1\\\2", escaped)


def escape_formula(cell: str) -> str:
    """A CSV cell that a spreadsheet shows and does not compute."""
    computed = cell.lstrip().startswith(_FORMULA_STARTS) and len(cell.strip()) > 1
    return f"'{cell}" if computed else cell
