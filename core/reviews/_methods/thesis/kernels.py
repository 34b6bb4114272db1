"""The compiled steps of the sampler. Python owns the arrays and the order of the steps.

- θ and φ: Dirichlet draws, and their integrals for the log joint.
- z and c: given θ and φ the documents are independent, so threads share them.
- x: phrases go one after another, since each move changes the next one's odds.
- Unseen text: EM for φ, with θ held fixed.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from core.reviews._data.arrays import Floats, Integers
from core.reviews._methods.compiling import helper, kernel, summing_helper
from core.reviews._methods.thesis.random_kernels import (
    bits,
    categorical,
    fill_uniform,
    replace_by_gammas,
    uniform,
)
from core.reviews._methods.thesis.vector_kernels import prefetch, tally_draws

BLOCK = 32  # rows that share a random stream, and are drawn together

_LOOK_AHEAD = 8  # words; θ and the tallies outgrow the nearest caches


class Rows(NamedTuple):
    """A sparse matrix of counts. Row `i` is the entries from `starts[i]` to `starts[i + 1]`."""

    starts: Integers
    columns: Integers
    counts: Integers

    @classmethod
    def of(cls, matrix: Any) -> "Rows":
        """From a scipy CSR matrix, with each row's entries in order of count, then of column.

        Runs of equal counts make the loops over them predictable, and unsigned indices spare
        numba its test for negative ones.
        """
        rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        order = np.lexsort((matrix.indices, matrix.data, rows))
        columns, counts = matrix.indices[order], matrix.data[order]
        return cls(*(part.astype(np.uint32) for part in (matrix.indptr, columns, counts)))


class TopicMixture(NamedTuple):
    """What a document's words are drawn from, but for η. Rows are padded to whole vectors."""

    topic_words: Floats  # θ transposed, (words, width), not normalised
    scales: Floats  # what normalises each column of θ
    document_topics: Floats  # φ, not normalised: a row for each document, or one for all
    coupling: float  # λ
    epsilon: float


@helper
def count_listed(listed: Integers) -> int:
    """How many clusters a document's phrases fall in."""
    found = 0
    for cluster in range(len(listed)):
        found += listed[cluster] > 0
    return found


@helper
def eta_total(found: int, clusters: int, epsilon: float) -> float:
    """What normalises η, which is 1 for each of the clusters found and ε for the others."""
    return found + (clusters - found) * epsilon


@helper
def set_free_weights(mixture: TopicMixture, document: int, share: float, out: Floats) -> None:
    """Weights on the columns of θ for all that is not η: `share` times φ."""
    topics = mixture.document_topics[document if len(mixture.document_topics) > 1 else 0]
    total = 0.0
    for topic in range(len(topics)):
        total += topics[topic]
    for topic in range(len(topics)):
        out[topic] = share / total * topics[topic] * mixture.scales[topic]


@kernel
def draw_gammas(
    first: int,
    last: int,
    counts: Integers,
    prior: Floats,
    stream: np.uint64,
    out: Floats,
    scratch: Floats,
) -> None:
    """Gamma(count + prior) for some blocks of rows: Dirichlet draws once they are normalised."""
    cells, columns = scratch[-1], len(prior)
    for block in range(first, last):
        rows = range(block * BLOCK, min(len(counts), (block + 1) * BLOCK))
        for place, row in enumerate(rows):
            shapes = cells[place * columns :]
            for column in range(columns):
                shapes[column] = np.float32(counts[row, column]) + prior[column]
        replace_by_gammas(cells[: len(rows) * columns], bits(stream, block), scratch)
        for place, row in enumerate(rows):
            draws = cells[place * columns :]
            for column in range(columns):
                out[row, column] = draws[column]


@kernel
def sum_log_rising(
    first: int, last: int, counts: Integers, columns: int, prior: float, table: Floats, out: Floats
) -> None:
    """Each row's sum of log Γ(count + prior) - log Γ(prior). `table` holds it for small counts."""
    for row in range(first, last):
        total = 0.0
        for column in range(columns):
            count = counts[row, column]
            if count < len(table):
                total += table[count]
            else:
                total += math.lgamma(count + prior) - math.lgamma(prior)
        out[row] = total


class Tallies(NamedTuple):
    """Tokens of one word in one document are exchangeable, so z and c are kept as counts."""

    word_topics: Integers  # (words, width); each thread has its own
    coupled: Integers  # (documents, topics): the tokens with c = 1
    free: Integers  # (documents, topics): the tokens with c = 0
    totals: Floats  # (3, documents): tokens with c = 1, with c = 0, and log p(z | η) of the former


