"""The step for z and c. Given θ and φ the documents are independent, so threads can share them."""

import math
from typing import NamedTuple

import numpy as np

from core.reviews._sampler.kernels.arrays import Floats, Integers, Mixture, Rows
from core.reviews._sampler.kernels.compiling import helper, kernel
from core.reviews._sampler.kernels.mixture import count_listed, eta_total, set_free_weights
from core.reviews._sampler.kernels.random import binomial, bits, uniform
from core.reviews._sampler.kernels.vectors import LANES, accumulate_products, count_below


class Tallies(NamedTuple):
    """Tokens of one word in one document are exchangeable, so z and c are kept as counts."""

    word_topics: Integers  # (words, width); each thread has its own
    coupled: Integers  # (documents, topics): the tokens with c = 1
    free: Integers  # (documents, topics): the tokens with c = 0
    totals: Floats  # (3, documents): tokens with c = 1, with c = 0, and log p(z | η) of the former


@kernel
def draw_topics(
    first: int,
    last: int,
    words: Rows,
    listed: Integers,
    mixture: Mixture,
    stream: np.uint64,
    tallies: Tallies,
    scratch: Floats,
    drawn: Integers,
) -> None:
    """Draw z with c summed out, then c given z, for some documents."""
    from_eta, weights, cumulative = scratch[0], scratch[1], scratch[2]
    clusters = listed.shape[1]
    for document in range(first, last):
        found = count_listed(listed[document])
        coupling = mixture.coupling if found else 0.0
        total = eta_total(found, clusters, mixture.epsilon)
        set_free_weights(mixture, document, 1 - coupling, weights)
        for topic in range(clusters):
            eta = (1.0 if listed[document, topic] else mixture.epsilon) / total
            from_eta[topic] = coupling * eta * mixture.scales[topic]
            weights[topic] += from_eta[topic]
            drawn[topic] = 0

        own_stream = bits(stream, document)
        _draw_z(document, words, mixture, weights, cumulative, own_stream, tallies, drawn)

        coupled = free = unlisted = 0
        for topic in range(clusters):
            ones = 0
            if drawn[topic]:
                chance = from_eta[topic] / weights[topic]
                ones = binomial(drawn[topic], chance, bits(own_stream, -1 - topic))
            tallies.coupled[document, topic] = ones
            tallies.free[document, topic] = drawn[topic] - ones
            coupled += ones
            free += drawn[topic] - ones
            unlisted += 0 if listed[document, topic] else ones
        tallies.totals[0, document] = coupled
        tallies.totals[1, document] = free
        log_eta = unlisted * math.log(mixture.epsilon) - coupled * math.log(total)
        tallies.totals[2, document] = log_eta


@helper
def _draw_z(
    document: int,
    words: Rows,
    mixture: Mixture,
    weights: Floats,
    cumulative: Floats,
    stream: np.uint64,
    tallies: Tallies,
    drawn: Integers,
) -> None:
    """A word's repeats in a document share one cumulative table."""
    vectors = len(weights) // LANES
    highest = mixture.document_topics.shape[1] - (0 if mixture.background else 1)
    position = 0
    for entry in range(words.starts[document], words.starts[document + 1]):
        word = words.columns[entry]
        column = mixture.topic_words[word]
        total = np.float32(0)
        for vector in range(vectors):
            total = accumulate_products(weights, column, cumulative, vector * LANES, total)
        for _ in range(words.counts[entry]):
            point = np.float32(uniform(stream, position)) * total
            position += 1
            below = 0
            for vector in range(vectors):
                below += count_below(cumulative, vector * LANES, point)
            topic = np.uint32(below if below < highest else highest)  # rounding can overshoot
            drawn[topic] += 1
            tallies.word_topics[word, topic] += 1
