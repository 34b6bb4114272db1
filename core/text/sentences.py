"""Sentence boundaries, found without downloaded data."""

import re
from functools import cache
from typing import Any

_STOPS = "。｡！？।؟۔።"  # of Chinese, Japanese, Hindi, Arabic, Urdu and Amharic
_HAN_OR_KANA = r"[\u3040-\u30ff\u3400-\u9fff]"
# Up to a blank line, or to an end of a sentence that Punkt does not know.
_PARAGRAPH = re.compile(
    rf"\S(?:[^\n!?{_STOPS}]+|\n(?![^\S\n]*\n)|(?<!{_HAN_OR_KANA})[!?]"
    rf"|[!?{_STOPS}]+[」』](?=[とっ]))*"  # a Japanese quotation, with the rest of its sentence
    rf"[!?{_STOPS}」』”）]*"
)
_ABBREVIATIONS = "al approx cf ch dr e.g eq fig i.e inc jr mr mrs ms mt p pp prof sec st u.k u.s vs"


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence. A blank line always ends one."""
    return [
        (paragraph.start() + start, paragraph.start() + end)
        for paragraph in _PARAGRAPH.finditer(text)
        for start, end in _splitter().span_tokenize(paragraph[0].rstrip())
    ]


@cache
def _splitter() -> Any:
    from nltk import punkt  # slow to import

    parameters = punkt.PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATIONS.split())
    return punkt.PunktSentenceTokenizer(parameters)
