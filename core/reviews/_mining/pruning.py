"""From each review's opinions to its keyphrases, by what the whole corpus says."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from core.reviews._data.corpus import Keyphrase
from core.reviews._mining.opinions import Opinion

_REVIEWS_FOR_EACH_REQUIRED_MENTION = 2000
_FEWEST_REVIEWS_TO_PRUNE = 30
_LONGEST_THING = 3  # words
_FEWEST_VOTES = 4
_SURE = 3  # standard errors


def keyphrases(
    opinions: Sequence[Sequence[Opinion]], ratings: Sequence[float | None]
) -> list[tuple[Keyphrase, ...]]:
    """Things that few reviews judge are dropped: most are slips of the tagger."""
    fewest = 2 + len(opinions) // _REVIEWS_FOR_EACH_REQUIRED_MENTION
    if len(opinions) < _FEWEST_REVIEWS_TO_PRUNE:
        fewest = 1
    mentions = Counter(thing for found in opinions for thing in {o.thing for o in found})
    worded = [
        [
            (opinion.about(thing), opinion.sign)
            for opinion in found
            if (thing := _recurring_part(opinion.thing, mentions, fewest)) is not None
        ]
        for found in opinions
    ]
    learned = _learn_signs(worded, ratings)
    return [
        tuple(
            Keyphrase(text, "+" if settled > 0 else "-")
            for text, sign in dict(found).items()
            if (settled := sign or learned.get(text, 0))
        )
        for found in worded
    ]


def standard_scores(ratings: Sequence[float | None]) -> list[float | None]:
    """How far each rating is from the mean, in standard deviations."""
    known = [rating for rating in ratings if rating is not None]
    spread = statistics.pstdev(known) if known else 0
    if not spread:
        return [None] * len(ratings)
    mean = statistics.fmean(known)
    return [None if rating is None else (rating - mean) / spread for rating in ratings]


def leaning(scores: Sequence[float]) -> int:
    """1 or -1 where standard scores are surely above or below zero, and otherwise 0."""
    if len(scores) < _FEWEST_VOTES:
        return 0
    surprise = sum(scores) / math.sqrt(len(scores))
    return (surprise > _SURE) - (surprise < -_SURE)


def _recurring_part(
    thing: tuple[str, ...], mentions: Counter[tuple[str, ...]], fewest: int
) -> tuple[str, ...] | None:
    """The longest end of "nokia battery life" that recurs, or else its longest beginning."""
    if not thing:
        return thing
    return next((part for part in _parts(thing) if mentions[part] >= fewest), None)


def _parts(thing: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if "of" in thing:
        yield thing
        thing = thing[: thing.index("of")]
    for size in range(min(len(thing), _LONGEST_THING), 0, -1):
        yield thing[-size:]
        yield thing[:size]


def _learn_signs(
    worded: Sequence[Sequence[tuple[str, int]]], ratings: Sequence[float | None]
) -> dict[str, int]:
    """A phrase such as "cold food" is a con if the reviews that use it are the unhappy ones."""
    tones = [
        statistics.fmean(signs) if (signs := [sign for _, sign in found if sign]) else None
        for found in worded
    ]
    moods = zip(standard_scores(ratings), standard_scores(tones), strict=True)
    votes = defaultdict(list)
    for found, (by_rating, by_tone) in zip(worded, moods, strict=True):
        if (mood := by_tone if by_rating is None else by_rating) is not None:
            for text in {text for text, sign in found if not sign}:
                votes[text].append(mood)
    return {text: leaning(scores) for text, scores in votes.items()}
