"""The text's half of a chain: λ, θ, φ, z and c (SampleDocumentParameters, in Appendix D)."""

import numpy as np
from scipy.special import xlogy

from core.reviews._sampler.dirichlet import DirichletPrior, log_polya, log_rising
from core.reviews._sampler.kernels.arrays import Floats, Integers, Mixture
from core.reviews._sampler.kernels.vectors import LANES
from core.reviews._sampler.kernels.words import Scratch, Tallies, draw_topics
from core.reviews._sampler.problem import Problem
from core.reviews._sampler.settings import SamplerSettings
from core.reviews._sampler.topics import Topics
from core.reviews._sampler.workers import Workers


class TextState:
    """Between sweeps only the counts of z and c matter: λ, θ and φ are drawn afresh from them."""

    def __init__(self, problem: Problem, settings: SamplerSettings) -> None:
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

    def first_mixture(self) -> Mixture:
        """The priors' means. A draw from so sparse a prior would tie each word to one topic."""
        self._theta[:, : self._problem.clusters] = self._theta_prior.cells
        return self._mixture(0.5)

    def draw_mixture(self, random: np.random.Generator, workers: Workers) -> Mixture:
        """Draw θ, φ and λ given z and c."""
        self._theta_prior.draw(self.word_topics, new_stream(random), self._theta, workers)
        self._phi_prior.draw(self._phi_counts(), new_stream(random), self._phi, workers)
        return self._mixture(random.beta(*(self._settings.coupling_prior + self._c_counts())))

    def draw_topics(
        self, mixture: Mixture, listed: Integers, stream: np.uint64, workers: Workers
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
            scratch = Scratch(vectors, from_eta, weights, drawn, chances)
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

    def _mixture(self, coupling: float) -> Mixture:
        settings = self._settings
        sums = np.einsum("wk->k", self._theta, dtype=float)[: self._problem.clusters]
        scales = (1 / np.maximum(sums, 1e-12)).astype(np.float32)
        coupling = coupling if settings.coupling is None else settings.coupling
        return Mixture(self._theta, scales, self._phi, float(coupling), float(settings.epsilon))

    def _phi_counts(self) -> Integers:
        return self.free_totals()[None] if self._settings.variant == "gtm" else self.free

    def _c_counts(self) -> Floats:
        """The tokens with c = 1 and with c = 0. A document that lists nothing has no c."""
        return np.asarray(np.einsum("cd,d->c", self._totals[:2], self._problem.lists_phrases))


def new_stream(random: np.random.Generator) -> np.uint64:
    return np.uint64(random.bit_generator.random_raw())
