"""The topics of unseen text, with θ held fixed."""

import numpy as np

from core.reviews._sampler.kernels.arrays import Floats, Rows
from core.reviews._sampler.kernels.compiling import kernel, summing_helper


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
