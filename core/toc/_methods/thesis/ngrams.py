"""The language models of 4.4: Witten-Bell trigrams of a document's words and of titles' tags."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.toc._document.analysis import TAGS, Ids

LONGEST_PHRASE = 4
BOUNDARY = 0  # the tag before and after a title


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
