"""The local model of `fg` and `hg`: the noisy channel of Banko, Mittal and Witbrock (2000).

A title's score is the sum of log P(word in the title | word in the section) and of the log
probabilities of its word and tag bigrams. Each is estimated apart, and no weight is learned.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.toc._document.analysis import Ids
from core.toc._methods.thesis.growing import Scores
from core.toc._methods.thesis.text import Text
from core.toc._methods.thesis.word_beam import CONTEXT_FEATURES, LOG_UNIT, Numbers
from core.toc._search.scoring import Reason
from core.toc._training_task import Book

_PRIOR_SECTIONS = 5  # how many sections' worth of evidence the rate over all words counts for
_FEWEST_SECTIONS = 2  # a rarer word says little, and is not saved
_NEVER = -1000.0
_FIXED = {
    "word bigram score": 1 / LOG_UNIT,
    "tag bigram score": 1 / LOG_UNIT,
    "repeated words": _NEVER,
}


@dataclass(frozen=True)
class Generative:
    selection: Mapping[str, float]  # log probabilities; "" stands for any other word

    @property
    def weights(self) -> Mapping[str, float]:
        return {_feature(word): value for word, value in self.selection.items()}

    def scorer(self, text: Text) -> Callable[[int], Scores]:
        words, unseen = text.words, self.selection[""]
        selection = np.array([self.selection.get(word, unseen) for word in words], dtype=float)
        weights = np.array([_FIXED.get(name, 0.0) for name in CONTEXT_FEATURES])

        def score(section: int) -> Scores:
            offered = text.segments[section].words
            return Scores(selection[offered], weights, partial(_explain, words, selection, offered))

        return score


def train_generative(texts: Sequence[Text], books: Sequence[Book]) -> Generative:
    offered, taken = Counter[str](), Counter[str]()
    for text, book in zip(texts, books, strict=True):
        words = text.words
        for segment, title in zip(text.segments, book.titles, strict=True):
            if title:
                offered.update(words[word] for word in segment.words.tolist())
                shared = np.intersect1d(segment.words, text.encode(title))
                taken.update(words[word] for word in shared)
    rate = (taken.total() + 1) / (offered.total() + 2)
    # Sorted, because the order in which words first appear would spell out the opening passage.
    chances = {"": rate} | {
        word: (taken[word] + _PRIOR_SECTIONS * rate) / (count + _PRIOR_SECTIONS)
        for word, count in sorted(offered.items())
        if count >= _FEWEST_SECTIONS
    }
    return Generative({word: round(float(np.log(p)), 3) for word, p in chances.items()})


def _feature(word: str) -> str:
    return f"log chance that {f'“{word}”' if word else 'an unseen word'} reaches the title"


def _explain(words: list[str], selection: Numbers, offered: Ids, slots: Ids) -> list[Reason]:
    return [Reason(_feature(words[word]), 1, float(selection[word])) for word in offered[slots]]
