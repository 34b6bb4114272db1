"""Phrases that say the same. "Great battery life" and "the battery life is good" have one form."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core._archive import saved
from core.reviews._data.arrays import Flags, Floats, Integers
from core.reviews._data.phrases import Phrases
from core.reviews._methods.pins import PinnedRows
from core.reviews._methods.word_topics.gists import gist
from core.reviews._methods.word_topics.vocabulary import term
from core.text.lang.en.lexicon import tone
from core.text.lang.en.opinion_words import BLAME, NEGATIONS, PRAISE
from core.text.tokens import words

_OPINIONATED_SHARE = 0.15


@saved("Forms")
@dataclass(frozen=True, eq=False)
class Forms:
    """Every field but `of_phrase` has an entry for each form."""

    of_phrase: Integers
    gists: Sequence[Sequence[str]]
    counts: Floats
    tones: Integers
    sides: Integers  # forms of different sides never share a cluster
    groups: Integers  # the pinned group, or NOWHERE
    placeable: Flags
    of_the_whole: Flags  # the form is one word said of the thing under review

    @cached_property
    def general(self) -> Flags:
        """The forms that judge the whole thing, such as "love it"."""
        return np.where(self.placeable, [not about for about in self.gists], False)

    @classmethod
    def of(cls, phrases: Phrases, pins: PinnedRows, subjects: Collection[str]) -> "Forms":
        gists = [gist(text, subjects) for text in phrases.texts]
        tones = _tones(phrases)
        says_something = [
            bool(about) or _is_general(words(text), leaning)
            for about, text, leaning in zip(gists, phrases.texts, tones, strict=True)
        ]
        placeable = (np.array(says_something) & ~pins.excluded) | (pins.groups >= 0)
        sides = 3 * phrases.signs + tones
        stems = (frozenset(map(term, about)) for about in gists)
        keys = zip(stems, sides.tolist(), pins.groups.tolist(), placeable.tolist(), strict=True)
        of_phrase = _number(keys)
        _, first = np.unique(of_phrase, return_index=True)
        return cls(
            of_phrase,
            [gists[row] for row in first],
            np.bincount(of_phrase, phrases.counts).astype(float),
            tones[first],
            sides[first],
            pins.groups[first],
            placeable[first],
            np.array(
                [len(gists[row]) <= 1 and _names(phrases.texts[row], subjects) for row in first]
            ),
        )


def _names(phrase: str, subjects: Collection[str]) -> bool:
    return any(word in subjects for word in words(phrase))


def _number(keys: Iterable[object]) -> Integers:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int32)


def _tones(phrases: Phrases) -> Integers:
    """Plain keyphrases can be opinions, and then "good food" must not join "bad food"."""
    tones = phrases.signs.copy()
    plain = np.flatnonzero(tones == 0)
    wordings = [words(phrases.texts[row]) for row in plain.tolist()]
    judges = [not (PRAISE.isdisjoint(text) and BLAME.isdisjoint(text)) for text in wordings]
    if len(plain) and np.average(judges, weights=phrases.counts[plain]) > _OPINIONATED_SHARE:
        tones[plain] = list(map(tone, wordings))
    return tones


def _is_general(wording: list[str], leaning: int) -> bool:
    """Whether a phrase with no gist judges the whole thing. "No problems", as a con, does not."""
    judgements = [word for word in wording if word in PRAISE or word in BLAME]
    if not judgements:
        return "everything" in wording and NEGATIONS.isdisjoint(wording)
    return tone(judgements + sorted(NEGATIONS.intersection(wording))) == leaning
