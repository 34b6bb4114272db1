"""The baselines of 4.5: the noisy channel of `fg` and `hg`, and `keyword`.

In the noisy channel (Banko, Mittal and Witbrock, 2000), a title's score is the sum of
log P(word in the title | word in the section) and of the log probabilities of its word and tag
bigrams. Each is estimated apart, and no weight is learned.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.toc._document.analysis import Ids
from core.toc._methods.base import Book, Lengths
from core.toc._methods.thesis.text import WordText
from core.toc._methods.thesis.word_beam import CONTEXT_FEATURES, LOG_UNIT, Scores
from core.toc._search import Candidate, Numbers, Reason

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

    def scorer(self, text: WordText) -> Callable[[int], Scores]:
        words, unseen = text.words, self.selection[""]
        selection = np.array([self.selection.get(word, unseen) for word in words], dtype=float)
        weights = np.array([_FIXED.get(name, 0.0) for name in CONTEXT_FEATURES])

        def score(section: int) -> Scores:
            offered = text.segments[section].words
            return Scores(
                selection[offered], weights, partial(_explain_words, words, selection, offered)
            )

        return score


def train_generative(texts: Sequence[WordText], books: Sequence[Book]) -> Generative:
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


def _explain_words(words: list[str], selection: Numbers, offered: Ids, slots: Ids) -> list[Reason]:
    return [Reason(_feature(words[word]), 1, float(selection[word])) for word in offered[slots]]


# `keyword`: a section's noun phrase whose words have the highest TF*IDF


def keyword_candidates(text: WordText, lengths: Lengths, most: int) -> Iterator[list[Candidate]]:
    """Each section's whole noun phrases. Those of the wanted length, if any, come first."""
    sizes = text.nominal_runs
    phrases = text.noun_phrases[sizes - 1, np.arange(len(sizes))]
    continued = np.append((phrases[1:] >= 0) & (sizes[1:] > 1), False)[: len(sizes)]
    phrases = np.where(continued | text.is_stop_word[text.word_ids], -1, phrases)
    rarity = text.inverse_frequencies()
    for section, length in enumerate(lengths):
        span = text.span(section)
        words = text.word_ids[span]
        sums = np.append(0, np.cumsum(np.bincount(words)[words] * rarity[words]))
        ends = np.flatnonzero(phrases[span] >= 0)
        ends = ends[np.unique(phrases[span][ends], return_index=True)[1]]
        scores = (sums[ends + 1] - sums[ends + 1 - sizes[span][ends]]).round(6)
        ends += span.start
        best = np.lexsort((ends, -scores, sizes[ends] != length))[:most]
        yield [
            Candidate(
                text.spell(text.word_ids[end + 1 - sizes[end] : end + 1]),
                score,
                partial(_explain_keyword, score),
            )
            for end, score in zip(ends[best], scores[best].tolist(), strict=True)
        ]


def _explain_keyword(score: float) -> list[Reason]:
    return [Reason("TF*IDF", score, score)]
