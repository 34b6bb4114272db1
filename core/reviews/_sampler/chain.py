"""One Markov chain: the sweep of Appendix D, and the estimate that its last sweeps give."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.reviews._sampler.clustering import ClusteringState
from core.reviews._sampler.kernels.arrays import Floats, Integers
from core.reviews._sampler.problem import Problem
from core.reviews._sampler.records import Log, RecentSums, TraceRow, is_kept
from core.reviews._sampler.settings import SamplerSettings
from core.reviews._sampler.similarity import SimilarityModel
from core.reviews._sampler.text import TextState, new_stream
from core.reviews._sampler.topics import Topics
from core.reviews._sampler.workers import Workers


@dataclass(frozen=True, eq=False)
class Estimate:
    """Means and modes over one chain's last sweeps."""

    clustering: Integers  # each phrase's most frequent cluster
    membership: Floats  # (phrases, clusters): the share of those sweeps spent in each
    coupling: float  # λ
    topics: Topics
    chain: int


class Chain:
    def __init__(
        self, problem: Problem, settings: SamplerSettings, model: SimilarityModel, number: int
    ) -> None:
        self._problem, self._settings, self._model, self._number = problem, settings, model, number
        start = (self._random(0).random(problem.permitted.shape) + problem.permitted).argmax(axis=1)
        self.clustering = ClusteringState(problem, settings, model, start)
        self.text = TextState(problem, settings)
        self.trace = Log(np.empty((0, len(TraceRow._fields))))
        self.history = Log(np.array([[0, *start]], dtype=np.int32))  # the sweep, then x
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

    def estimate(self) -> Estimate:
        recent, coupling = self._recent, self._settings.coupling
        membership = recent.mean("membership")
        if not recent.sweeps:
            membership = np.eye(self._problem.clusters)[self.clustering.clusters]
        if coupling is None:
            coupling = float(np.nan_to_num(self.recent_trace().coupling, nan=0.5))
        topics = self.text.topics(recent.mean("word_topics"), recent.mean("free_totals"))
        return Estimate(membership.argmax(axis=1), membership, coupling, topics, self._number)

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
        self.trace, self.history = Log(saved["trace"]), Log(saved["history"])
        self.clustering = ClusteringState(
            self._problem, self._settings, self._model, saved["clusters"]
        )
        self.text.recount()
