"""The model of section 3.2, on arrays: its settings, its data, its similarities and its topics.

Similarities are generated from the clustering in one of two ways: by pairs, or by components.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import gammaln, logit
from threadpoolctl import threadpool_limits

from core._archive import saved
from core.reviews._data.arrays import Floats, Integers, Sparse
from core.reviews._methods.thesis.kernels import Rows, fit_mixtures

Variant = Literal["dtm", "pca", "gtm"]
Phase = Literal["phrases", "text", "joint"]

_GRID = 2.0**-10

_ROUNDS = 20


@dataclass(frozen=True, kw_only=True)
class SamplerSettings:
    """The defaults are the thesis's Document Topic Model, on a shorter schedule."""

    variant: Variant = "dtm"
    seed: int = 0
    chains: int = 2

    phrase_sweeps: int = 200
    text_sweeps: int = 100
    joint_sweeps: int = 500
    stop_at_convergence: bool = True
    averaged_sweeps: int = 100

    coupling: float | None = None  # the value that λ is held at
    similarity_floor: float = 0.01

    cluster_prior: float = 1.0  # ψ₀
    document_topic_prior: float = 0.1  # φ₀
    topic_word_prior: float = 0.05  # θ₀
    coupling_prior: float = 1.0  # λ₀
    epsilon: float = 1e-4  # ε
    components: int | None = None  # A, for the variant "pca"; as many as the clusters if None

    @property
    def warm_up_sweeps(self) -> int:
        return self.phrase_sweeps + self.text_sweeps

    def place_of(self, sweep: int) -> tuple[Phase, int]:
        """The phase of a sweep and its number within the phase. Both numbers count from 1."""
        if sweep <= self.phrase_sweeps:
            return "phrases", sweep
        if sweep <= self.warm_up_sweeps:
            return "text", sweep - self.phrase_sweeps
        return "joint", sweep - self.warm_up_sweeps


@saved("Problem")
@dataclass(frozen=True, eq=False)
class Observed:
    """D documents, V words, L phrases and K clusters."""

    words: Sparse  # (D, V) counts
    phrases: Sparse  # (D, L), nonzero where a document lists a phrase: h
    similarity: Floats  # (L, L), from 0 to 1: s
    clusters: int  # K
    allowed: NDArray[np.bool_] | None = None  # (L, K): where each phrase may go
    placed: Sparse | None = None  # (D, K): clusters listed through phrases that are not sampled

    def __post_init__(self) -> None:
        # The kernels do not check their indices.
        documents, phrases = self.words.shape[0], len(self.similarity)
        shapes = {
            "phrases": (documents, phrases),
            "similarity": (phrases, phrases),
            "allowed": (phrases, self.clusters),
            "placed": (documents, self.clusters),
        }
        for name, shape in shapes.items():
            if (array := getattr(self, name)) is not None and array.shape != shape:
                raise ValueError(f"{name} has shape {array.shape}, and should have {shape}")
        if self.clusters < 1 or not self.permitted.any(axis=1).all():
            raise ValueError("every phrase needs a cluster that it may go to")
        if not np.isfinite(self.similarity).all():
            raise ValueError("similarity must be finite")

    def check_clustering(self, clustering: Integers) -> None:
        if clustering.shape != (len(self.similarity),):
            raise ValueError("the clustering is of other phrases")
        in_range = ((clustering >= 0) & (clustering < self.clusters)).all()
        if not (in_range and self.permitted[np.arange(len(clustering)), clustering].all()):
            raise ValueError("the clustering puts a phrase where it may not go")

    @cached_property
    def permitted(self) -> NDArray[np.bool_]:
        everywhere = np.ones((len(self.similarity), self.clusters), dtype=bool)
        return everywhere if self.allowed is None else self.allowed.astype(bool)

    @cached_property
    def documents(self) -> Rows:
        """The words of each document."""
        return rows_of(self.words)

    @cached_property
    def mentions(self) -> Rows:
        """The documents that list each phrase."""
        return rows_of((sparse.csr_array(self.phrases) != 0).T)

    @cached_property
    def always_listed(self) -> NDArray[np.bool_]:
        """`placed`, in full."""
        if self.placed is None:
            return np.zeros((self.words.shape[0], self.clusters), dtype=bool)
        return np.asarray((sparse.csr_array(self.placed) != 0).toarray())

    @cached_property
    def lists_phrases(self) -> NDArray[np.bool_]:
        """The documents that have an η."""
        mentions = np.bincount(self.mentions.columns, minlength=self.words.shape[0])
        return np.asarray((mentions > 0) | self.always_listed.any(axis=1))

    @cached_property
    def lengths(self) -> Integers:
        starts, _, counts = self.documents
        before: Integers = np.r_[0, counts.cumsum(dtype=np.int64)]
        return np.asarray(np.diff(before[starts]))

    @cached_property
    def tokens(self) -> int:
        return int(self.lengths.sum())


