"""Cutting time into periods that hold enough reviews to draw, and putting dates in words."""

import datetime
from typing import Literal

import numpy as np
import pandas as pd

from core._errors import InputError
from core.reviews._data.arrays import Integers

Period = Literal["day", "week", "month", "quarter", "year"]

_FREQUENCIES: dict[Period, str] = {
    "day": "D",
    "week": "W",
    "month": "M",
    "quarter": "Q",
    "year": "Y",
}
_FEWEST_WEEKS = 3
_MOST_PERIODS = 40
_FEWEST_QUARTERS = 8  # before years will do
_USUAL_REVIEWS = 40  # in a period, which gives a share of a tenth to within a tenth
_SHORT, _FEW_DAYS = 90, datetime.timedelta(6)
_EPOCH = datetime.date(1970, 1, 1).toordinal()


def choose_period(days: Integers) -> Period:
    """The shortest that gives few enough periods, with enough reviews in the typical one."""
    if np.ptp(days) < 7 * _FEWEST_WEEKS:
        return "day"
    for period in ("week", "month", "quarter"):
        sizes = np.bincount(cut(days, period)[0])
        is_full = np.median(sizes) >= _USUAL_REVIEWS and len(sizes) <= _MOST_PERIODS
        if is_full or len(sizes) <= _FEWEST_QUARTERS:
            return period
    return "quarter" if len(sizes) <= _MOST_PERIODS else "year"


def cut(days: Integers, period: Period) -> tuple[Integers, pd.DataFrame]:
    """Each day's period, as a row of a table that has the `period`'s name and its `start`."""
    if period not in _FREQUENCIES:
        raise InputError(f"{period!r} is no period. Choose one of: {', '.join(_FREQUENCIES)}.")
    distinct, places = np.unique(days, return_inverse=True)
    dates = pd.DatetimeIndex((distinct - _EPOCH).astype("datetime64[D]"))
    codes, periods = pd.factorize(dates.to_period(_FREQUENCIES[period]))
    formats = {"month": "%Y-%m", "quarter": "%Y-Q%q", "year": "%Y"}
    starts = periods.asfreq("D", "start")
    names = starts.strftime(formats.get(period, "%Y-%m-%d"))
    return codes[places], pd.DataFrame({"period": names, "start": starts.to_timestamp()})


def date_in_words(date: datetime.date, *, to_the_day: bool) -> str:
    return f"{date.day} " * to_the_day + f"{date:%B} {date.year}"


def ends_in_words(first: datetime.date, last: datetime.date) -> tuple[str, str]:
    """Months, of which a few days do not make one. A short time is given to the day."""
    if not (is_short := (last - first).days < _SHORT):
        first, last = first + _FEW_DAYS, last - _FEW_DAYS
    return date_in_words(first, to_the_day=is_short), date_in_words(last, to_the_day=is_short)


def dates_in_words(first: datetime.date, last: datetime.date) -> str:
    """As "from July to October 2022"."""
    start, end = ends_in_words(first, last)
    return f"on {end}" if start == end else f"from {start.removesuffix(end[-5:])} to {end}"
