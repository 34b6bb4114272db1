"""Keyphrases for reviews whose authors listed none, mined from their text (thesis, 2.1.1).

In English, the opinions that patterns find in each review are pruned by what the whole corpus says.
Other text gets its recurring terms.
"""

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from core._errors import InputError, Remedy
from core._progress import Progress, silent
from core.reviews._data.corpus import Corpus, Keyphrase, Polarity
from core.reviews._methods.thesis.opinion_patterns import (
    Opinion,
    as_words,
    find_nouns,
    find_opinions,
)
from core.text.english import FILLERS
from core.text.languages import ENGLISH, Language, language_of
from core.text.masking import masked
from core.text.tokens import words

_REVIEWS_FOR_EACH_REQUIRED_MENTION = 2000
_FEWEST_REVIEWS_TO_PRUNE = 30
_LONGEST_THING = 3  # words
_FEWEST_VOTES = 4
_SURE = 3  # standard errors

_Term = tuple[str, ...]

_PAUSE = re.compile(r"[.,;:!?()\[\]\"«»“”\n…，。、；：！？]|\s[-–—]\s")
_UNSPACED = re.compile(r"(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])")
_ELISION = re.compile(r"\b(?:[cdjlmnst]|qu|dell|all|nell|un)['’](?=\w\w)", re.IGNORECASE)
_LONGEST_TERM = 3  # words, or characters where there are no spaces
_MOST_FOR_A_REVIEW = 8
_COMMONEST = 0.5  # of the reviews: a term in more of them tells none apart
_POLARITIES: dict[int, Polarity] = {1: "+", -1: "-", 0: None}

_FEWEST_WITH_LISTS = 0.05  # of the reviews
_FEWEST_WITH_OPINIONS = 0.2
_SAMPLED = 2000  # reviews, to learn which words are nouns here
_TASK = "Mining opinion phrases"


