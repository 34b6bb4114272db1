"""What a phrase is about, without the words that only judge."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from core.text.lang.en.opinion_words import VAGUE, aspect_words
from core.text.tokens import words

_SPECIFIC_ALONE = frozenset(["big", "time"])
_LONGEST_FORM = 12  # words
_REVIEWS_FOR_SUBJECTS = 3000
_SUBJECT_STRENGTH = 0.003
_INNER_AMPERSAND = re.compile(r"(?<=\b\w)&(?=\w\b)|(?<=\b\w\w)&(?=\w\b)")  # AT&T, B&B


def find_subjects(texts: Sequence[str]) -> list[str]:
    """The nouns for the thing under review: those that many reviews put after "this"."""
    texts = texts[:_REVIEWS_FOR_SUBJECTS]
    uses: Counter[str] = Counter()
    pointed_at: Counter[str] = Counter()
    for text in map(words, texts):
        uses.update(text)
        pointed_at.update(word for before, word in pairwise(text) if before == "this")
    strengths = {
        word: (pointed_at[word] / len(texts)) * (pointed_at[word] / uses[word])
        for word in aspect_words(sorted(pointed_at.keys() - VAGUE))
        if pointed_at[word] >= 3
    }
    strongest_first = sorted(strengths, key=strengths.__getitem__, reverse=True)
    return [word for word in strongest_first if strengths[word] >= _SUBJECT_STRENGTH]


def gist(phrase: str, subjects: Collection[str]) -> list[str]:
    """The words that say what a phrase is about. General praise or blame has none."""
    kept = [
        word
        for word in aspect_words(words(_INNER_AMPERSAND.sub("", phrase)))
        if not (word in subjects or word.isdigit() or (len(word) == 1 and word.isascii()))
    ]
    is_vague = VAGUE.issuperset(kept) and not (len(kept) == 1 and kept[0] in _SPECIFIC_ALONE)
    return [] if is_vague else kept[:_LONGEST_FORM]