def rows_of(matrix: Sparse) -> Rows:
    tidy = sparse.csr_array(matrix, dtype=np.int64, copy=True)
    tidy.check_format()
    tidy.sum_duplicates()
    tidy.eliminate_zeros()
    if (tidy.data < 0).any():
        raise ValueError("counts must not be negative")
    return Rows.of(tidy)


class SimilarityModel(Protocol):
    affinity: Floats
    """What each pair of phrases adds to the log joint by sharing a cluster."""

    def draw_log_likelihoods(self, clustering: Integers, random: np.random.Generator) -> Floats:
        """Draw any parameters, and give each phrase's own term for each cluster."""

    def log_evidence(self, clustering: Integers) -> float:
        """log p(s | x) but for the affinities, with any parameters integrated out."""


def choose_similarity_model(problem: Observed, settings: SamplerSettings) -> SimilarityModel:
    return (Components if settings.variant == "pca" else Pairs)(problem, settings)


class Pairs:
    """Section 3.2.2: each similarity is Beta(2, 1) within a cluster, and Beta(1, 2) between two."""

    def __init__(self, problem: Observed, settings: SamplerSettings) -> None:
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

    def __init__(self, problem: Observed, settings: SamplerSettings) -> None:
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

    if not len(similarity) or not np.ptp(similarity, axis=0).any():
        return np.zeros((len(similarity), 0))
    centred = similarity - similarity.mean(axis=0, dtype=float)
    with threadpool_limits(1):
        directions, sizes, _ = randomized_svd(centred, min(most, len(centred)), random_state=0)
    scores: Floats = (directions * sizes)[:, sizes > 1e-6 * sizes[0]]
    return scores / float(np.sqrt(np.mean(scores**2)))


@saved("Topics")
@dataclass(frozen=True, eq=False)
class Topics:
    """Unseen text has no keyphrases, so all its topics come from φ."""

    words: Floats  # θ, (topics, words)
    prior: Floats  # (topics,): φ's Dirichlet parameters
    shared: bool  # all texts have the same φ, the mean of `prior`

    def __post_init__(self) -> None:
        if self.words.ndim != 2 or self.words.shape[:1] != self.prior.shape:
            raise ValueError("the topics' arrays do not fit together")
        if not all(((part > 0) & (part < np.inf)).all() for part in (self.words, self.prior)):
            raise ValueError("the topics' arrays are not probabilities")

    def infer(self, counts: Sparse) -> Floats:
        """The expected share of each text's tokens in each topic."""
        if counts.shape[1] != self.words.shape[1]:
            raise ValueError("the texts were counted over another vocabulary")
        mixtures, expected = np.zeros((2, counts.shape[0], len(self.prior)), np.float32)
        rounds = 1 if self.shared else _ROUNDS
        fit_mixtures(rows_of(counts), self.by_word, self.prior, rounds, mixtures, expected)
        lengths = np.asarray(counts.sum(axis=1), dtype=float).reshape(-1, 1)
        return np.asarray(np.minimum(expected / np.maximum(lengths, 1), 1.0))

    @cached_property
    def by_word(self) -> Floats:
        return np.ascontiguousarray(self.words.T, dtype=np.float32)
