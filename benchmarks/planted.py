"""A corpus drawn from the Document Topic Model itself, so that the truth is known."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from core.reviews._data.arrays import Floats, Integers
from core.reviews._methods.thesis.model import Observed


class Planted(NamedTuple):
    problem: Observed
    clustering: Integers
    topics: Floats  # (clusters, words)
    mixtures: Floats  # (documents, clusters)


def plant(
    *,
    documents: int,
    length: int,
    words: int,
    phrases: int,
    clusters: int,
    coupling: float = 0.6,
    contrast: float = 0.4,
    seed: int = 0,
) -> Planted:
    """Words follow Zipf's law. Paraphrases are more similar than other pairs by `contrast`."""
    random = np.random.default_rng(seed)
    topics = random.gamma(0.2, size=(clusters, words)) / np.arange(10, words + 10)
    topics /= topics.sum(axis=1, keepdims=True)
    clustering = np.arange(phrases) % clusters

    listed = np.zeros((documents, phrases), dtype=bool)
    np.put_along_axis(listed, random.integers(phrases, size=(documents, 3)), True, axis=1)
    eta = listed @ np.eye(clusters)[clustering] > 0
    phi = random.dirichlet(np.full(clusters, 0.1), documents)
    mixtures = coupling * eta / eta.sum(axis=1, keepdims=True) + (1 - coupling) * phi
    counts = [sparse.csr_array([random.multinomial(length, row @ topics)]) for row in mixtures]

    noise = np.triu(random.normal(0, contrast / 3, (phrases, phrases)), 1)
    same = clustering[:, None] == clustering
    similarity = (0.5 + contrast * (same - 0.5) + noise + noise.T).clip(0, 1)
    np.fill_diagonal(similarity, 1)
    problem = Observed(sparse.vstack(counts), sparse.csr_array(listed), similarity, clusters)
    return Planted(problem, clustering, topics, mixtures)
