"""Dates as people, sites and spreadsheets write them."""

import datetime
import re
import unicodedata
import warnings
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from dateutil import parser as english_dates

from core.reviews._reading.table import DateOrder

_LONGEST = 120  # characters
_LANGUAGES = "en de fr es it pt nl ru pl sv tr id ja zh ko"
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_DAY_AND_MONTH = re.compile(r"(?:^|[^\W\d]:? )(\d\d?)[-/. ](\d\d?)[-/., ]+(?:\d{4}|\d\d)(?!\d)")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월](?: ?(\d\d?) ?[日일])?")
_SHORT_MONTH = re.compile(r"([^\W\d_]{3,})(?:-| ?['’])(\d\d)")  # Mar-24, as spreadsheets show it
_DAY = r"(?<!\d)\d\d?(?:st|nd|rd|th|er|o|\.)?"
_IN_A_SENTENCE = re.compile(
    r"(?<!\d)\d{1,4}(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)\d{1,4}(?!\d)"
    rf"|(?:{_DAY}[- ]*(?:de )?)?\b[^\W\d_]{{3,}}\.?[-, ]+(?:del? )?"
    rf"(?:{_DAY},? )?(?:19|20)\d\d(?!\d)"
)
_SECONDS = re.compile(r":\d\d:(?!00)\d\d")
_AGO = re.compile(
    r"\b(?:ago|today|yesterday|vor|il y a|hace|há|atrás|fa|geleden|назад|temu|önce|lalu)\b|前$|전$"
)
_AROUND_AGO = re.compile(r"^(?:edited|updated|posted|reviewed|about|over)\W+|(?<=ago)\b.*", re.S)


class WrittenDate(NamedTuple):
    day: datetime.date
    is_exact: bool = True  # otherwise only its month is known


def find_date_order(values: Iterable[str]) -> DateOrder | None:
    """The order that a column's dates prove, or None if 01/02/2024 could be either day."""
    matches = [match for value in values if (match := _DAY_AND_MONTH.search(value))]
    pairs = [(int(match[1]), int(match[2])) for match in matches]
    day_first = any(first > 12 for first, _ in pairs)
    month_first = any(second > 12 for _, second in pairs)
    if day_first != month_first:
        return "dmy" if day_first else "mdy"
    dotted = all("." in match[0] for match in matches)  # nobody puts the month first with dots
    return "dmy" if not day_first and (dotted or all(a == b for a, b in pairs)) else None


def parse_date(text: str, order: DateOrder) -> WrittenDate | None:
    """The day as written, whatever the time zone. A month alone gives its first day."""
    return _parsed(text, order) if len(text) <= _LONGEST else None


@lru_cache(maxsize=8192)
def _parsed(text: str, order: DateOrder) -> WrittenDate | None:
    try:
        if re.match(r"\d{4}-\d\d-\d\d(?!\d)", text):
            return WrittenDate(datetime.date.fromisoformat(text[:10]))
        if re.fullmatch(r"\d{5}(\.\d+)?", text):
            return WrittenDate(_SPREADSHEET_EPOCH + datetime.timedelta(days=int(text[:5])))
        if re.fullmatch(r"\d{9,10}(\d{3})?(\.\d+)?", text):
            seconds = float(text) / (1000 if float(text) > 1e11 else 1)
            return WrittenDate(datetime.datetime.fromtimestamp(seconds, datetime.UTC).date())
        return _in_words(unicodedata.normalize("NFKC", text), order)
    except (ValueError, OverflowError):
        return None


def has_time(text: str) -> bool:
    """Whether it has seconds, and not just those of a day that was written as a timestamp."""
    if text.isdecimal():
        return len(text) > 8 and int(text[:10]) % 60 > 0
    return _SECONDS.search(text) is not None


def is_relative(text: str) -> bool:
    return len(text) < 40 and _AGO.search(text.lower()) is not None


@lru_cache(maxsize=4096)
def date_before(text: str, today: datetime.date) -> datetime.date | None:
    """What "3 weeks ago" meant on some day. "A year ago" names no month, so gives None."""
    found = _in_any_language(_AROUND_AGO.sub("", text.lower()), today)
    return None if found is None or found.period == "year" else found.date_obj.date()


def _in_words(text: str, order: DateOrder) -> WrittenDate | None:
    if parts := _EAST_ASIAN.search(text) or re.fullmatch(r"(20\d\d)(0[1-9]|1[0-2])()", text):
        year, month, day = parts.groups()
        return WrittenDate(datetime.date(int(year), int(month), int(day or 1)), bool(day))
    if short := _SHORT_MONTH.fullmatch(text):
        text = f"{short[1]} 20{short[2]}"
    if found := _in_english(text, order):
        return found
    for part in _IN_A_SENTENCE.findall(text):
        if found := _in_english(part, order) or _with_foreign_month(part):
            return found
    return None


@lru_cache(maxsize=8192)
def _in_english(text: str, order: DateOrder) -> WrittenDate | None:
    """Parsing against two different defaults shows which parts the text itself gives."""
    day_first = order == "dmy" and not re.match(r"\d{4}", text)
    try:
        with warnings.catch_warnings(action="ignore"):
            first, second = (
                english_dates.parse(text, default=default, dayfirst=day_first, ignoretz=True).date()
                for default in (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 2))
            )
    except (ValueError, ArithmeticError):
        return None
    has_month = (first.year, first.month) == (second.year, second.month) and first.year >= 1900
    return WrittenDate(first, first == second) if has_month else None


@lru_cache(maxsize=8192)
def _with_foreign_month(text: str) -> WrittenDate | None:
    found = _in_any_language(text, datetime.date(1, 1, 1)) if re.search(r"[^\W\d]", text) else None
    if found is None or not {"year", "month"} <= set(found.parts):
        return None
    day, is_exact = found.date_obj.date(), "day" in found.parts
    return WrittenDate(day if is_exact else day.replace(day=1), is_exact)


def _in_any_language(text: str, today: datetime.date) -> Any:
    try:
        found = _parser(today).get_date_data(text)
    except (ValueError, ArithmeticError):
        return None
    return found if found.date_obj else None


@lru_cache(maxsize=16)
def _parser(today: datetime.date) -> Any:
    from dateparser.date import DateDataParser  # slow to load, and most files never need it

    midday = datetime.datetime.combine(today, datetime.time(12))
    return DateDataParser(
        _LANGUAGES.split(), try_previous_locales=False, settings={"RELATIVE_BASE": midday}
    )
