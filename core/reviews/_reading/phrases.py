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
_NUMBER_TWO = re.compile(r"[^\D013-9](?:[.:)]| ?- )")  # in any script; no numbering lacks it
_LETTERED = re.compile(r"\(?a[.)]\s.*\s\(?b[.)]\s", re.IGNORECASE | re.DOTALL)
_OPENING_BULLET = re.compile(r"\s*([-+*–—>])(?![\d.])")
_SEPARATORS = f",;.!?|\n\t…，；。、！？،؛؟।·{_BULLETS}"
_ABBREVIATIONS = ("vs", "approx", "incl", "esp", "mr", "mrs", "dr", "st", "mt")
_AFTER_ABBREVIATION = "|".join(rf"(?<=\b{word}\.)" for word in _ABBREVIATIONS)
# Each exception starts at its mark and looks back, so that the words between are passed at speed.
_PIECE = re.compile(
    rf"""
    (?: [^{re.escape(_SEPARATORS)}(:/]+
      | \([^()\n.!;]{{1,60}}\)                                         # (maps, mail)
      | ,(?<=\d,)(?=\d{{3}}(?!\d)|\d{{1,2}}(?![\d,]))                  # $1,200
      | (?i: (?: (?:(?<=\bhttp)|(?<=\bhttps)):// | \.(?<=\bwww\.) ) [^\s,;]*\w
           | \.(?: (?<=\b[^\W\d_]\.)(?:[^\W\d_]\.)+                    # e.g.
                 | {_AFTER_ABBREVIATION}
                 | (?<=\bno\.)(?=\ ?\d) | (?:com|net|org|io|js|co\.uk)\b
                 | (?=\d) ) )                                          # 3.5 inch
      | [(:] | /(?<!\ /) | /(?!\ )
    )++
    """,
    re.VERBOSE,
)
_OPENING = re.compile(r"(?:[\s*>–—:~_\ufe0f]|[-+](?!\d)|(?:and|&)\s)+", re.IGNORECASE)
# It is matched backwards, from the end.
_ENDING = regex.compile(r"(?r)(?:[\s,;.!*–—:\-]|\s(?:etc|and))+", regex.IGNORECASE)
_LONGEST_REMEMBERED = 40  # characters. Authors keep listing the same short phrases.
_PAIRS = {'"': '"', "“": "”", "'": "'", "‘": "’", "«": "»", "(": ")", "[": "]"}


def split_phrases(cell: Cell, polarity: Polarity) -> list[str]:
    """The distinct phrases of a cell, in their author's words. "None so far" is no phrase."""
    items = as_list(cell)
    pieces = _cut(str(cell)) if items is None else items
    phrases: dict[str, str] = {}
    for piece in pieces:
        read = _remembered_phrase_in if len(piece) <= _LONGEST_REMEMBERED else _phrase_in
        if phrase := read(piece, polarity):
            phrases.setdefault(phrase.casefold(), phrase)
    return list(phrases.values())


def _phrase_in(piece: str, polarity: Polarity) -> str:
    phrase = _trim(piece)
    return "" if says_nothing(phrase, polarity) else phrase


_remembered_phrase_in = lru_cache(maxsize=2**14)(_phrase_in)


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
    if _NUMBER_TWO.search(text):
        text = _break_at_numbers(text)
    text = _LINE_MARKER.sub("", text) if "\n" in text or _LINE_MARKER.match(text) else text
    return _PIECE.findall(text)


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


def _trim(piece: str) -> str:
    phrase = " ".join(piece.split())
    if opening := _OPENING.match(phrase):
        phrase = phrase[opening.end() :]
    if ending := _ENDING.match(phrase):
        phrase = phrase[: ending.start()]
    closing = _PAIRS.get(phrase[:1])
    if closing and phrase[1:].endswith(closing) and closing not in phrase[1:-1]:
        return phrase[1:-1].strip()
    if phrase.count("(") != phrase.count(")"):
        return phrase.strip("() ")
    return phrase
