"""Writes the synthetic restaurant reviews and their truth: python -m sample_data.make_restaurants

Each restaurant leans one way or the other on six aspects. A review draws its properties from those
leanings, and says each in one of many ways. As real authors do, it lists only some of them, now
and then lists one that the text does not support, and wanders off the subject.

One trend is planted: complaints of the service become commoner in July 2024, in every restaurant.
A second file is the next month's export, in which a new subject appears.
"""

import datetime
import json
import random
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

FOLDER = Path(__file__).parent
REVIEWS = 480

_SEED = 2008
_LISTED = 0.72  # the chance that a property in the text reaches the pros or cons
_UNSUPPORTED = 0.08  # the chance that a review lists a property that its text leaves out
_FIRST_DAY = datetime.date(2023, 1, 1)
_DAYS, _DAYS_BEFORE_THE_TREND = 731, 547
# The chance that a review is from the last quarter of the days. Praise of the service stays level.
_LATE = {"service-": 0.52, "service+": 0.25}
_LATE_OTHERWISE = 0.12
_NEXT_MONTH, _NEXT_DAYS, _NEXT_REVIEWS = datetime.date(2025, 1, 1), 31, 90
_NEW_SUBJECT, _NEW_SHARE = "ordering-", 0.25

Item = TypeVar("Item")
Clustering = dict[tuple[str, str], str]


class _Writer:
    """Draws with `random()` alone, the one method that Python keeps stable between versions."""

    def __init__(self) -> None:
        self.draw = random.Random(_SEED).random
        self.wording = tomllib.loads((FOLDER / "restaurants-wording.toml").read_text("utf-8"))
        self.clustering: Clustering = {}

    def pick(self, items: Sequence[Item], skew: float = 1.0) -> Item:
        """A skew above 1 favours the first items."""
        return items[int(self.draw() ** skew * len(items))]

    def next_months(self, number: int) -> dict[str, Any]:
        review = self.review(number, [_NEW_SUBJECT] * (self.draw() < _NEW_SHARE))
        day = _NEXT_MONTH + datetime.timedelta(int(_NEXT_DAYS * self.draw()))
        return review | {"date": day.isoformat()}

    def review(self, number: int, also: Sequence[str] = ()) -> dict[str, Any]:
        name, restaurant = self.pick(list(self.wording["restaurants"].items()), skew=1.25)
        stated = self._properties(restaurant) or [self._property("food", restaurant)]
        stated += also
        listed = [planted for planted in stated if self.draw() < _LISTED]
        extra = self._property(self.pick(list(self.wording["mentioned"])), restaurant)
        if self.draw() < _UNSUPPORTED and all(extra[:-1] != other[:-1] for other in stated):
            listed.append(extra)
        balance = sum(1 if planted.endswith("+") else -1 for planted in stated) / len(stated)
        return {
            "id": f"synthetic-{number:03}",
            "product": name,
            "rating": max(1, min(5, round(3.1 + 1.7 * balance + 1.4 * (self.draw() - 0.5)))),
            "date": self._date(stated).isoformat(),
            "meal": self.pick(["dinner", "lunch", "brunch"], skew=1.6),
            "text": self._text(stated, restaurant["dishes"]),
            "pros": self._list(listed, "+"),
            "cons": self._list(listed, "-") or self.pick(["", "", "", "None", "none so far"]),
            "gold": sorted(stated),
        }

    def _date(self, stated: list[str]) -> datetime.date:
        late = next((_LATE[planted] for planted in stated if planted in _LATE), _LATE_OTHERWISE)
        draw, turn = self.draw(), _DAYS_BEFORE_THE_TREND
        if draw < 1 - late:
            return _FIRST_DAY + datetime.timedelta(int(turn * draw / (1 - late)))
        return _FIRST_DAY + datetime.timedelta(turn + int((_DAYS - turn) * (1 - (1 - draw) / late)))

    def _properties(self, restaurant: dict[str, Any]) -> list[str]:
        known_for = {planted[:-1] for planted in restaurant["known_for"]}
        return [
            self._property(aspect, restaurant)
            for aspect, chance in self.wording["mentioned"].items()
            if self.draw() < chance + 0.25 * (aspect in known_for)
        ]

    def _property(self, aspect: str, restaurant: dict[str, Any]) -> str:
        lean = (f"{aspect}+" in restaurant["known_for"]) - (f"{aspect}-" in restaurant["known_for"])
        return aspect + ("+" if self.draw() < 0.53 + 0.38 * lean else "-")

    def _text(self, stated: list[str], dishes: list[str]) -> str:
        sentences, previous = [self.pick(self.wording["openings"])], ""
        for planted in sorted(stated, key=lambda _: self.draw()):
            ways = self.wording["properties"][planted]["clauses"]
            first, *more = dict.fromkeys(self.pick(ways) for _ in range(self.pick([1, 2, 2, 3])))
            if previous and self.draw() < 0.3:
                sentences[-1] += f", {'and' if previous == planted[-1] else 'but'} {first}"
            else:
                sentences.append(first)
            sentences += more
            previous = planted[-1]
            if self.draw() < 0.3 and (aside := self.pick(self.wording["asides"])) not in sentences:
                sentences.append(aside)
                previous = ""
        filled = (sentence.format(dish=self.pick(dishes)) for sentence in sentences)
        return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in filled)

    def _list(self, listed: list[str], sign: str) -> str:
        phrases = []
        for planted in (planted for planted in listed if planted.endswith(sign)):
            phrase = self.pick(self.wording["properties"][planted]["phrases"], skew=2.0)
            if self.draw() < 0.12:
                phrase += f" {self.pick(self.wording['afterthoughts'])}"
            self.clustering[sign, phrase] = planted
            phrases.append(phrase)
        typed = self.pick([", ", ", ", "; "]).join(phrases)
        return typed.capitalize() if self.draw() < 0.4 else typed


def generate() -> dict[str, str]:
    """The text of each file, by its name."""
    writer = _Writer()
    reviews = [json.dumps(writer.review(number)) for number in range(1, REVIEWS + 1)]
    truth = sorted(writer.clustering.items(), key=lambda entry: (entry[1], entry[0]))
    rows = [f"{sign}\t{phrase}\t{planted}" for (sign, phrase), planted in truth]
    later = [json.dumps(writer.next_months(REVIEWS + 1 + n)) for n in range(_NEXT_REVIEWS)]
    return {
        "restaurants.jsonl": "\n".join([*reviews, ""]),
        "restaurants-next-month.jsonl": "\n".join([*later, ""]),
        "restaurants-clusters.tsv": "\n".join(["polarity\tphrase\tproperty", *rows, ""]),
    }


if __name__ == "__main__":
    for filename, text in generate().items():
        (FOLDER / filename).write_text(text, encoding="utf-8", newline="\n")
