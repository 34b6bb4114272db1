"""The text that a model reads of a review, and its clauses, cut in the review's own language."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from core.reviews._data.arrays import Integers
from core.reviews._data.corpus import Keyphrase, Review
from core.text.languages import LANGUAGES, connectives_of
from core.text.masking import masked

Span = tuple[int, int]
Spans = Integers  # (spans, 2), in order

_FEWEST_WORDS = 3  # on each side of a comma or an "and", so that "clean and quiet rooms" is whole
# English needs one more, unless a verb shows a whole clause: "food was great, service was slow".
_COPULAS = [re.compile(rf"{verb} (?<= {verb} )") for verb in ("is", "are", "was", "were")]
_RUN_ON_WORDS, _FEWEST_IN_A_RUN_ON = 20, 7
_LONGEST = 300  # characters
_CHARACTERS_A_BATCH = 400_000
_LEAST_FOR_A_REVIEW = 200  # characters, so that blank reviews do not pile up
_BETWEEN_PHRASES = "; "

# Each pattern opens with a fixed character. All of them are then found several times as fast
# as one pattern of alternatives is.
_STATEMENT_ENDS = [
    re.compile(rf"{mark}[ \t.!?]*")  # never past a line, which may end a review
    for mark in (
        *map(re.escape, "!?;。！？；•…，"),
        r"\.(?!\d)(?<!\bMr\.)(?<!\bMrs\.)(?<!\bDr\.)(?<!\bSt\.)"
        r"(?!(?<=\b[ei]\.)[ge]\.)(?<!\be\.g\.)(?<!\bi\.e\.)",
        "、(?<=[がどしてで]、)",
        "–(?<= –) ",
        "—(?<= —) ",
        "-(?<= -) ?-+ ",
    )
] + [re.compile(r"\n\s*")]
_LONGEST_SENTENCE = 400  # characters. A longer one is a review without full stops.
_PIECE = re.compile(rf"\S.{{0,{_LONGEST}}}(?!\S)|\S{{1,{_LONGEST}}}")
_LETTER = re.compile(r"[^\W\d_]")
_LOOSE_APOSTROPHE = re.compile(r" ' (?=(?:t|s|m|d|ve|ll|re)\b)")  # as tokenized exports have it


def text_of(review: Review) -> str:
    """All that a model reads and a report quotes, with addresses and phone numbers masked.

    It has the offsets of the review's `full_text`, unless the review has `listed_clauses`.
    """
    if listed := listed_clauses(review):
        return _BETWEEN_PHRASES.join(masked(phrase.text) for phrase in listed)
    return masked(review.full_text)


def listed_clauses(review: Review) -> tuple[Keyphrase, ...]:
    """What stands for the text of a review that has lists and no body: its title and phrases."""
    if not review.keyphrases or review.text.strip():
        return ()
    return (Keyphrase(review.title), *review.keyphrases) if review.title else review.keyphrases


def in_batches(reviews: Iterable[Review]) -> Iterator[list[Review]]:
    """Each batch is small enough to read at once."""
    batch: list[Review] = []
    size = 0
    for review in reviews:
        batch.append(review)
        length = len(review.text) or len(text_of(review))
        size += max(length, _LEAST_FOR_A_REVIEW)
        if size >= _CHARACTERS_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Clauses(NamedTuple):
    """Some reviews' clauses, laid end to end."""

    sizes: Integers  # how many each review has
    spans: Spans  # into `text_of` the review
    texts: list[str]  # their `wordings`
    sentences: Spans  # the one that each is part of


