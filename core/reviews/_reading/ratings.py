"""Ratings as people, sites and spreadsheets write them."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from core.reviews._reading.dates import parse_date

_LONGEST = 80  # characters
_NUMBER = r"[-+]?(?:\d{1,3}(?:[.,]\d+)?|[.,]\d+)(?:e[-+]?\d\d?)?"
_RATING = re.compile(
    rf"(?:rated|rating|score)?:?\s*({_NUMBER})(?:\s*(?:stars?)?\s*(?:/|out of|of|von|sur|de|из)\s*"
    rf"({_NUMBER}))?(?:[\s-]*(?:[^\W\d]++[\s.]*){{1,3}}|\s*[%★⭐*.])?"
)
_MONTH = "(?:jan|feb|mar|mär|apr|avr|abr|may|mai|jun|jul|aug|sep|oct|okt)"
_DAY_OF_MONTH = re.compile(rf"\d\d?[-. ]+{_MONTH}|{_MONTH}[-. ]+\d\d?")
_COUNTING = (
    "one two three four five six seven eight nine ten",
    "einem zwei drei vier fünf",
    "une deux trois quatre cinq",
    "una dos tres cuatro cinco",
    "uma duas três quatro cinco",
    "una due tre quattro cinque",
    "één twee drie vier vijf",
    "одна две три четыре пяти",
)
_NUMBER_WORDS = {word: n for row in _COUNTING for n, word in enumerate(row.split(), 1)}
_SAYS_STARS = re.compile(
    r"star|stern|sterren|étoile|estrel|stell|stjärn|gwiazd|yıldız|звезд|星|별|★|⭐|bubble|"
    r"rated|rating|\(\d+\)|^\d+(?:\.\d)?$|^\d+ ?[-–=:] ?\D"
)
_SCALES = (4, 5, 6, 7, 10, 20, 100)


class Rating(NamedTuple):
    value: float
    scale: float | None = None


def parse_rating(text: str) -> Rating | None:
    """Reads 4, 4,5, 4/5, "4.0 out of 5 stars" and ★★★★☆: what could be no column's name."""
    if len(text) > _LONGEST:
        return None
    text = _folded(text)
    if text and not text.strip("★⭐☆* "):
        return Rating(float(sum(map(text.count, "★⭐*"))))
    match = _RATING.fullmatch(text)
    if match is None or _DAY_OF_MONTH.fullmatch(text):
        return None
    value, scale = (float(part.replace(",", ".")) if part else None for part in match.groups())
    scale = scale or (100 if text.endswith("%") else None)
    return None if value is None or (scale and value > scale) else Rating(value, scale)


def read_rating(text: str) -> Rating | None:
    """A cell of a column of ratings, which may also be a sentence in any language."""
    return None if len(text) > _LONGEST else _read(text)


@lru_cache(maxsize=4096)
def _read(text: str) -> Rating | None:
    digits = re.sub(r"\w+", lambda word: str(_NUMBER_WORDS.get(word[0], word[0])), _folded(text))
    digits = re.sub(r"(?<=\d)(?: and a half| ?1⁄2)", ".5", digits)
    if plain := parse_rating(digits):
        return plain
    if _DAY_OF_MONTH.fullmatch(digits):
        return None
    numbers = sorted(float(n.replace(",", ".")) for n in re.findall(r"\d+(?:[.,]\d+)?", digits))
    if len(numbers) == 2 and numbers[1] in _SCALES and any(map(str.isalpha, digits)):
        return Rating(*numbers)  # Japanese, Korean and Turkish name the scale first
    return Rating(numbers[0]) if len(numbers) == 1 and _SAYS_STARS.search(digits) else None


def rating_from_date(text: str) -> Rating | None:
    """Spreadsheets turn 4/5 into 5 April or 4 May. Either way the larger number is the scale."""
    found = parse_date(f"{text} 2000" if _DAY_OF_MONTH.fullmatch(text.lower()) else text, "dmy")
    if found is None or text.isdigit():
        return None
    value, scale = sorted((found.day.day, found.day.month))
    return Rating(float(value), scale) if scale in (5, 10) else None


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("−", "-").replace("\ufe0f", "")
