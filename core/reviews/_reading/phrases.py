"""Phrase lists as people type them."""

import ast
import json
import re
import warnings
from functools import lru_cache

import regex

from core.reviews._data.corpus import Polarity
from core.reviews._reading.non_answers import says_nothing
from core.reviews._reading.table import Cell
from core.reviews._reading.values import without_html

_BULLETS = "•◦▪▫■□●○‣⁃∙►▶➢➤→✓✔✗✘✅❌➕➖👍👎\uf0b7"
_LINE_MARKER = re.compile(
    r"^[ \t]*(?:\(?\d{1,2}(?:\.?\)|[.:](?!\d)| ?-(?= ))|\(?[a-h]\)|\([-+]\))", re.MULTILINE
)
_INLINE_NUMBER = re.compile(r"(?<![^\s,;])[(#]?(\d{1,2})(?:\.?\)|[.:](?!\d)| ?-(?= ))")
_DIGIT = re.compile(r"\d")
_LETTERED = re.compile(r"\(?a[.)]\s.*\s\(?b[.)]\s", re.IGNORECASE | re.DOTALL)
_OPENING_BULLET = re.compile(r"\s*([-+*–—>])(?![\d.])")
_SEPARATOR = rf"[,;.!?|\n\t…，；。、！？،؛؟।·{_BULLETS}]|[ ]/[ ]"
_ABBREVIATIONS = ("vs", "approx", "incl", "esp", "mr", "mrs", "dr", "st", "mt")
_PIECES = regex.compile(
    rf"""
    (?: \([^()\n.!;]{{1,60}}\)                                  # (maps, mail)
      | \b(?:https?://|www\.)[^\s,;]*\w
      | \b(?:(?:\p{{L}}\.){{2,}}|(?:{"|".join(_ABBREVIATIONS)})\.|no\.(?=\ ?\d))
      | \.(?:com|net|org|io|js|co\.uk)\b
      | \d,(?=\d{{3}}(?!\d)|\d{{1,2}}(?![\d,])) | \.(?=\d)      # $1,200 and 3.5 inch
    ) (*SKIP)(*FAIL)
    | {_SEPARATOR}
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
# Most lists have none of those exceptions, and are cut much faster without them.
_PLAIN_PIECES = re.compile(_SEPARATOR)
_ANY_EXCEPTION = re.compile(
    r"\(|://|,\d|\.(?:\S|" + "|".join(rf"(?<={word}\.)" for word in (*_ABBREVIATIONS, "no")) + ")"
)
_EDGES = regex.compile(
    r"^(?:[\s*>–—:~_\ufe0f]|[-+](?!\d)|(?:and|&)\s)+|(?:[\s,;.!*–—:\-]|\s(?:etc|and)\b)+$(?<!\s)",
    regex.IGNORECASE,
)
_PAIRS = {'"': '"', "“": "”", "'": "'", "‘": "’", "«": "»", "(": ")", "[": "]"}


def split_phrases(cell: Cell, polarity: Polarity) -> list[str]:
    """The distinct phrases of a cell, in their author's words. "None so far" is no phrase."""
    items = as_list(cell)
    pieces = _cut(str(cell)) if items is None else items
    phrases: dict[str, str] = {}
    for piece in pieces:
        if piece and (phrase := _phrase_in(piece, polarity)):
            phrases.setdefault(phrase.casefold(), phrase)
    return list(phrases.values())


def as_list(cell: Cell) -> list[str] | None:
    """The items of a list, or of a list written into a cell by JSON or Python."""
    if isinstance(cell, list):
        return cell
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    with warnings.catch_warnings(action="ignore"):  # Python remarks on odd backslashes
        for parse in (json.loads, ast.literal_eval):
            try:
                # numpy writes its arrays without commas, and Python would join the items.
                items = parse(re.sub(r"(?<=['\"])\s+(?=['\"])", ", ", cell))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            return [str(item) for item in items if item is not None]
    return None


def _cut(text: str) -> list[str]:
    text = without_html(text).replace("\\r\\n", "\n").replace("\\n", "\n")
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    if bullet := _OPENING_BULLET.match(text):
        text = re.sub(rf"\s{re.escape(bullet[1])}(?!\d)", "\n", text)
    if _LETTERED.match(text):
        text = re.sub(r"(?<!\S)\(?[a-h][.)]\s", "\n", text, flags=re.IGNORECASE)
    text = _LINE_MARKER.sub("", _break_at_numbers(text) if _DIGIT.search(text) else text)
    return (_PIECES if _ANY_EXCEPTION.search(text.lower()) else _PLAIN_PIECES).split(text)


def _break_at_numbers(text: str) -> str:
    """Only 1, 2, 3 in order are markers, so that "Android 2. Great" keeps its number."""
    markers: list[re.Match[str]] = []
    for match in _INLINE_NUMBER.finditer(text):
        if int(match[1]) == len(markers) + 1:
            markers.append(match)
    if len(markers) < 2:
        return text
    starts, ends = [0, *(m.end() for m in markers)], [*(m.start() for m in markers), len(text)]
    return "\n".join(text[start:end] for start, end in zip(starts, ends, strict=True))


@lru_cache(maxsize=2**15)
def _phrase_in(piece: str, polarity: Polarity) -> str | None:
    phrase = _trim(piece)
    return None if says_nothing(phrase, polarity) else phrase


def _trim(piece: str) -> str:
    phrase = _EDGES.sub("", " ".join(piece.split()))
    for opening, closing in _PAIRS.items():
        inner = phrase[1:-1]
        if phrase[:1] + phrase[-1:] == opening + closing and closing not in inner:
            return inner.strip()
    if phrase.count("(") != phrase.count(")"):
        return phrase.strip("() ")
    return phrase
