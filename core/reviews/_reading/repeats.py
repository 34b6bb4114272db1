"""Reviews that come twice, and products that are spelled in two ways."""

import re
import unicodedata
from collections.abc import Iterable

from core.reviews._data.corpus import Review

_LONGEST_COINCIDENCE = 80  # characters that two authors may both write
_LONGEST_FULL_COINCIDENCE = 25  # the same, with the same rating on the same day
_MOST_REMEMBERED = 500_000  # so that a stream's memory is bounded


class Repeats:
    def __init__(self) -> None:
        self._seen: set[int] = set()

    def is_repeat(self, review: Review) -> bool:
        """Whether it came before. Many people write "Good app", so that needs the same id too."""
        said: tuple[object, ...] = (review.product, review.full_text)
        length = len(review.full_text) + sum(len(phrase.text) for phrase in review.keyphrases)
        if len(review.full_text) <= _LONGEST_COINCIDENCE:
            said += (review.keyphrases, review.rating, review.date)
        if len(review.full_text) <= _LONGEST_FULL_COINCIDENCE and length <= _LONGEST_COINCIDENCE:
            said += (review.id,)
        if (digest := hash(said)) in self._seen:
            return True
        if len(self._seen) < _MOST_REMEMBERED:
            self._seen.add(digest)
        return False


class Spellings:
    """The one spelling of each product: the first of `preferred`, or else the first met."""

    def __init__(self, preferred: Iterable[str]) -> None:
        self._usual_of_letters: dict[str, str] = {}
        self._usual_of_name: dict[str, str] = {}
        for name in preferred:
            self.usual(name)

    def usual(self, name: str) -> str:
        if usual := self._usual_of_name.get(name):
            return usual
        letters = _letters(name)
        if len(self._usual_of_name) < _MOST_REMEMBERED:
            self._usual_of_name[name] = self._usual_of_letters.setdefault(letters, name)
        return self._usual_of_letters.get(letters, name)


def _letters(name: str) -> str:
    spaced = re.sub(r"[\s_\-–®™]+", " ", name.rstrip("."))
    return re.sub(r"(?<!\d) | (?!\d)", "", unicodedata.normalize("NFKC", spaced).casefold())