class Cutter:
    """It works on the reviews' texts joined, since a search of each costs more than its result."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        spaced = connectives_of(code for code in languages if LANGUAGES[code].spaced)
        unspaced = connectives_of(code for code in languages if not LANGUAGES[code].spaced)
        self._contrasts = [
            *(re.compile(rf"{word}(?<= {word})\b") for word in _alternatives(spaced.contrasting)),
            *map(re.compile, _alternatives(unspaced.contrasting)),
        ]
        links = ["-", "&", *_alternatives(spaced.joining)]
        self._is_english = languages == ("en",)
        self._pauses = [re.compile(", +"), re.compile(": +")]
        self._links = [re.compile(rf"{word}(?<= {word}) +") for word in links]
        self._subordinator = re.compile(rf" (?=(?:{spaced.subordinating or '(?!)'}) )")

    def cut(self, reviews: Sequence[Review]) -> Clauses:
        bodies = ["" if listed_clauses(review) else text_of(review) for review in reviews]
        text = "\n".join(bodies)
        firsts = np.cumsum([0, *(len(body) + 1 for body in bodies)])
        characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        stops = _found(_STATEMENT_ENDS, text)
        spans = _trimmed(text, characters, self._stretches(text, characters, stops))
        texts = [text[start:end] for start, end in zip(*spans.T.tolist(), strict=True)]
        owners = np.searchsorted(firsts, spans[:, 0], side="right") - 1
        spans = np.c_[spans, _sentences(spans, characters, stops)] - firsts[owners, None]
        if listed := [row for row, review in enumerate(reviews) if listed_clauses(review)]:
            places = [_listed_spans(reviews[row]) for row in listed]
            owners = np.r_[owners, np.repeat(listed, list(map(len, places)))]
            for row, own in zip(listed, places, strict=True):
                whole = text_of(reviews[row])
                texts += [whole[start:end] for start, end in own]
            order = np.argsort(owners, kind="stable")
            spans = np.r_[spans, np.tile(_as_array(chain.from_iterable(places)), 2)][order]
            texts = [texts[clause] for clause in order.tolist()]
        sizes = np.bincount(owners, minlength=len(reviews))
        return Clauses(sizes, spans[:, :2], wordings(texts), spans[:, 2:])

    def texts_by_review(self, reviews: Iterable[Review]) -> Iterator[list[str]]:
        for clauses in map(self.cut, in_batches(reviews)):
            texts = iter(clauses.texts)
            yield from (list(islice(texts, size)) for size in clauses.sizes.tolist())

    def _stretches(self, text: str, characters: Integers, stops: Spans) -> Spans:
        lowered = text.replace("İ", "I").lower()  # the one letter that would become two
        spaces = np.flatnonzero(characters == ord(" "))
        contrasts = _found(self._contrasts, lowered)[:, [0, 0]]
        ends = _merged(stops, contrasts)
        ends[:, 0] -= np.isin(ends[:, 0] - 1, spaces, kind="table")  # it would count as a word
        statements = np.r_[0, ends.ravel(), len(text)].reshape(-1, 2)
        links = _found(self._links, lowered)
        links[:, 0] -= 1  # the space before
        pauses = _merged(_found(self._pauses, text), links)
        verbs = _found(_COPULAS if self._is_english else (), lowered)[:, 0]
        counted = np.sort(np.r_[spaces, verbs], kind="stable")
        parts = _divided(statements, pauses, counted, _FEWEST_WORDS + self._is_english)
        run_ons = parts[np.diff(np.searchsorted(spaces, parts))[:, 0] >= _RUN_ON_WORDS].tolist()
        cuts = (cut for part in run_ons for cut in self._subordinator.finditer(lowered, *part))
        return _divided(parts, _as_array(map(re.Match.span, cuts)), spaces, _FEWEST_IN_A_RUN_ON)


@cache
def cutter(languages: tuple[str, ...]) -> Cutter:
    return Cutter(languages)


def wordings(clauses: Iterable[str]) -> list[str]:
    """The clauses as the model reads them."""
    return [_LOOSE_APOSTROPHE.sub("'", each) if " ' " in each else each for each in clauses]


def _listed_spans(review: Review) -> list[Span]:
    spans, start = [], 0
    for phrase in listed_clauses(review):
        spans.append((start, start + len(phrase.text)))
        start += len(phrase.text) + len(_BETWEEN_PHRASES)
    return spans


def _sentences(clauses: Spans, characters: Integers, stops: Spans) -> Spans:
    """From the first clause after a full stop, to the last before the next and its closing mark."""
    if not len(clauses):
        return clauses
    closing = np.array(list(map(ord, ".!?。！？")))
    ends = stops[np.isin(characters[stops[:, 0]], [*closing, *map(ord, "\n•")]), 0]
    numbers = np.searchsorted(np.sort(ends), clauses[:, 0])
    first, last = np.searchsorted(numbers, numbers), np.searchsorted(numbers, numbers, "right") - 1
    spans = np.column_stack([clauses[first, 0], clauses[last, 1]])
    spans[:, 1] += np.isin(np.append(characters, 0)[spans[:, 1]], closing)
    return np.where(np.diff(spans) <= _LONGEST_SENTENCE, spans, clauses)


def _alternatives(words: str) -> list[str]:
    return list(filter(None, words.split("|")))


def _as_array(spans: Iterable[Span]) -> Spans:
    return np.fromiter(chain.from_iterable(spans), np.intp).reshape(-1, 2)


def _found(patterns: Iterable[re.Pattern[str]], text: str) -> Spans:
    """Pattern by pattern, and so not in order."""
    matches = chain.from_iterable(pattern.finditer(text) for pattern in patterns)
    return _as_array(map(re.Match.span, matches))


def _merged(*groups: Spans) -> Spans:
    """Spans that overlap or touch become one."""
    spans = np.sort(np.concatenate(groups), axis=0)
    is_gap = spans[1:, 0] > spans[:-1, 1]
    starts = np.r_[spans[:1, 0], spans[1:, 0][is_gap]]
    return np.column_stack([starts, np.r_[spans[:-1, 1][is_gap], spans[-1:, 1]]])


def _divided(spans: Spans, cuts: Spans, spaces: Integers, fewest: int) -> Spans:
    """Divided, from the left, at each cut that leaves the `fewest` words on both sides."""
    around = spans[np.searchsorted(spans[:, 0], cuts[:, 0], side="right") - 1]
    first, last = np.searchsorted(spaces, around).T
    before, after = np.searchsorted(spaces, cuts).T
    fitting = np.flatnonzero(np.minimum(before - first, last - after) + 1 >= fewest)
    taken, latest = [], 0
    for cut, opens, closes in np.c_[fitting, before[fitting], after[fitting]].tolist():
        if opens - latest + 1 >= fewest:
            taken.append(cut)
            latest = closes
    return np.sort(np.r_[spans, cuts[taken]], axis=None).reshape(-1, 2)


def _trimmed(text: str, characters: Integers, stretches: Spans) -> Spans:
    """Those that have a letter, without spaces and commas at their ends, and none too long."""
    stretches = stretches[stretches[:, 0] < stretches[:, 1]]
    (starts, ends), letters = stretches.T, characters.view("<U1")
    # Nearly all are so already, which spares them the search.
    is_trim = np.strings.isalpha(letters[starts]) & np.strings.isalnum(letters[ends - 1])
    is_trim &= ends - starts <= _LONGEST
    pieces = (
        (piece.start(), piece.start() + len(clause))
        for stretch in stretches[~is_trim].tolist()
        for piece in _PIECE.finditer(text, *stretch)
        if _LETTER.search(clause := piece[0].rstrip(", \t\r"))
    )
    return np.sort(np.r_[stretches[is_trim], _as_array(pieces)], axis=0)
