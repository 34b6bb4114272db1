"""What English words say of a thing before any review has been read: good, bad or neither."""

import threading
from collections.abc import Sequence
from functools import cache

from core.text.lang.en.opinion_words import BLAME, FILLERS, NEGATIONS, PRAISE
from core.text.lang.en.tagging import tag
from core.text.lang.en.word_classes import BAD, FAILING, GOOD
from core.text.nltk_parts import nltk_part

_PLAIN_JUDGEMENT = 0.8
_FAINTEST = 0.2
_loading = threading.Lock()


def lexicon() -> dict[str, float]:
    """Words that lean one way, from -1 to 1: TextBlob's list, corrected by our own."""
    with _loading:  # TextBlob fills its list on first use, and another thread would see half
        return _lexicon()


@cache
def _lexicon() -> dict[str, float]:
    sentiment = nltk_part("textblob.en").sentiment

    neutral = FILLERS | NEGATIONS
    leanings = {word: float(senses[None][0]) for word, senses in sentiment.items()}
    clear = {
        word: leaning
        for word, leaning in leanings.items()
        if abs(leaning) >= _FAINTEST and word.isalpha() and word not in neutral
    }
    praise = dict.fromkeys(sorted(PRAISE | GOOD), _PLAIN_JUDGEMENT)
    return clear | praise | dict.fromkeys(sorted(BLAME | BAD | FAILING), -_PLAIN_JUDGEMENT)


def is_noun(word: str) -> bool:
    return tag([word.lower()])[0].startswith("NN")


def tone(words: Sequence[str]) -> int:
    """1 if the words approve, -1 if they disapprove, and 0 if they do neither."""
    leanings = lexicon()
    total = sum(leanings.get(word, 0.0) for word in words)
    if NEGATIONS.isdisjoint(words):
        return (total > 0) - (total < 0)
    return 1 if total < 0 else -1
