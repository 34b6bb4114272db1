"""Cells as people and spreadsheets write them."""

import html
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from core.text.escaping import unescape_formula

NO_RESULT = "#UNCOMPUTED!"  # stands for a formula that was saved without its result

_MISSING = frozenset(["", "-", "--", "–", "—", "?", "n/a", "na", "nan", "none", "null", "nat"])
_SPREADSHEET_ERROR = re.compile(
    r"#(?:N/A|NV|NAME\?|GETTING_DATA|DIV/0!|(?:VALUE|REF|NUM|NULL|ERROR|SPILL|CALC|FIELD|BLOCKED|"
    r"CONNECT|BUSY|UNKNOWN|PYTHON|EXTERNAL|TIMEOUT|WERT|BEZUG|VALEUR|¡VALOR|¡REF)!)|Err:5\d\d"
)
_ESCAPED_CONTROL = re.compile(r"_x(00[01][\dA-F])_")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b\xad]")
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c\u2028\u2029]")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});")
_HTML_BREAK = re.compile(r"</?(?:br|li|ul|ol|p)\s*/?>", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_GUARDED = re.compile(r'="([^"]*)"')
_MARKED_CELL = re.compile("~(?:[ #=']|Err:)")
_PRINTABLE = bytes(range(ord(" "), ord("~") + 1))
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


def clean(text: str) -> str:
    """The text without what nobody typed: control characters, hard spaces, split accents."""
    if "_x00" in text:  # a workbook's escapes, which other programs pass on
        text = _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), text)
    if text.isascii() and text.isprintable():
        return text.strip()
    text = _INVISIBLE.sub("", _LINE_END.sub("\n", text)).replace("\xa0", " ")
    return unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text)).strip()


def are_plain(cells: Iterable[Any]) -> bool:
    """Whether all are text with nothing to clean or to unguard, and no error, as most are."""
    try:
        text = "~".join(["", *cells])
    except TypeError:
        return False
    is_ordinary = text.isascii() and not text.encode().translate(None, _PRINTABLE)
    return is_ordinary and "_x00" not in text and ";'" not in text and not _MARKED_CELL.search(text)


def has_html(text: str) -> bool:
    return _HTML_BREAK.search(text) is not None or _ENTITY.search(text) is not None


def without_html(text: str) -> str:
    """Line breaks and entities, as scrapers leave them. Other tags may be the author's own."""
    if "<" not in text and "&" not in text:
        return text
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _HTML_BREAK.sub("\n", text))


def unguarded(text: str) -> str:
    """Exports write ="007" and '-5 so that a spreadsheet leaves the value alone."""
    guarded = _GUARDED.fullmatch(text) if text[:1] == "=" else None
    return guarded[1] if guarded else unescape_formula(text)


def is_rounded(text: str) -> bool:
    """Whether a spreadsheet took a long id for a number, and wrote 1.23457E+11."""
    return _ROUNDED.fullmatch(text) is not None


def is_missing(text: str) -> bool:
    return len(text) < 5 and text.lower() in _MISSING


def is_spreadsheet_error(text: str) -> bool:
    return _SPREADSHEET_ERROR.fullmatch(text) is not None
