"""The two ways in which the thesis generates similarity from a clustering."""

from typing import Protocol

import numpy as np
from scipy.special import gammaln, logit

from core.reviews._sampler.kernels.arrays import Floats, Integers
from core.reviews._sampler.problem import Problem
from core.reviews._sampler.settings import SamplerSettings

_GRID = 2.0**-10


class SimilarityModel(Protocol):
    affinity: Floats
    """What each pair of phrases adds to the log joint by sharing a cluster."""

    def draw_log_likelihoods(self, clustering: Integers, random: np.random.Generator) -> Floats:
        """Draw any parameters, and give each phrase's own term for each cluster."""

    def log_evidence(self, clustering: Integers) -> float:
        """log p(s | x) but for the affinities, with any parameters integrated out."""


def choose_similarity_model(problem: Problem, settings: SamplerSettings) -> SimilarityModel:
    return (Components if settings.variant == "pca" else Pairs)(problem, settings)


class Pairs:
    """Section 3.2.2: each similarity is Beta(2, 1) within a cluster, and Beta(1, 2) between two."""

    def __init__(self, problem: Problem, settings: SamplerSettings) -> None:
        floor = settings.similarity_floor
        similarity = np.asarray(problem.similarity, dtype=np.float32)
        similarity = ((similarity + similarity.T) / 2).clip(floor, 1 - floor)
        # Sums of values on a grid are exact, so running sums never drift and a resumed chain,
        # which adds them up afresh, goes on just as it would have.
        self.affinity = np.ascontiguousarray(
            np.round(logit(similarity) / _GRID) * _GRID, dtype=np.float32
        )
        np.fill_diagonal(self.affinity, 0)
        apart = np.log(2) + np.log1p(-similarity)
        self._all_apart = float(apart.sum(dtype=float) - apart.trace(dtype=float)) / 2

    def draw_log_likelihoods(self, clustering: Integers, random: np.random.Generator) -> Floats:
        return np.zeros(1)

    def log_evidence(self, clustering: Integers) -> float:
        return self._all_apart


class Components:
    """Section 3.2.3: a phrase's principal components are normal, with its cluster's μ and σ².

    The prior is normal-inverse-gamma, on components scaled to a mean variance of 1.
    """

    MEAN_STRENGTH = 1.0  # κ₀; μ₀ is 0
    VARIANCE_STRENGTH = 2.0  # ν₀
    VARIANCE = 0.25  # σ₀²

    def __init__(self, problem: Problem, settings: SamplerSettings) -> None:
        self.affinity: Floats = np.zeros((len(problem.similarity), 0), dtype=np.float32)
        self.scores = principal_components(
            problem.similarity, settings.components or problem.clusters
        )
        self._clusters = problem.clusters

    def draw_log_likelihoods(self, clustering: Integers, random: np.random.Generator) -> Floats:
        sizes, centres, scatter = self._posterior(clustering)
        variances = scatter / random.chisquare(self.VARIANCE_STRENGTH + sizes, scatter.shape)
        means = random.normal(centres, np.sqrt(variances / (self.MEAN_STRENGTH + sizes)))
        # einsum, as a matrix product's rounding can depend on the number of threads.
        log_densities: Floats = (
            np.einsum("la,ka->lk", self.scores, means / variances)
            - np.einsum("la,ka->lk", self.scores**2, 0.5 / variances)
            - (means**2 / variances + np.log(variances)).sum(axis=1) / 2
        )
        return log_densities

    def log_evidence(self, clustering: Integers) -> float:
        sizes, _, scatter = self._posterior(clustering)
        before, after = self.VARIANCE_STRENGTH, self.VARIANCE_STRENGTH + sizes
        terms = (
            gammaln(after / 2)
            - gammaln(before / 2)
            + (before * np.log(before * self.VARIANCE) - after * np.log(scatter)) / 2
            - (np.log1p(sizes / self.MEAN_STRENGTH) + sizes * np.log(np.pi)) / 2
        )
        return float(terms.sum())

    def _posterior(self, clustering: Integers) -> tuple[Floats, Floats, Floats]:
        """n, μₙ and νₙσₙ² for each cluster and component."""
        sizes = np.bincount(clustering, minlength=self._clusters)[:, None].astype(float)
        sums, squares = np.zeros((2, self._clusters, self.scores.shape[1]))
        np.add.at(sums, clustering, self.scores)
        np.add.at(squares, clustering, self.scores**2)
        centres = sums / (self.MEAN_STRENGTH + sizes)
        return sizes, centres, self.VARIANCE_STRENGTH * self.VARIANCE + squares - sums * centres


def principal_components(similarity: Floats, most: int) -> Floats:
    from sklearn.utils.extmath import randomized_svd  # slow to import, and only one variant's
    from threadpoolctl import threadpool_limits

    if not len(similarity) or not np.ptp(similarity, axis=0).any():
        return np.zeros((len(similarity), 0))
    centred = similarity - similarity.mean(axis=0, dtype=float)
    with threadpool_limits(1):
        directions, sizes, _ = randomized_svd(centred, min(most, len(centred)), random_state=0)
    scores: Floats = (directions * sizes)[:, sizes > 1e-6 * sizes[0]]
    return scores / float(np.sqrt(np.mean(scores**2)))
