"""Ratings as people, sites and spreadsheets write them."""

import re
import unicodedata
from collections import Counter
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
_LIKERT = re.compile(
    r"(?P<degree>(?:not(?: at all| very| so)?|very|extremely|strongly|completely|highly|totally|"
    r"somewhat|slightly|fairly|quite|mostly|moderately|rather) )?"
    r"(?:(?P<against>(?:dis|un)(?:satisfied|likely|happy|agree|pleased)|poor|bad|difficult)"
    r"|satisfied|likely|happy|agree|pleased|good|easy)"
)
_STRONG = ("very ", "extremely ", "strongly ", "completely ", "highly ", "totally ", "not at all ")
_MIDDLE = re.compile(r"neutral|neither \w+ n?or \w+|undecided|average|fair|ok|okay|passive")
_ENDS = dict.fromkeys(["terrible", "awful", "detractor"], -2) | dict.fromkeys(
    ["excellent", "outstanding", "promoter"], 2
)
_VERDICTS = dict.fromkeys(["true", "yes", "recommended", "thumbs up", "positive", "👍"], 1.0)
_VERDICTS |= dict.fromkeys(["false", "no", "not recommended", "thumbs down", "negative", "👎"], 0.0)


class Rating(NamedTuple):
    value: float
    scale: float | None = None


class Scale:
    """How one column rates, from a sample of its cells.

    `usual` is the scale that most of them name, and `top` the highest rating.
    """

    def __init__(self, cells: Counter[str]) -> None:
        read = [rating for cell in cells.elements() if (rating := read_rating(cell))]
        named = Counter(rating.scale for rating in read if rating.scale)
        self.usual = max(named, key=named.__getitem__, default=None)
        self._highest = max((rating.value for rating in read), default=0)
        self._is_verdict = (
            2 * sum(cells[c] for c in cells if _folded(c) in _VERDICTS) > cells.total()
        )
        values = [rating.value for rating in map(self.read, cells) if rating]
        self.top = self.usual or max(values, default=None)

    def read(self, text: str) -> Rating | None:
        """A verdict is 0 or 1. Words are 1 to 5, or label the steps of a column's longer scale."""
        if self._is_verdict and (verdict := _VERDICTS.get(_folded(text))) is not None:
            return Rating(verdict)
        if (rating := read_rating(text)) or (step := likert_step(text)) is None:
            return rating
        lowest, highest = (0, 10) if self._highest > 7 else (1, 7 if self._highest > 5 else 5)
        return Rating(lowest + (step + 2) / 4 * (highest - lowest))


def likert_step(text: str) -> int | None:
    """From -2 for "Very dissatisfied" to 2 for "Strongly agree"."""
    text = " ".join(re.findall(r"[^\W_]+", _folded(text[:_LONGEST])))
    if not (said := _LIKERT.fullmatch(text)):
        return 0 if _MIDDLE.fullmatch(text) else _ENDS.get(text)
    degree = said["degree"] or ""
    is_against = bool(said["against"]) != degree.startswith("not")
    return (2 if degree in _STRONG else 1) * (-1 if is_against else 1)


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
