"""Russian: a noun with its adjectives and genitives, put into the nominative."""

from collections.abc import Sequence
from functools import cache, lru_cache
from types import MappingProxyType
from typing import Any

from core.toc._methods.default.text.grammar import Span
from core.toc._methods.default.text.languages.base import Grammar, Tokens

_CLASSES = {"NOUN": "N", "ADJF": "J", "VERB": "V", "INFN": "V", "PREP": "I"}
_EMPTY = frozenset(
    "вещь время данный другой качество момент образ помощь пример раз раздел различный ряд "  # noqa: SIM905
    "следующий случай часть".split()
)


class Russian(Grammar):
    conjunction = "и"
    noun_phrase = r"J{0,2}NP?|P"
    longer_phrases = MappingProxyType({"@@": "of", "@@@": "of", "@C@": "and"})
    closed_classes = MappingProxyType({"C": "и"})

    def stem(self, word: str) -> str:
        return str(_readings(word)[0].normal_form)

    def classes(self, tokens: Tokens) -> str:
        return "".join(map(cache(self._word_class), tokens))

    def ends_whole(self, classes: str, end: int) -> bool:
        return classes[end] not in "JN"

    def as_title(self, tokens: Tokens, classes: str, span: Span) -> Sequence[str]:
        words, group, is_head = list[str](), list[str](), True
        for place in range(span.start, span.end):
            word, letter = tokens[place].lower(), classes[place]
            if letter == "J":
                group.append(word)
            elif letter == "N":
                is_genitive = place > len(group) and classes[place - len(group) - 1] == "N"
                made = _nominative(group, word, is_genitive) if is_head else _genitive(group, word)
                if not made:
                    return []
                if tokens[place].istitle() and classes[place - 1] != ".":
                    made[-1] = made[-1].title()
                words, group, is_head = words + made, [], False
            elif letter == "P" and span.kind == "of" and is_head:
                return []
            else:
                words, is_head = [*words, word], letter == "C"
        return words

    def _word_class(self, token: str) -> str:
        if letter := self.closed_class(token):
            return letter
        if token.isascii() or token.isupper():
            return "P"
        reading = _readings(token.lower())[0]
        if "Apro" in reading.tag or reading.normal_form in _EMPTY:
            return "X"
        return _CLASSES.get(str(reading.tag.POS), "X")


def _agreeing(adjectives: Sequence[str], noun: str) -> list[list[Any]]:
    """The readings of the words, likeliest first, in which they agree."""
    found = []
    for head in (each for each in _readings(noun) if each.tag.POS == "NOUN"):
        wanted = {"ADJF", head.tag.case, head.tag.number} - {None}
        if head.tag.number == "sing" and head.tag.gender:
            wanted.add(head.tag.gender)
        own = [next((r for r in _readings(word) if wanted in r.tag), None) for word in adjectives]
        if all(own):
            found.append([*own, head])
    return found


def _nominative(adjectives: Sequence[str], noun: str, after_a_noun: bool) -> list[str]:
    readings = _agreeing(adjectives, noun)
    if after_a_noun:
        readings.sort(key=lambda words: words[-1].tag.case != "gent")
    forms = [word.inflect({"nomn"}) for word in readings[0]] if readings else [None]
    return [form.word for form in forms] if all(forms) else []  # type: ignore[union-attr]


def _genitive(adjectives: Sequence[str], noun: str) -> list[str]:
    is_genitive = any(words[-1].tag.case == "gent" for words in _agreeing(adjectives, noun)[:2])
    return [*adjectives, noun] if is_genitive else []


@lru_cache(maxsize=2**16)
def _readings(word: str) -> list[Any]:
    return list(_analyzer().parse(word))


@cache
def _analyzer() -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer()
