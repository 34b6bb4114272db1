"""Cutting a review into clauses, in its own language."""

import re
from collections.abc import Iterator
from functools import cache

from core.reviews._data.clauses import review_spans
from core.reviews._data.corpus import Review
from core.text.lang import LANGUAGES
from core.text.lang.connectives import connectives_of

Span = tuple[int, int]

_FEWEST_WORDS = 3  # on each side of a comma or an "and", so that "clean and quiet rooms" is whole
_RUN_ON_WORDS, _FEWEST_IN_A_RUN_ON = 20, 7
_LONGEST = 300  # characters
_STATEMENT_END = (
    r"(?:[!?;\n。！？；•…，]|\.(?!\d)(?<!\bMr\.)(?<!\bMrs\.)(?<!\bDr\.)(?<!\bSt\.)"
    r"|(?<=[がどしてで])、| (?:[–—]|- ?-+) )[\s.!?]*"
)
_NEVER = "(?!)"
_PIECE = re.compile(rf"\S.{{0,{_LONGEST}}}(?!\S)|\S{{1,{_LONGEST}}}")
_LETTER = re.compile(r"[^\W\d_]")
_LOOSE_APOSTROPHE = re.compile(r" ' (?=(?:t|s|m|d|ve|ll|re)\b)")  # as tokenized exports have it


class Cutter:
    def __init__(self, languages: tuple[str, ...]) -> None:
        contrasting, joining, subordinating, *_ = (w or _NEVER for w in connectives_of(languages))
        before_contrast = rf" (?=(?i:{contrasting})\b)"
        if not all(LANGUAGES[code].spaced for code in languages):
            unspaced = connectives_of(c for c in languages if not LANGUAGES[c].spaced).contrasting
            before_contrast += rf"|(?={unspaced or _NEVER})"
        self._end = re.compile(rf"{_STATEMENT_END}|{before_contrast}")
        self._pause = re.compile(rf"(?:[,:]| -) +(?:(?i:{joining}) +)?| (?i:&|{joining}) +")
        self._subordinator = re.compile(rf" (?=(?i:{subordinating}) )")

    def spans(self, review: Review) -> list[Span]:
        """Into `text_of` the review."""
        text = review.text
        if not text.strip():
            return review_spans(review)
        spans: list[Span] = []
        start = 0
        for ending in self._end.finditer(text):
            self._add_statement(text, start, ending.start(), spans)
            start = ending.end()
        self._add_statement(text, start, len(text), spans)
        return spans

    def _add_statement(self, text: str, start: int, end: int, spans: list[Span]) -> None:
        if text.count(" ", start, end) < 2 * _FEWEST_WORDS - 1:
            _add_clause(text, start, end, spans)
            return
        for part in _parts(text, start, end, self._pause, _FEWEST_WORDS):
            if text.count(" ", *part) < _RUN_ON_WORDS:
                _add_clause(text, *part, spans)
            else:
                for piece in _parts(text, *part, self._subordinator, _FEWEST_IN_A_RUN_ON):
                    _add_clause(text, *piece, spans)


@cache
def cutter(languages: tuple[str, ...]) -> Cutter:
    return Cutter(languages)


def wording(clause: str) -> str:
    """The clause as the model reads it."""
    return _LOOSE_APOSTROPHE.sub("'", clause) if " ' " in clause else clause


def _parts(text: str, start: int, end: int, cut: re.Pattern[str], fewest: int) -> Iterator[Span]:
    for match in cut.finditer(text, start, end):
        opens, closes = match.span()
        after = text.count(" ", closes, min(end, closes + _LONGEST))
        if after + 1 >= fewest and text.count(" ", start, opens) + 1 >= fewest:
            yield start, opens
            start = closes
    yield start, end


def _add_clause(text: str, start: int, end: int, spans: list[Span]) -> None:
    if 0 < end - start <= _LONGEST and text[start].isalpha() and text[end - 1].isalnum():
        spans.append((start, end))  # as nearly all are, which spares them the search
        return
    for piece in _PIECE.finditer(text, start, end):
        if _LETTER.search(clause := piece[0].rstrip(", \t\r")):
            spans.append((piece.start(), piece.start() + len(clause)))
