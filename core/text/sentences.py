"""Sentence boundaries, found without downloaded data."""

import re
from functools import cache
from typing import Any

# Up to a blank line, or to a Chinese or Japanese full stop, which Punkt does not know.
_PARAGRAPH = re.compile(r"\S(?:[^\n。！？]|\n(?![^\S\n]*\n))*[。！？」』”）]*")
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
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATIONS.split())
    return PunktSentenceTokenizer(parameters)
