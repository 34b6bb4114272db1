"""Text, ratings and dates as people and spreadsheets write them."""

import datetime
import html
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser as dates

from core.reviews._reading.table import DateOrder

_MISSING = frozenset(["", "-", "--", "–", "—", "?", "n/a", "na", "nan", "none", "null", "nat"])
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|VALUE!|REF!|DIV/0!|NUM!|NULL!|ERROR!)")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b\xad]")
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c\u2028\u2029]")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});")
_HTML_BREAK = re.compile(r"</?(?:br|li|ul|ol|p)\s*/?>", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_NUMBER = r"[-+]?(?:\d{1,3}(?:[.,]\d+)?|[.,]\d+)(?:e[-+]?\d\d?)?"
_RATING = re.compile(
    rf"(?:rated|rating|score)?:?\s*({_NUMBER})(?:\s*(?:stars?)?\s*(?:/|out of|of|von|sur|de|из)\s*"
    rf"({_NUMBER}))?(?:\s*-?\s*(?:[^\W\d]+[\s.]*){{1,3}}|\s*[%★⭐*.])?"
)
_MONTH = "(?:jan|feb|mar|mär|apr|avr|abr|may|mai|jun|jul|aug|sep|oct|okt)"
_DAY_OF_MONTH = re.compile(rf"\d\d?[-. ]+{_MONTH}|{_MONTH}[-. ]+\d\d?")
_GUARDED = re.compile(r'="([^"]*)"|\'([-=+@].*)', re.DOTALL)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
_NUMBER_WORDS = ("one", "two", "three", "four", "five")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[-/. ](\d{1,2})[-/., ]+(?:\d{4}|\d\d)(?!\d)")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


class Rating(NamedTuple):
    value: float
    scale: float | None = None


def clean(text: str) -> str:
    """The text without what nobody typed: control characters, hard spaces, split accents."""
    if text.isascii() and text.isprintable():
        return text.strip()
    text = _INVISIBLE.sub("", _LINE_END.sub("\n", text)).replace("\xa0", " ")
    return unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text)).strip()


def has_html(text: str) -> bool:
    return _HTML_BREAK.search(text) is not None or _ENTITY.search(text) is not None


def without_html(text: str) -> str:
    """Line breaks and entities, as scrapers leave them. Other tags may be the author's own."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _HTML_BREAK.sub("\n", text))


def unguarded(text: str) -> str:
    """Exports write ="007" and '-5 so that a spreadsheet leaves the value alone."""
    guarded = _GUARDED.fullmatch(text) if text[:1] in ("=", "'") else None
    return (guarded[1] or guarded[2] or "") if guarded else text


def is_rounded(text: str) -> bool:
    """Whether a spreadsheet took a long id for a number, and wrote 1.23457E+11."""
    return _ROUNDED.fullmatch(text) is not None


def is_missing(text: str) -> bool:
    return len(text) < 5 and text.lower() in _MISSING


def is_spreadsheet_error(text: str) -> bool:
    return _SPREADSHEET_ERROR.fullmatch(text) is not None


def parse_rating(text: str) -> Rating | None:
    """Reads 4, 4,5, 4/5, "4.0 out of 5 stars", FOUR and ★★★★☆."""
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-").replace("\ufe0f", "")
    if text and not text.strip("★⭐☆* "):
        return Rating(float(sum(map(text.count, "★⭐*"))))
    if (word := text.removesuffix("s").removesuffix(" star")) in _NUMBER_WORDS:
        return Rating(float(_NUMBER_WORDS.index(word) + 1))
    match = _RATING.fullmatch(text)
    if match is None or _DAY_OF_MONTH.fullmatch(text):
        return None
    value, scale = (float(part.replace(",", ".")) if part else None for part in match.groups())
    scale = scale or (100 if text.endswith("%") else None)
    return None if value is None or (scale and value > scale) else Rating(value, scale)


def rating_from_date(text: str) -> Rating | None:
    """Spreadsheets turn 4/5 into 5 April or 4 May. Either way the larger number is the scale."""
    short = _DAY_OF_MONTH.fullmatch(text.lower())
    day = parse_date(f"{text} 2000" if short else text, "dmy")
    if day is None or text.isdigit():
        return None
    value, scale = sorted((day.day, day.month))
    return Rating(float(value), scale) if scale in (5, 10) else None


def find_date_order(values: Iterable[str]) -> DateOrder | None:
    """The order that a column's dates prove, or None if 01/02/2024 could be either day."""
    matches = [match for value in values if (match := _DAY_AND_MONTH.match(value))]
    pairs = [(int(match[1]), int(match[2])) for match in matches]
    day_first = any(first > 12 for first, _ in pairs)
    month_first = any(second > 12 for _, second in pairs)
    if day_first != month_first:
        return "dmy" if day_first else "mdy"
    dotted = all("." in match[0] for match in matches)  # nobody puts the month first with dots
    return "dmy" if not day_first and (dotted or all(a == b for a, b in pairs)) else None


def parse_date(text: str, order: DateOrder) -> datetime.date | None:
    """The day as written, whatever the time zone."""
    if len(text) > 80:
        return None
    try:
        if re.fullmatch(r"\d{5}(\.\d+)?", text):
            return _SPREADSHEET_EPOCH + datetime.timedelta(days=int(text[:5]))
        if re.fullmatch(r"\d{9,10}(\d{3})?(\.\d+)?", text):
            seconds = float(text) / (1000 if float(text) > 1e11 else 1)
            return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()
        if re.match(r"\d{4}-\d\d-\d\d(?!\d)", text):
            return datetime.date.fromisoformat(text[:10])
        return _parse_written_date(text.rpartition(" on ")[2], order)
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=8192)
def _parse_written_date(text: str, order: DateOrder) -> datetime.date | None:
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("年月日", "-- "))
    day_first = order == "dmy" and not re.match(r"\d{4}", text)
    first, second = (
        dates.parse(text, default=datetime.datetime(year, 1, 1), dayfirst=day_first, ignoretz=True)
        for year in (2000, 2004)
    )
    return first.date() if first == second else None  # they differ where the text names no year