class DrawBuffers(NamedTuple):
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
    mixture: TopicMixture,
    stream: np.uint64,
    tallies: Tallies,
    scratch: DrawBuffers,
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


class Assignment(NamedTuple):
    """x, and the sums over it that a move keeps up to date."""

    clusters: Integers  # x
    listed: Integers  # (documents, clusters): how many of a document's phrases are in each
    attraction: Floats  # (clusters, phrases): a phrase's affinities to the members, summed


class Scan(NamedTuple):
    """What one pass over the phrases needs."""

    phrases: Integers  # those to draw
    log_prior: Floats  # (phrases, clusters): every term that does not involve other phrases
    affinity: Floats  # (phrases, phrases), or with no columns where pairs are not modelled
    mentions: Rows  # the documents that list each phrase
    stream: np.uint64
    odds: Floats  # (clusters,) scratch


@kernel
def draw_clusters_alone(scan: Scan, state: Assignment) -> None:
    """The first phase: similarity only."""
    for phrase in scan.phrases:
        _start_odds(scan, state, phrase)
        _draw_cluster(scan, state, phrase)


@kernel
def draw_clusters_given_topics(
    scan: Scan, state: Assignment, coupled: Integers, epsilon: float
) -> None:
    """Figure 3-3: the tokens with c = 1 vote for clusterings under which η explains their z."""
    clusters, log_epsilon = len(scan.odds), math.log(epsilon)
    for phrase in scan.phrases:
        _start_odds(scan, state, phrase)
        for mention in range(scan.mentions.starts[phrase], scan.mentions.starts[phrase + 1]):
            document = scan.mentions.columns[mention]
            others = state.listed[document]
            others[state.clusters[phrase]] -= 1
            found, tokens = count_listed(others), 0
            for cluster in range(clusters):
                tokens += coupled[document, cluster]
            # Joining a cluster that the document does not yet list raises η's normalizer for all
            # its tokens, and the weight of that cluster's tokens from ε to 1.
            thinning = eta_total(found, clusters, epsilon) / eta_total(found + 1, clusters, epsilon)
            cost = tokens * math.log(thinning)
            for cluster in range(clusters):
                if not others[cluster]:
                    scan.odds[cluster] += cost - coupled[document, cluster] * log_epsilon
            others[state.clusters[phrase]] += 1
        _draw_cluster(scan, state, phrase)


@helper
def _start_odds(scan: Scan, state: Assignment, phrase: int) -> None:
    for cluster in range(len(scan.odds)):
        scan.odds[cluster] = scan.log_prior[phrase, cluster] + state.attraction[cluster, phrase]


@helper
def _draw_cluster(scan: Scan, state: Assignment, phrase: int) -> None:
    old, new = state.clusters[phrase], categorical(scan.odds, uniform(scan.stream, phrase))
    if new == old:
        return
    state.clusters[phrase] = new
    for mention in range(scan.mentions.starts[phrase], scan.mentions.starts[phrase + 1]):
        state.listed[scan.mentions.columns[mention], old] -= 1
        state.listed[scan.mentions.columns[mention], new] += 1
    for other in range(scan.affinity.shape[1]):
        state.attraction[old, other] -= scan.affinity[phrase, other]
        state.attraction[new, other] += scan.affinity[phrase, other]


@kernel
def fit_mixtures(
    words: Rows, topic_words: Floats, prior: Floats, rounds: int, mixtures: Floats, counts: Floats
) -> None:
    """EM for each text's φ, from the prior's mean. Leaves φ and the tokens expected of each topic.

    `topic_words` is (words, topics).
    """
    topics = len(prior)
    for text in range(len(mixtures)):
        mixture, expected = mixtures[text], counts[text]
        for _ in range(rounds):
            total = np.float32(0)
            for topic in range(topics):
                mixture[topic] = expected[topic] + prior[topic]
                total += mixture[topic]
            for topic in range(topics):
                mixture[topic] /= total
                expected[topic] = 0
            for entry in range(words.starts[text], words.starts[text + 1]):
                column = topic_words[words.columns[entry]]
                likelihood = _dot(mixture, column)
                weight = np.float32(words.counts[entry]) / likelihood
                for topic in range(topics):
                    expected[topic] += weight * column[topic]
            for topic in range(topics):
                expected[topic] *= mixture[topic]


@summing_helper
def _dot(first: Floats, second: Floats) -> np.float32:
    total = np.float32(0)
    for index in range(len(first)):
        total += first[index] * second[index]
    return total
