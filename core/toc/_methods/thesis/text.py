"""A document as the thesis's methods see it, and the language models of 4.4."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import regex
from numpy.typing import NDArray

from core.text.english import STOP_WORDS
from core.toc._document.analysis import (
    TAG_IDS,
    TAGS,
    AnalysedDocument,
    Ids,
    normal_form,
    title_words_of,
)
from core.toc._search import Numbers

LONGEST_PHRASE = 4
BOUNDARY = 0  # the tag before and after a title


IS_NOUN = np.array([name.startswith("NN") for name in TAGS])
IS_NOMINAL = IS_NOUN | np.array([name.startswith("JJ") for name in TAGS])
UNKNOWN = 0  # the id of any title word that the document lacks

_NEEDLESS_SPACE = regex.compile(r"(?<=[\p{Han}\p{Hiragana}]) (?=[\p{Han}\p{Hiragana}])")
_texts: "WeakKeyDictionary[AnalysedDocument, WordText]" = WeakKeyDictionary()


# Witten-Bell trigrams of a document's words and of titles' tags


class NGrams(NamedTuple):
    """A trie of a text's n-grams. A word's id is its node, and a node's children are adjacent."""

    child_starts: Ids
    last_words: Ids
    counts: Ids
    log_probabilities: NDArray[np.float64]  # of the last word, given those before it
    log_backoffs: NDArray[np.float64]  # the mass that this history leaves to a shorter one


def count_ngrams(word_ids: Ids, follows: NDArray[np.bool_], words: int) -> tuple[NGrams, Ids]:
    """The trie, and for each length the node that ends at each token, or -1.

    `follows` is False where punctuation or a sentence's start parts a token from the one before.
    """
    ending = np.full((LONGEST_PHRASE, len(word_ids)), -1, dtype=np.int32)
    ending[0] = word_ids
    counts = np.bincount(word_ids, minlength=words)
    probabilities = (counts + 1) / (counts.sum() + words)
    parents, last_words = np.full(words, -1), np.arange(words)
    for order in range(1, LONGEST_PHRASE):
        tokens = np.flatnonzero(follows & (np.roll(ending[order - 1], 1) >= 0))
        keys = ending[order - 1, tokens - 1].astype(np.int64) * words + word_ids[tokens]
        distinct, first, inverse, seen = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        ending[order, tokens] = len(counts) + inverse
        histories = distinct // words
        kinds, total = np.bincount(histories)[histories], np.bincount(histories, seen)[histories]
        shorter = probabilities[ending[order - 1, tokens[first]]]
        probabilities = np.append(probabilities, (seen + kinds * shorter) / (total + kinds))
        parents, last_words = np.append(parents, histories), np.append(last_words, distinct % words)
        counts = np.append(counts, seen)
    kinds = np.bincount(parents[words:], minlength=len(counts))
    total = np.bincount(parents[words:], counts[words:], minlength=len(counts))
    trie = NGrams(
        child_starts=np.searchsorted(parents, np.arange(len(counts) + 1)).astype(np.int32),
        last_words=last_words.astype(np.int32),
        counts=counts.astype(np.int32),
        log_probabilities=np.log(probabilities),
        log_backoffs=np.log(np.maximum(kinds, 1) / np.maximum(total + kinds, 1)),
    )
    return trie, ending


class TagModel(NamedTuple):
    """The log probability of the last tag, given those before it."""

    bigrams: NDArray[np.float64]
    trigrams: NDArray[np.float64]


def count_tag_trigrams(titles: Iterable[Sequence[int]]) -> Ids:
    counts = np.zeros((len(TAGS),) * 3, dtype=np.int32)
    for tags in titles:
        padded = [BOUNDARY, BOUNDARY, *tags, BOUNDARY]
        np.add.at(counts, (padded[:-2], padded[1:-1], padded[2:]), 1)
    return counts


def tag_model(trigram_counts: Ids) -> TagModel:
    def interpolate(counts: Ids, shorter: NDArray[np.float64]) -> NDArray[np.float64]:
        kinds = np.maximum(np.count_nonzero(counts, axis=-1, keepdims=True), 1)
        return np.asarray((counts + kinds * shorter) / (counts.sum(-1, keepdims=True) + kinds))

    unigrams = interpolate(trigram_counts.sum(axis=(0, 1)), np.full(len(TAGS), 1 / len(TAGS)))
    bigrams = interpolate(trigram_counts.sum(axis=0), unigrams)
    return TagModel(np.log(bigrams), np.log(interpolate(trigram_counts, bigrams)))


class Segment(NamedTuple):
    """One section. A word's place in `words` is its slot."""

    words: Ids
    nodes: Ids  # its word pairs and noun phrases, as sorted nodes of the trie
    ratios: Numbers  # for a noun phrase, its count here over its count in the document


# The document: lower-case words, each with one tag and one spelling


def word_text_of(analysis: AnalysedDocument) -> "WordText":
    """Made once, as an evaluation trains and tests on one book many times."""
    if analysis not in _texts:
        _texts[analysis] = WordText(analysis)
    return _texts[analysis]