def _keyphrases(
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


def _standard_scores(ratings: Sequence[float | None]) -> list[float | None]:
    """How far each rating is from the mean, in standard deviations."""
    known = [rating for rating in ratings if rating is not None]
    spread = statistics.pstdev(known) if known else 0
    if not spread:
        return [None] * len(ratings)
    mean = statistics.fmean(known)
    return [None if rating is None else (rating - mean) / spread for rating in ratings]


def _significant_sign(scores: Sequence[float]) -> int:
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
    return next((part for part in _sub_phrases(thing) if mentions[part] >= fewest), None)


def _sub_phrases(thing: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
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
    both = zip(_standard_scores(ratings), _standard_scores(tones), strict=True)
    votes = defaultdict(list)
    for found, (by_rating, by_tone) in zip(worded, both, strict=True):
        if (score := by_tone if by_rating is None else by_rating) is not None:
            for text in {text for text, sign in found if not sign}:
                votes[text].append(score)
    return {text: _significant_sign(scores) for text, scores in votes.items()}


def _recurring_terms(
    texts: Sequence[str], ratings: Sequence[float | None], language: Language
) -> list[tuple[Keyphrase, ...]]:
    """A term is a pro or a con only where the ratings of its reviews are surely high or low."""
    skipped = FILLERS if language == ENGLISH else language.stop_words
    found = [dict.fromkeys(_terms(text, skipped)) for text in texts]
    counts = Counter(term for terms in found for term in terms)
    fewest, most = max(2, len(texts) // 400), max(3, _COMMONEST * len(texts))
    votes = defaultdict(list)
    for terms, score in zip(found, _standard_scores(ratings), strict=True):
        for term in terms if score is not None else ():
            if counts[term] >= fewest:
                votes[term].append(score or 0.0)
    signs = {term: _significant_sign(scores) for term, scores in votes.items()}

    def chosen(terms: Sequence[_Term]) -> Iterator[Keyphrase]:
        recurring = [term for term in terms if fewest <= counts[term] <= most]
        covered: set[str] = set()
        for term in sorted(recurring, key=lambda term: -counts[term] * len(term) ** 3):
            if covered.isdisjoint(term):
                covered.update(term)
                text = _UNSPACED.sub("", " ".join(term))
                yield Keyphrase(text, _POLARITIES[signs.get(term, 0)])

    return [tuple(chosen(list(terms)))[:_MOST_FOR_A_REVIEW] for terms in found]


def _terms(text: str, skipped: frozenset[str]) -> Iterator[_Term]:
    """Runs of words that neither start nor end with a function word."""
    for stretch in map(words, _PAUSE.split(_ELISION.sub("", text))):
        usable = [word not in skipped and not word.isdigit() for word in stretch]
        for start in range(len(stretch)):
            for end in range(start + 1, min(start + _LONGEST_TERM, len(stretch)) + 1):
                if usable[start] and usable[end - 1] and (end - start > 1 or stretch[start][1:]):
                    yield tuple(stretch[start:end])


def with_phrases(corpus: Corpus, *, progress: Progress = silent) -> Corpus:
    """The corpus itself, or with mined phrases if hardly any of its reviews list their own."""
    listing = sum(bool(review.keyphrases) for review in corpus)
    if listing and listing >= _FEWEST_WITH_LISTS * len(corpus):
        return corpus
    return mine_phrases(corpus, progress=progress)


def mine_phrases(corpus: Corpus, *, progress: Progress = silent) -> Corpus:
    """The same reviews, with mined phrases in those that list none, and a warning that says so."""
    texts, ratings = [masked(r.full_text) for r in corpus], [r.rating for r in corpus]
    language = language_of(texts)
    found = _opinions(texts, ratings, progress) if language == ENGLISH else []
    how = "opinion phrases were mined from their text"
    if sum(map(bool, found)) <= _FEWEST_WITH_OPINIONS * len(corpus):
        recurring = _recurring_terms(texts, ratings, language)
        if sum(map(bool, recurring)) > sum(map(bool, found)):
            found, how = recurring, _how_terms_were_mined(language, recurring)
    if not any(found) and not any(review.keyphrases for review in corpus):
        raise InputError(
            f"{corpus.name} lists no pros, cons or keyphrases, and its text has no opinions or "
            "recurring terms to mine. Add more reviews, or name the column of phrases "
            f"{Remedy('columns', key='pros')}."
        )
    reviews = tuple(
        review if review.keyphrases else replace(review, keyphrases=phrases)
        for review, phrases in zip(corpus, found or [()] * len(corpus), strict=True)
    )
    unlisted = sum(not review.keyphrases for review in corpus)
    warning = f"{unlisted:,} of the {len(corpus):,} reviews list no pros or cons, so {how}."
    return replace(corpus, reviews=reviews, mined=True, warnings=(*corpus.warnings, warning))


def _opinions(
    texts: Sequence[str], ratings: Sequence[float | None], progress: Progress
) -> list[tuple[Keyphrase, ...]]:
    progress(_TASK, 0, len(texts))
    nouns = find_nouns(map(as_words, texts[:: 1 + len(texts) // _SAMPLED]))
    found = []
    for done, text in enumerate(texts, 1):
        found.append(find_opinions(as_words(text), nouns))
        if done % 200 == 0:
            progress(_TASK, done, len(texts))
    progress(_TASK, len(texts), len(texts))
    return _keyphrases(found, ratings)


def _how_terms_were_mined(language: Language, found: Sequence[Sequence[Keyphrase]]) -> str:
    cause = (
        "The text holds few opinions that Gistbench can read"
        if language == ENGLISH
        else f"The text seems to be {language.name}, and opinions are read only in English"
    )
    rated = any(phrase.polarity for phrases in found for phrase in phrases)
    effect = "only the ratings tell pros from cons" if rated else "no term is a pro or a con"
    return f"recurring terms were mined from their text. {cause}, so {effect}"
