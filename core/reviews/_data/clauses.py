"""Clauses: the stretches of a review that each pass about one judgement."""

import re
from collections.abc import Iterable, Iterator

from core.reviews._data.corpus import Keyphrase, Review
from core.text.masking import masked

_FEWEST_WORDS = 3  # on each side of a comma or an "and", so that "clean and quiet rooms" is whole
_LONGEST = 300  # characters
_CHARACTERS_A_BATCH = 400_000
_LEAST_FOR_A_REVIEW = 200  # characters, so that blank reviews do not pile up
_BETWEEN_PHRASES = "; "

_STATEMENT_END = re.compile(
    r"(?:[!?;\n。！？；•]|\.(?!\d)(?<!\bMr\.)(?<!\bMrs\.)(?<!\bDr\.)(?<!\bSt\.)|\s[-–—]+\s)[\s.!?]*"
    r"|,?\s(?=(?:[Bb]ut|[Hh]owever|[Aa]lthough|[Ww]hereas|[Ee]xcept|though|yet)\b)"
)
_PAUSE = re.compile(r"[,:]\s+(?:and\s+)?|\s(?:and|&|while|because)\s+|[，、]")
_PIECE = re.compile(rf"\S.{{0,{_LONGEST}}}(?!\S)|\S{{1,{_LONGEST}}}")
_LETTER = re.compile(r"[^\W_]")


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


def review_spans(review: Review) -> list[tuple[int, int]]:
    """The clauses of `text_of` the review."""
    if not (listed := listed_clauses(review)):
        return clause_spans(text_of(review))
    spans, start = [], 0
    for phrase in listed:
        spans.append((start, start + len(phrase.text)))
        start += len(phrase.text) + len(_BETWEEN_PHRASES)
    return spans


def clause_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each clause, without the punctuation and spaces around it."""
    spans: list[tuple[int, int]] = []
    start = 0
    for ending in _STATEMENT_END.finditer(text):
        _add_statement(text, start, ending.start(), spans)
        start = ending.end()
    _add_statement(text, start, len(text), spans)
    return spans


def _add_statement(text: str, start: int, end: int, spans: list[tuple[int, int]]) -> None:
    for pause in _PAUSE.finditer(text, start, end):
        opens, closes = pause.span()
        before = text.count(" ", start, opens) + 1
        after = text.count(" ", closes, min(end, closes + _LONGEST)) + 1
        if min(before, after) >= _FEWEST_WORDS:
            _add_clause(text, start, opens, spans)
            start = closes
    _add_clause(text, start, end, spans)


def _add_clause(text: str, start: int, end: int, spans: list[tuple[int, int]]) -> None:
    is_plain = 0 < end - start <= _LONGEST and text[start].isalnum() and text[end - 1].isalnum()
    if is_plain:  # as nearly all are, which spares them the search
        spans.append((start, end))
        return
    for piece in _PIECE.finditer(text, start, end):
        if _LETTER.search(clause := piece[0].rstrip()):
            spans.append((piece.start(), piece.start() + len(clause)))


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
