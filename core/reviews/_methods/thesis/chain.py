"""One Markov chain: the sweep of Appendix D, and the estimate that its last sweeps give.

`TextState` draws λ, θ, φ, z and c (the appendix's SampleDocumentParameters), and `ClusteringState`
draws ψ and x (its two SamplePhraseClusters). `TopicChain` alternates them and keeps the trace.
"""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlogy

from core.reviews._data.arrays import Floats, Integers
from core.reviews._methods.thesis.kernels import (
    BLOCK,
    Assignment,
    DrawBuffers,
    Scan,
    Tallies,
    TopicMixture,
    draw_clusters_alone,
    draw_clusters_given_topics,
    draw_gammas,
    draw_topics,
    sum_log_rising,
)
from core.reviews._methods.thesis.model import Observed, SamplerSettings, SimilarityModel, Topics
from core.reviews._methods.thesis.random_kernels import SCRATCH_ROWS
from core.reviews._methods.thesis.vector_kernels import LANES

_LEAST_WORK = 20_000  # tokens or table cells; with fewer, waking a thread costs more than it saves

_TABULATED_COUNTS = 1024


@dataclass(frozen=True)
class Workers:
    """The calling thread, and `count - 1` of a pool's."""

    count: int = 1
    pool: Executor | None = None

    def parts_for(self, work: int) -> int:
        return max(1, min(self.count, work // _LEAST_WORK))

    def run(self, job: Callable[[int], None], parts: int) -> None:
        """Call `job` with each part's number, and wait for them all."""
        others = [self.pool.submit(job, part) for part in range(1, parts)] if self.pool else []
        job(0)
        for other in others:
            other.result()

    def share_rows(self, kernel: Callable[..., None], rows: int, work: int, *rest: object) -> None:
        """Call `kernel(first, last, *rest)` on equal ranges of rows."""
        parts = self.parts_for(work)
        self.run(
            lambda part: kernel(rows * part // parts, rows * (part + 1) // parts, *rest), parts
        )


class DirichletPrior:
    """The same in every cell of a table with a column for each topic."""

    def __init__(self, prior: float, topics: int) -> None:
        self.cells = np.full(topics, prior, dtype=np.float32)
        self._prior = float(np.float32(prior))
        self._table = log_rising(self._prior, np.arange(_TABULATED_COUNTS))

    def draw(self, counts: Integers, stream: np.uint64, out: Floats, workers: Workers) -> None:
        """Draw from the posterior into `out`, leaving it to be normalised."""

        def draw_blocks(first: int, last: int) -> None:
            scratch = np.empty((SCRATCH_ROWS + 1, BLOCK * len(self.cells)), dtype=np.float32)
            draw_gammas(first, last, counts, self.cells, stream, out, scratch)

        workers.share_rows(draw_blocks, -(-len(counts) // BLOCK), counts.size)

    def log_numerator(self, counts: Integers, workers: Workers) -> float:
        """The cells' part of the log probability of the counts, with the Dirichlet summed out."""
        sums = np.empty(len(counts))
        arguments = (counts, len(self.cells), self._prior, self._table, sums)
        workers.share_rows(sum_log_rising, len(counts), counts.size // 8, *arguments)
        return float(sums.sum())


def log_rising(start: float | Floats, steps: float | Floats | Integers) -> Floats:
    """The logarithm of start (start + 1) ... (start + steps - 1)."""
    return np.asarray(gammaln(start + steps) - gammaln(start))


def log_polya(counts: Floats | Integers, prior: float) -> float:
    """The log probability of a sequence with these counts, under a symmetric Dirichlet."""
    return float(log_rising(prior, counts).sum() - log_rising(prior * len(counts), counts.sum()))


class TextState:
    """Between sweeps only the counts of z and c matter: λ, θ and φ are drawn afresh from them."""

    def __init__(self, problem: Observed, settings: SamplerSettings) -> None:
        self._problem, self._settings = problem, settings
        (documents, words), topics = problem.words.shape, problem.clusters
        width = -(-topics // LANES) * LANES
        self.word_topics = np.zeros((words, width), dtype=np.int32)
        self.coupled = np.zeros((documents, topics), dtype=np.int32)
        self.free = np.zeros((documents, topics), dtype=np.int32)
        self._totals = np.zeros((3, documents))

        self._theta_prior = DirichletPrior(settings.topic_word_prior, topics)
        self._phi_prior = DirichletPrior(settings.document_topic_prior, topics)
        self._theta = np.zeros((words, width), dtype=np.float32)
        self._phi = np.ones((1 if settings.variant == "gtm" else documents, topics), np.float32)
        self._prior_totals = np.broadcast_to(self._theta_prior.cells, (words, topics)).sum(
            axis=0, dtype=float
        )

    def first_mixture(self) -> TopicMixture:
        """The priors' means. A draw from so sparse a prior would tie each word to one topic."""
        self._theta[:, : self._problem.clusters] = self._theta_prior.cells
        return self._mixture(0.5)

    def draw_mixture(self, random: np.random.Generator, workers: Workers) -> TopicMixture:
        """Draw θ, φ and λ given z and c."""
        self._theta_prior.draw(self.word_topics, new_stream(random), self._theta, workers)
        self._phi_prior.draw(self._phi_counts(), new_stream(random), self._phi, workers)
        return self._mixture(random.beta(*(self._settings.coupling_prior + self._c_counts())))

    def draw_topics(
        self, mixture: TopicMixture, listed: Integers, stream: np.uint64, workers: Workers
    ) -> None:
        """Draw z and c. Threads take runs of documents with about as many words in each."""
        documents, width = self._problem.documents, self.word_topics.shape[1]
        lengths, parts = self._problem.lengths, workers.parts_for(self._problem.tokens)
        shares = np.linspace(0, len(documents.columns), parts, endpoint=False)
        edges = [*np.searchsorted(documents.starts, shares).tolist(), len(listed)]
        tables = [self.word_topics, *(np.empty_like(self.word_topics) for _ in range(1, parts))]

        def draw(part: int) -> None:
            tables[part].fill(0)
            tallies = Tallies(tables[part], self.coupled, self.free, self._totals)
            from_eta, weights = np.zeros((2, width), dtype=np.float32)
            chances = np.empty(2 * lengths.max(initial=0), dtype=np.float32)
            vectors, drawn = (0,) * (width // LANES), np.zeros(width, dtype=np.int32)
            scratch = DrawBuffers(vectors, from_eta, weights, drawn, chances)
            first, last = edges[part : part + 2]
            draw_topics(first, last, documents, lengths, listed, mixture, stream, tallies, scratch)

        workers.run(draw, parts)
        for table in tables[1:]:
            self.word_topics += table

    def recount(self) -> None:
        """Bring the documents' totals into line with counts that were loaded."""
        self._totals[:2] = self.coupled.sum(axis=1), self.free.sum(axis=1)

    def log_joint(self, workers: Workers) -> float:
        """log p(w, z, c | x), with θ, φ and λ integrated out."""
        settings, topics = self._settings, self._problem.clusters
        sizes = np.einsum("wk->k", self.word_topics)[:topics]
        total = self._theta_prior.log_numerator(self.word_topics, workers)
        total -= log_rising(self._prior_totals[sizes > 0], sizes[sizes > 0]).sum()

        lengths = self._totals[1].sum() if settings.variant == "gtm" else self._totals[1]
        total += self._phi_prior.log_numerator(self._phi_counts(), workers)
        total -= log_rising(settings.document_topic_prior * topics, lengths).sum()
        total += self._totals[2].sum()

        if settings.coupling is None:
            total += log_polya(self._c_counts(), settings.coupling_prior)
        else:
            total += xlogy(self._c_counts(), [settings.coupling, 1 - settings.coupling]).sum()
        return float(total)

    def free_totals(self) -> Integers:
        """The tokens with c = 0 in each topic."""
        return np.asarray(np.einsum("dk->k", self.free))

    def topics(self, word_topics: Floats, free_totals: Floats) -> Topics:
        """The posterior mean, given mean counts."""
        settings, topics = self._settings, self._problem.clusters
        words = (word_topics[:, :topics] + self._theta_prior.cells).T
        shared = settings.variant == "gtm"
        return Topics(
            words=(words / words.sum(axis=1, keepdims=True)).astype(np.float32),
            prior=(settings.document_topic_prior + shared * free_totals).astype(np.float32),
            shared=shared,
        )

    def _mixture(self, coupling: float) -> TopicMixture:
        settings = self._settings
        sums = np.einsum("wk->k", self._theta, dtype=float)[: self._problem.clusters]
        scales = (1 / np.maximum(sums, 1e-12)).astype(np.float32)
        coupling = coupling if settings.coupling is None else settings.coupling
        return TopicMixture(
            self._theta, scales, self._phi, float(coupling), float(settings.epsilon)
        )

    def _phi_counts(self) -> Integers:
        return self.free_totals()[None] if self._settings.variant == "gtm" else self.free

    def _c_counts(self) -> Floats:
        """The tokens with c = 1 and with c = 0. A document that lists nothing has no c."""
        return np.asarray(np.einsum("cd,d->c", self._totals[:2], self._problem.lists_phrases))


def new_stream(random: np.random.Generator) -> np.uint64:
    return np.uint64(random.bit_generator.random_raw())


class ClusteringState:
    """Between sweeps only x matters: ψ, and the μ and σ of `pca`, are drawn afresh from it."""

    def __init__(
        self, problem: Observed, settings: SamplerSettings, model: SimilarityModel, start: Integers
    ) -> None:
        problem.check_clustering(start)
        self._problem, self._settings, self._model = problem, settings, model
        self.clusters = start.astype(np.int32)
        mentions = np.diff(problem.mentions.starts)
        self.listed = problem.always_listed.astype(np.int32, order="C")
        np.add.at(self.listed, (problem.mentions.columns, np.repeat(start, mentions)), 1)
        attraction = np.zeros((problem.clusters, len(start)))
        if model.affinity.size:
            for cluster in np.unique(start):
                attraction[cluster] = model.affinity[start == cluster].sum(axis=0, dtype=float)
        self._assignment = Assignment(self.clusters, self.listed, attraction)
        self._barred = np.where(problem.permitted, 0.0, -np.inf)
        self._movable = np.flatnonzero(problem.permitted.sum(axis=1) > 1)

    def draw_alone(self, random: np.random.Generator) -> None:
        draw_clusters_alone(self._scan(random), self._assignment)

    def draw_given_topics(self, coupled: Integers, random: np.random.Generator) -> None:
        scan, epsilon = self._scan(random), float(self._settings.epsilon)
        draw_clusters_given_topics(scan, self._assignment, coupled, epsilon)

    def sizes(self) -> Integers:
        return np.bincount(self.clusters, minlength=self._problem.clusters)

    def log_joint(self) -> float:
        """log p(s, x), with ψ integrated out."""
        pairs = self._assignment.attraction[self.clusters, np.arange(len(self.clusters))].sum() / 2
        prior = log_polya(self.sizes(), self._settings.cluster_prior)
        return float(prior + pairs + self._model.log_evidence(self.clusters))

    def _scan(self, random: np.random.Generator) -> Scan:
        psi = random.standard_gamma(self._settings.cluster_prior + self.sizes())
        log_psi = np.log(np.maximum(psi, np.finfo(float).tiny))
        own_terms = log_psi + self._model.draw_log_likelihoods(self.clusters, random)
        return Scan(
            phrases=self._movable,
            log_prior=self._barred + own_terms,
            affinity=self._model.affinity,
            mentions=self._problem.mentions,
            stream=new_stream(random),
            odds=np.empty(self._problem.clusters),
        )


class TraceRow(NamedTuple):
    """None of these depends on how the clusters are numbered."""

    log_joint: float
    coupling: float  # λ; NaN until the text is sampled
    moved: float  # phrases that changed cluster
    occupied: float  # clusters with a phrase in them
    together: float  # the share of pairs of phrases that are in one cluster


class GrowingArray:
    """Rows that are only ever added, so that another thread can read them without a lock."""

    def __init__(self, rows: NDArray[Any]) -> None:
        self._buffer = self.rows = rows

    def append(self, row: Any) -> None:
        filled = len(self.rows)
        if filled == len(self._buffer):
            room = np.empty((filled + 16, *self.rows.shape[1:]), dtype=self.rows.dtype)
            self._buffer = np.concatenate([self.rows, room])
        self._buffer[filled] = row
        self.rows = self._buffer[: filled + 1]


def is_kept(number_in_phase: int) -> bool:
    """Clusterings change most early in a phase. Keep the first 32, then 16 for each doubling."""
    return number_in_phase % (1 << max(0, number_in_phase.bit_length() - 5)) == 0


class RecentSums:
    """Sums over the last sweeps, in two blocks, so that a run can end at any sweep.

    When the newer block is full, the older is dropped.
    """

    def __init__(self, sweeps: int, **shapes: tuple[int, ...]) -> None:
        self._block = -(-sweeps // 2)
        self.arrays = {
            name: np.zeros((2, *shape), dtype=np.int64)
            for name, shape in {"sweeps": (), **shapes}.items()
        }

    @property
    def sweeps(self) -> int:
        return int(self.arrays["sweeps"].sum())

    def clear(self) -> None:
        for sums in self.arrays.values():
            sums.fill(0)

    def add(self, **values: NDArray[Any]) -> None:
        if self.arrays["sweeps"][1] == self._block:
            for sums in self.arrays.values():
                sums[0], sums[1] = sums[1], 0
        for name, value in {"sweeps": 1, **values}.items():
            self.arrays[name][1] += value

    def mean(self, name: str) -> Floats:
        return np.asarray(self.arrays[name].sum(axis=0) / max(1, self.sweeps))


@dataclass(frozen=True, eq=False)
class TopicEstimate:
    """Means and modes over one chain's last sweeps."""

    clustering: Integers  # each phrase's most frequent cluster
    membership: Floats  # (phrases, clusters): the share of those sweeps spent in each
    coupling: float  # λ
    topics: Topics
    chain: int


class TopicChain:
    def __init__(
        self, problem: Observed, settings: SamplerSettings, model: SimilarityModel, number: int
    ) -> None:
        self._problem, self._settings, self._model, self._number = problem, settings, model, number
        start = (self._random(0).random(problem.permitted.shape) + problem.permitted).argmax(axis=1)
        self.clustering = ClusteringState(problem, settings, model, start)
        self.text = TextState(problem, settings)
        self.trace = GrowingArray(np.empty((0, len(TraceRow._fields))))
        self.history = GrowingArray(np.array([[0, *start]], dtype=np.int32))  # the sweep, then x
        self._recent = RecentSums(
            settings.averaged_sweeps,
            membership=problem.permitted.shape,
            word_topics=self.text.word_topics.shape,
            free_totals=(problem.clusters,),
        )

    def sweep(self, workers: Workers) -> None:
        sweep = len(self.trace.rows) + 1
        phase, number = self._settings.place_of(sweep)
        random, before = self._random(sweep), self.clustering.clusters.copy()
        if phase == "phrases":
            self.clustering.draw_alone(random)
            coupling, log_text = math.nan, 0.0
        else:
            coupling = self._sweep_text(sweep, random, workers)
            log_text = self.text.log_joint(workers)

        clusters, sizes = self.clustering.clusters, self.clustering.sizes()
        if number == 1:
            self._recent.clear()
        counts = {"membership": clusters[:, None] == np.arange(len(sizes))}
        if phase != "phrases":
            counts |= {"word_topics": self.text.word_topics, "free_totals": self.text.free_totals()}
        self._recent.add(**counts)
        if is_kept(number):
            self.history.append(np.r_[sweep, clusters])
        self.trace.append(
            TraceRow(
                log_joint=self.clustering.log_joint() + log_text,
                coupling=coupling,
                moved=int(np.count_nonzero(clusters != before)),
                occupied=int(np.count_nonzero(sizes)),
                together=int(sizes @ (sizes - 1)) / max(1, len(clusters) * (len(clusters) - 1)),
            )
        )

    def _sweep_text(self, sweep: int, random: np.random.Generator, workers: Workers) -> float:
        """Draw λ, θ and φ; in the joint phase x; then z and c. Returns λ."""
        settings, text = self._settings, self.text
        is_first = sweep == settings.phrase_sweeps + 1
        mixture = text.first_mixture() if is_first else text.draw_mixture(random, workers)
        if sweep > settings.warm_up_sweeps:
            self.clustering.draw_given_topics(text.coupled, random)
        text.draw_topics(mixture, self.clustering.listed, new_stream(random), workers)
        return mixture.coupling

    def _random(self, sweep: int) -> np.random.Generator:
        """Each sweep is seeded by itself, so there is no generator to save."""
        return np.random.default_rng([self._settings.seed, self._number, sweep])

    def recent_trace(self) -> TraceRow:
        """The trace's mean over the sweeps that the estimate comes from."""
        if not self._recent.sweeps:
            return TraceRow(0.0, math.nan, 0.0, 0.0, 0.0)
        return TraceRow(*self.trace.rows[-self._recent.sweeps :].mean(axis=0).tolist())

    def estimate(self) -> TopicEstimate:
        recent, coupling = self._recent, self._settings.coupling
        membership = recent.mean("membership")
        if not recent.sweeps:
            membership = np.eye(self._problem.clusters)[self.clustering.clusters]
        if coupling is None:
            coupling = float(np.nan_to_num(self.recent_trace().coupling, nan=0.5))
        topics = self.text.topics(recent.mean("word_topics"), recent.mean("free_totals"))
        return TopicEstimate(membership.argmax(axis=1), membership, coupling, topics, self._number)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The whole state, not copied."""
        return {
            "clusters": self.clustering.clusters,
            "word_topics": self.text.word_topics,
            "coupled": self.text.coupled,
            "free": self.text.free,
            "trace": self.trace.rows,
            "history": self.history.rows,
            **{f"recent_{name}": sums for name, sums in self._recent.arrays.items()},
        }

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        for name, array in self.arrays().items():
            grows = name in ("trace", "history")
            if saved[name].shape[grows:] != array.shape[grows:] or saved[name].dtype != array.dtype:
                raise ValueError(f"the saved {name} is of another problem")
            if name != "trace" and (saved[name] < 0).any():
                raise ValueError(f"the saved {name} is negative")
            if not grows:
                array[...] = saved[name]
        self.trace, self.history = GrowingArray(saved["trace"]), GrowingArray(saved["history"])
        self.clustering = ClusteringState(
            self._problem, self._settings, self._model, saved["clusters"]
        )
        self.text.recount()
