"""The phrases' half of a chain: ψ and x (the two SamplePhraseClusters of Appendix D)."""

import numpy as np

from core.reviews._sampler.dirichlet import log_polya
from core.reviews._sampler.kernels import phrases as kernels
from core.reviews._sampler.kernels.arrays import Integers
from core.reviews._sampler.problem import Problem
from core.reviews._sampler.settings import SamplerSettings
from core.reviews._sampler.similarity import SimilarityModel
from core.reviews._sampler.text import new_stream


class ClusteringState:
    """Between sweeps only x matters: ψ, and the μ and σ of `pca`, are drawn afresh from it."""

    def __init__(
        self, problem: Problem, settings: SamplerSettings, model: SimilarityModel, start: Integers
    ) -> None:
        problem.check_clustering(start)
        self._problem, self._settings, self._model = problem, settings, model
        self.clusters = start.astype(np.int32)
        mentions = np.diff(problem.mentions.starts)
        self.listed = problem.always_listed.astype(np.int32, order="C")
        np.add.at(self.listed, (problem.mentions.columns, np.repeat(start, mentions)), 1)
        pull = np.zeros((problem.clusters, len(start)))
        if model.affinity.size:
            for cluster in np.unique(start):
                pull[cluster] = model.affinity[start == cluster].sum(axis=0, dtype=float)
        self._assignment = kernels.Assignment(self.clusters, self.listed, pull)
        self._barred = np.where(problem.permitted, 0.0, -np.inf)
        self._movable = np.flatnonzero(problem.permitted.sum(axis=1) > 1)

    def draw_alone(self, random: np.random.Generator) -> None:
        kernels.draw_clusters_alone(self._scan(random), self._assignment)

    def draw_given_topics(self, coupled: Integers, random: np.random.Generator) -> None:
        scan, epsilon = self._scan(random), float(self._settings.epsilon)
        kernels.draw_clusters_given_topics(scan, self._assignment, coupled, epsilon)

    def sizes(self) -> Integers:
        return np.bincount(self.clusters, minlength=self._problem.clusters)

    def log_joint(self) -> float:
        """log p(s, x), with ψ integrated out."""
        pairs = self._assignment.pull[self.clusters, np.arange(len(self.clusters))].sum() / 2
        prior = log_polya(self.sizes(), self._settings.cluster_prior)
        return float(prior + pairs + self._model.log_evidence(self.clusters))

    def _scan(self, random: np.random.Generator) -> kernels.Scan:
        psi = random.standard_gamma(self._settings.cluster_prior + self.sizes())
        log_psi = np.log(np.maximum(psi, np.finfo(float).tiny))
        own_terms = log_psi + self._model.draw_log_likelihoods(self.clusters, random)
        return kernels.Scan(
            phrases=self._movable,
            log_prior=self._barred + own_terms,
            affinity=self._model.affinity,
            mentions=self._problem.mentions,
            stream=new_stream(random),
            odds=np.empty(self._problem.clusters),
        )
