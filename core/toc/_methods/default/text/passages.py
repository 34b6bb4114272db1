"""The few words of a section that a pretrained model has time to read."""

import re

import numpy as np

from core.text.lang.en.title_words import SOUND
from core.toc._methods.default.text.tokens import Text
from core.toc._network.model import Array

_NOISE = re.compile(rf"https?://\S+|\b(?:u+[mh]+|erm|you know,)(?!\w),?|{SOUND}", re.IGNORECASE)
_OPENING_TOKENS, _PASSAGE_TOKENS, _SHORTEST_PASSAGE = 52, 24, 8
_PASSAGE_WORDS = 22


def opening(text: Text, section: int, words: int) -> str:
    start = int(text.starts[section])
    return _quote(text, start, min(text.ends[section], start + 3 * _OPENING_TOKENS), words)


def key_passage(text: Text, section: int, stems: Array, weights: Array) -> str:
    """The passage after the opening whose `stems` weigh most, or "" in a short section."""
    first, end = int(text.starts[section]) + _OPENING_TOKENS, int(text.ends[section])
    last = end - _SHORTEST_PASSAGE
    if last <= first:
        return ""
    starts = text.sentence_starts[slice(*np.searchsorted(text.sentence_starts, [first, last]))]
    if len(starts) * 3 * _PASSAGE_TOKENS < end - first:  # speech with no punctuation
        starts = np.arange(first, last, _SHORTEST_PASSAGE)
    windows = text.stem_ids[np.minimum(starts[:, None] + np.arange(_PASSAGE_TOKENS), end - 1)]
    start = int(starts[((windows[:, :, None] == stems).any(axis=1) @ weights).argmax()])
    return _quote(text, start, min(end, start + 2 * _PASSAGE_TOKENS), _PASSAGE_WORDS)


def _quote(text: Text, start: int, end: int, words: int) -> str:
    return " ".join(_NOISE.sub("", text.quote(start, end)).split()[:words])
