"""Dates as people, sites and spreadsheets write them."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from core.reviews._reading.table import DateOrder

_LONGEST = 120  # characters
_LANGUAGES = "en de fr es it pt nl ru pl sv tr id ja zh ko"
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_DAY_AND_MONTH = re.compile(r"(?:^|[^\W\d]:? )(\d\d?)[-/. ](\d\d?)[-/., ]+(?:\d{4}|\d\d)(?!\d)")
_TIME_OF_DAY = re.compile(
    r"T?(?<!\d)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm]\b)?(?: ?[A-Z]{1,4}\b)?"
    r"(?: ?[-+]\d\d:?\d\d)? ?"
)
_YEAR = r"(?:19|20)\d\d(?!\d)"
_IN_NUMBERS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?<![\d-])(?P<y>{_YEAR}) ?[-/. 年년] ?(?P<m>\d\d?) ?[-/. 月월] ?(?P<d>\d\d?)(?!\d)",
        rf"(?<!\d)(?P<y>{_YEAR}) ?[年년] ?(?P<m>\d\d?) ?[月월]",
        rf"^(?P<y>{_YEAR})[-/](?P<m>\d\d?)$",
        r"^(?P<y>(?:19|20)\d\d)(?P<m>[01]\d)(?:(?P<d>\d\d)(?:T?\d{6}Z?)?)?$",
        rf"(?<!\d)(?P<d>\d\d?)(?:[-/]|\. ?)(?P<m>\d\d?)(?:[-/]|\. ?)(?P<y>{_YEAR}|\d\d(?!\d))",
        rf"^(?P<d>\d\d?) (?P<m>\d\d?),? (?P<y>{_YEAR})",
        rf"^(?P<m>\d\d?)[-/.](?P<y>{_YEAR})",
    )
)
_DAY, _MONTH = r"(?<!\d)\d\d?(?:st|nd|rd|th|er|o|\.)?", r"(?<![^\W\d])[^\W\d_]{3,}\.?"
_IN_WORDS = re.compile(
    rf"^{_YEAR}[-/ ]{_MONTH}(?:[-/ ]\d\d?)?"  # 2024-Feb-13
    rf"|(?:{_DAY}[-/ ]*(?:de |of )?)?{_MONTH}[-/, ]*(?:del? )?(?:{_DAY}[-/, ]+)?{_YEAR}"
    rf"|(?:{_DAY}[-/ ]?{_MONTH}[-/ ]?|{_MONTH} {_DAY},? )'?\d\d(?!\d)"  # 13-Feb-24
)
_SHORT_MONTH = re.compile(r"^([^\W\d_]{3,})(?:-| ?['’])(?=\d\d$)")  # Mar-24, as spreadsheets show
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
    found = _parser(today).get_date_data(_AROUND_AGO.sub("", text.lower()))
    return found.date_obj.date() if found.date_obj and found.period != "year" else None


@lru_cache(maxsize=8192)
def _parsed(text: str, order: DateOrder) -> WrittenDate | None:
    if re.match(r"\d{4}-\d\d-\d\d[T ]", text):  # most dates, whose day is then in the cache
        return _parsed(text[:10], order)
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return WrittenDate(_SPREADSHEET_EPOCH + datetime.timedelta(days=int(text[:5])))
    if re.fullmatch(r"\d{9,10}(\d{3})?(\.\d+)?", text):
        seconds = float(text) / (1000 if float(text) > 1e11 else 1)
        return WrittenDate(datetime.datetime.fromtimestamp(seconds, datetime.UTC).date())
    text = _TIME_OF_DAY.sub("", unicodedata.normalize("NFKC", text)).strip()
    for pattern in _IN_NUMBERS:
        if numbers := pattern.search(text):
            return _in_numbers(numbers, order)
    # dateparser finds a date in any number, so it gets only what is shaped like one.
    parts = _IN_WORDS.findall(_SHORT_MONTH.sub(r"\1 20", text))
    return next(filter(None, map(_in_words, parts)), None)


def _in_numbers(numbers: re.Match[str], order: DateOrder) -> WrittenDate | None:
    """Not by dateparser, which takes 31/02/24 for a day of 2031."""
    year, month, day = map(numbers.groupdict().get, "ymd")
    is_year_last = day and numbers.lastgroup == "y"
    if is_year_last and (int(numbers["m"]) > 12 or (order == "mdy" and int(numbers["d"]) <= 12)):
        day, month = month, day
    layout = "%Y %m %d" if len(numbers["y"]) == 4 else "%y %m %d"
    try:
        moment = datetime.datetime.strptime(f"{year} {month} {day or 1}", layout)
    except ValueError:
        return None
    return WrittenDate(moment.date(), bool(day))


@lru_cache(maxsize=2**14)
def _in_words(text: str) -> WrittenDate | None:
    found = _parser(datetime.date(2000, 1, 1)).get_date_data(text)
    if not found.date_obj or not {"year", "month"} <= set(found.parts):
        return None
    day, is_exact = found.date_obj.date(), "day" in found.parts
    return WrittenDate(day if is_exact else day.replace(day=1), is_exact)


@lru_cache(maxsize=16)
def _parser(today: datetime.date) -> Any:
    from dateparser.date import DateDataParser  # slow to load, and most files never need it

    midday = datetime.datetime.combine(today, datetime.time(12))
    settings = {"RELATIVE_BASE": midday, "DATE_ORDER": "DMY"}
    return DateDataParser(_LANGUAGES.split(), try_previous_locales=False, settings=settings)
