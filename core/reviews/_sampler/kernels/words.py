"""The step for z and c. Given θ and φ the documents are independent, so threads can share them."""

import math
from typing import NamedTuple

import numpy as np

from core.reviews._sampler.kernels.arrays import Floats, Integers, Mixture, Rows
from core.reviews._sampler.kernels.compiling import helper, kernel
from core.reviews._sampler.kernels.mixture import count_listed, eta_total, set_free_weights
from core.reviews._sampler.kernels.random import bits, fill_uniform
from core.reviews._sampler.kernels.vectors import prefetch, tally_draws

_LOOK_AHEAD = 8  # words; θ and the tallies outgrow the nearest caches


class Tallies(NamedTuple):
    """Tokens of one word in one document are exchangeable, so z and c are kept as counts."""

    word_topics: Integers  # (words, width); each thread has its own
    coupled: Integers  # (documents, topics): the tokens with c = 1
    free: Integers  # (documents, topics): the tokens with c = 0
    totals: Floats  # (3, documents): tokens with c = 1, with c = 0, and log p(z | η) of the former


class Scratch(NamedTuple):
    """One thread's working memory."""

    vectors: tuple[int, ...]  # an item for each vector of a padded row
    from_eta: Floats  # (width,)
    weights: Floats  # (width,)
    drawn: Integers  # (width,)
    chances: Floats  # two for each token of the longest document


@kernel
def draw_topics(
    first: int,
    last: int,
    words: Rows,
    lengths: Integers,
    listed: Integers,
    mixture: Mixture,
    stream: np.uint64,
    tallies: Tallies,
    scratch: Scratch,
) -> None:
    """Draw z with c summed out, then c given z, for some documents."""
    vectors, from_eta, weights, drawn, chances = scratch
    clusters, log_epsilon = listed.shape[1], math.log(mixture.epsilon)
    for document in range(first, last):
        found = count_listed(listed[document])
        coupling = mixture.coupling if found else 0.0
        total = eta_total(found, clusters, mixture.epsilon)
        set_free_weights(mixture, document, 1 - coupling, weights)
        for topic in range(clusters):
            eta = 1.0 if listed[document, topic] else mixture.epsilon
            from_eta[topic] = coupling / total * eta * mixture.scales[topic]
            weights[topic] += from_eta[topic]
            drawn[topic] = 0

        fill_uniform(bits(stream, document), chances[: 2 * lengths[document]])
        used = 0
        for entry in range(words.starts[document], words.starts[document + 1]):
            later = words.columns[np.uint64(min(entry + _LOOK_AHEAD, len(words.columns) - 1))]
            prefetch(vectors, mixture.topic_words[later])
            prefetch(vectors, tallies.word_topics[later])
            # A word's repeats in a document share one cumulative table.
            word, repeats = words.columns[entry], words.counts[entry]
            column, tally = mixture.topic_words[word], tallies.word_topics[word]
            tally_draws(vectors, weights, column, tally, drawn, chances, used, repeats)
            used += repeats

        coupled = free = unlisted = 0
        for topic in range(clusters):
            ones, tokens = 0, drawn[topic]
            if tokens:
                ones = _count_up_to(from_eta[topic] / weights[topic], chances, used, tokens)
                used += tokens
            tallies.coupled[document, topic] = ones
            tallies.free[document, topic] = drawn[topic] - ones
            coupled += ones
            free += drawn[topic] - ones
            unlisted += 0 if listed[document, topic] else ones
        tallies.totals[0, document] = coupled
        tallies.totals[1, document] = free
        tallies.totals[2, document] = unlisted * log_epsilon - coupled * math.log(total)


@helper
def _count_up_to(limit: float, chances: Floats, first: int, trials: int) -> int:
    """A binomial draw."""
    count = 0
    for index in range(first, first + trials):
        count += chances[np.uint64(index)] <= limit
    return count