class WordText:
    def __init__(self, analysis: AnalysedDocument) -> None:
        self.sections = analysis.sections
        tokens, forms, tags = _whole_words(analysis)
        self.ids = {"": UNKNOWN}
        self.word_ids = np.array(
            [self.ids.setdefault(normal_form(form), len(self.ids)) for form in forms], np.int32
        )
        self.words = list(self.ids)
        self.sentences = np.searchsorted(analysis.sentence_starts, tokens, side="right")
        opens_sentence = np.diff(self.sentences, prepend=-1) > 0
        after_word = analysis.is_word[tokens - 1] & np.append(False, np.diff(tokens) <= 2)
        self.follows = after_word & ~opens_sentence

        # A capital at the start of a sentence says little about a word.
        votes = np.where(opens_sentence, 0.01, 1.0)
        self.tags = self._commonest(tags, votes, TAG_IDS["NN"]).astype(np.int32)
        spellings = {"": UNKNOWN}
        spelled = np.array([spellings.setdefault(form, len(spellings)) for form in forms], int)
        self._spellings = np.array(list(spellings), object)[self._commonest(spelled, votes, 0)]
        self.is_stop_word = np.array([word in STOP_WORDS for word in self.words])

        limits = [(part.start, part.own_end, part.end) for part in self.sections]
        self.starts, self.own_ends, self.ends = np.searchsorted(tokens, limits).T
        self.ngrams, self.ending = count_ngrams(self.word_ids, self.follows, len(self.words))

    def span(self, section: int) -> slice:
        return slice(self.starts[section], self.ends[section])

    def encode(self, title: str) -> Ids:
        ids = [self.ids.get(normal_form(word), UNKNOWN) for word in title_words_of(title)]
        return np.array(ids, dtype=np.int32)

    def spell(self, word_ids: NDArray[Any]) -> str:
        first, *rest = self._spellings[word_ids]
        spaced = " ".join([first[0].upper() + first[1:] if first.islower() else first, *rest])
        return str(_NEEDLESS_SPACE.sub("", spaced))

    @cached_property
    def nominal_runs(self) -> Ids:
        """How many adjectives and nouns in a row end at each token, up to `LONGEST_PHRASE`."""
        nominal = IS_NOMINAL[self.tags][self.word_ids]
        places = np.arange(len(nominal))
        barriers = np.where(nominal, np.where(self.follows, -1, places - 1), places)
        return np.minimum(places - np.maximum.accumulate(barriers), LONGEST_PHRASE).astype(np.int32)

    @cached_property
    def noun_phrases(self) -> Ids:
        """For each length, the node of the noun phrase that ends at each token, or -1."""
        fits = np.arange(LONGEST_PHRASE)[:, None] < self.nominal_runs
        return np.where(fits & IS_NOUN[self.tags][self.word_ids], self.ending, -1).astype(np.int32)

    @cached_property
    def segments(self) -> list[Segment]:
        return [self._segment(self.span(section)) for section in range(len(self.sections))]

    def inverse_frequencies(self) -> NDArray[np.float64]:
        """The IDF of every word, with each section's own text as one document."""
        size = len(self.words)
        owners = np.repeat(np.arange(len(self.sections)), self.own_ends - self.starts)
        pairs = np.unique(owners * size + self.word_ids)
        holders = np.bincount(pairs % size, minlength=size)
        return np.asarray(np.log((len(np.unique(owners)) + 1) / (holders + 0.5)))

    def _segment(self, span: slice) -> Segment:
        phrases, pairs = self.noun_phrases[:, span], self.ending[1, span]
        phrases, counts = np.unique(phrases[phrases >= 0], return_counts=True)
        nodes = np.union1d(phrases, pairs[pairs >= 0])
        ratios = np.zeros(len(nodes))
        ratios[np.searchsorted(nodes, phrases)] = counts / self.ngrams.counts[phrases]
        return Segment(np.unique(self.word_ids[span]), nodes, ratios)

    def _commonest(self, values: NDArray[Any], votes: NDArray[Any], default: int) -> NDArray[Any]:
        """For each word, the value that its tokens give most votes to."""
        size = int(values.max(initial=0)) + 1
        pairs, inverse = np.unique(self.word_ids * np.int64(size) + values, return_inverse=True)
        ranked = pairs[np.lexsort((-np.bincount(inverse, votes), pairs // size))]
        words, best = np.unique(ranked // size, return_index=True)
        commonest = np.full(len(self.words), default)
        commonest[words] = ranked[best] % size
        return commonest


def _whole_words(analysis: AnalysedDocument) -> tuple[NDArray[Any], list[str], NDArray[Any]]:
    """The first token, the spelling and the tag of each word. "Kruskal's" is one word.

    A lone word in square brackets is a citation or a placeholder, and is left out.
    """

    def where(*forms: str) -> NDArray[np.bool_]:
        ids = [index for index, word in enumerate(analysis.words) if word in forms]
        return np.isin(analysis.word_ids, ids)

    spans, is_word = analysis.spans, analysis.is_word
    clitic = is_word & np.roll(is_word, 1) & (spans[:, 0] == np.roll(spans[:, 1], 1))
    clitic &= where("'s", "'re", "'ve", "'ll", "'d", "'m", "n't")
    bracketed = np.roll(where("["), 1) & np.roll(where("]"), -1)
    tokens = np.flatnonzero(is_word & ~clitic & ~bracketed)
    last = tokens + np.roll(clitic, -1)[tokens]
    places = zip(spans[tokens, 0].tolist(), spans[last, 1].tolist(), strict=True)
    forms = [analysis.text[start:end] for start, end in places]
    return tokens, forms, analysis.tag_ids[last].astype(np.int64)
