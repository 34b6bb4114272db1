"""Phrase lists as people type them."""

import ast
import json
import re
import warnings
from functools import lru_cache

import regex

from core.reviews._data.corpus import Polarity
from core.reviews._reading.table import Cell
from core.reviews._reading.values import without_html
from core.text.tokens import words

_BULLETS = "•◦▪▫■□●○‣⁃∙►▶➢➤→✓✔✗✘✅❌➕➖👍👎\uf0b7"
_LINE_MARKER = re.compile(
    r"^[ \t]*(?:\(?\d{1,2}(?:\.?\)|[.:](?!\d)| ?-(?= ))|\(?[a-h]\)|\([-+]\))", re.MULTILINE
)
_INLINE_NUMBER = re.compile(r"(?<![^\s,;])[(#]?(\d{1,2})(?:\.?\)|[.:](?!\d)| ?-(?= ))")
_LETTERED = re.compile(r"\(?a[.)]\s.*\s\(?b[.)]\s", re.IGNORECASE | re.DOTALL)
_OPENING_BULLET = re.compile(r"\s*([-+*–—>])(?![\d.])")
_PIECES = regex.compile(
    rf"""
    (?: \([^()\n.!;]{{1,60}}\)                                  # (maps, mail)
      | \b(?:https?://|www\.)[^\s,;]*\w
      | \b(?:(?:\p{{L}}\.){{2,}}|(?:vs|approx|incl|esp|mr|mrs|dr|st|mt)\.|no\.(?=\ ?\d))
      | \.(?:com|net|org|io|js|co\.uk)\b
      | \d,(?=\d{{3}}(?!\d)|\d{{1,2}}(?![\d,])) | \.(?=\d)      # $1,200 and 3.5 inch
    ) (*SKIP)(*FAIL)
    | [,;.!?|\n\t…，；。、！？،؛؟।·{_BULLETS}] | [ ]/[ ]
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_EDGES = regex.compile(
    r"^(?:[\s*>–—:~_\ufe0f]|[-+](?!\d)|(?:and|&)\s)+|(?:[\s,;.!*–—:\-]|\s(?:etc|and)\b)+$(?<!\s)",
    regex.IGNORECASE,
)
_PAIRS = {'"': '"', "“": "”", "'": "'", "‘": "’", "«": "»", "(": ")", "[": "]"}

_DENIALS = """
none nothing nothin no not nope nil na n null nan zero 0 can't cant cannot couldn't don't dont
haven't havent didn't didnt aren't isn't wasn't weren't never
"""
_HEDGES = """
so far yet really etc however but and or also well honestly actually overall anyway though too
"""
_FILLERS = """
a i i've we that which there there's theres this it me my is are was were can could do did have has
had be been to of at as for in on about with the any anything all much many one thing things now
right moment time point present currently thus still think find found say see seen mention report
note noted list speak complain come comes came mind know known noticed encountered discovered
applicable comment comments absolutely whatsoever real major big significant particular specific
serious cons con pros pro negative negatives downside downsides drawbacks dislike dislikes
"""
_FAULTS = "bad wrong complaint complaints issue issues problem problems"
_DENIALS_ABROAD = """
нет нету никаких ничего keine nichts aucun aucune rien ras nada ninguno ninguna nenhum nessuno
niente geen brak yok 없음
"""
_FILLERS_ABROAD = "пока их недостатков минусов нашел нашёл нашла обнаружил обнаружено выявлено"
_NOTHING_UNSPACED = frozenset(["无", "無", "没有", "暂无", "なし", "特になし"])

_DENYING = frozenset(f"{_DENIALS} {_DENIALS_ABROAD} не".split())
_HEDGING = frozenset(_HEDGES.split())
_EMPTY_PRO = _DENYING | _HEDGING | {"positive", *f"{_FILLERS} {_FILLERS_ABROAD}".split()}
_EMPTY_CON = _EMPTY_PRO | set(_FAULTS.split())  # "no problems" is a pro, but it is no con
_EMPTY_KEYPHRASES = frozenset(["none", "n a", "na", "null", "nan"])
_POINTER = re.compile(  # and what is left of a list's numbering
    r"(?:please )?(?:see|read|same as|as) (?:the |my )?"
    r"(?:above|below|(?:full )?review(?: above| below)?)|\d|[a-z]"
)
_PHRASES_THAT_LOOK_EMPTY = re.compile(
    r"(?:no|not much|zero) (?:time|point|comments|notes?|list)|not (?:\w+ )?(?:big|real|positive)"
)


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
    return _PIECES.split(_LINE_MARKER.sub("", _break_at_numbers(text)))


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
    return None if _says_nothing(phrase, polarity) else phrase


def _trim(piece: str) -> str:
    phrase = _EDGES.sub("", " ".join(piece.split()))
    for opening, closing in _PAIRS.items():
        inner = phrase[1:-1]
        if phrase[:1] + phrase[-1:] == opening + closing and closing not in inner:
            return inner.strip()
    if phrase.count("(") != phrase.count(")"):
        return phrase.strip("() ")
    return phrase


def _says_nothing(phrase: str, polarity: Polarity) -> bool:
    said = words(phrase)
    if not said or phrase in _NOTHING_UNSPACED:
        return True
    if polarity is None:
        return " ".join(said) in _EMPTY_KEYPHRASES
    if _POINTER.fullmatch(" ".join(said)):
        return True
    if _HEDGING.issuperset(said):
        return said != ["far"]
    empty = _EMPTY_CON if polarity == "-" else _EMPTY_PRO
    return (
        empty.issuperset(said)
        and not _DENYING.isdisjoint(said)
        and not _PHRASES_THAT_LOOK_EMPTY.fullmatch(" ".join(said))
    )
