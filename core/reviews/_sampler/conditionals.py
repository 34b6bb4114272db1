"""A copy of one chain that goes a draw at a time, and shows each conditional factor by factor.

The kernels reach the same numbers by running sums that would teach nothing. A test holds the two
together.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.reviews._sampler.kernels.arrays import Floats, Integers
from core.reviews._sampler.problem import Problem
from core.reviews._sampler.settings import SamplerSettings
from core.reviews._sampler.similarity import choose_similarity_model
from core.reviews._sampler.text import TextState
from core.reviews._sampler.workers import Workers

LogFactors = dict[str, Floats]


class Conditionals:
    """The caller sets `clusters`. With `counts` of z and c, θ, φ and λ are drawn once from them."""

    def __init__(
        self,
        problem: Problem,
        settings: SamplerSettings,
        clusters: Integers,
        counts: Mapping[str, NDArray[Any]] | None,
        random: np.random.Generator,
    ) -> None:
        self._problem, self._settings, self._random = problem, settings, random
        self._similarity = choose_similarity_model(problem, settings)
        self.clusters = clusters.copy()
        self.mixture = None
        if counts is not None:
            text = TextState(problem, settings)
            for name in ("word_topics", "coupled", "free"):
                getattr(text, name)[...] = counts[name]
            text.recount()
            self._coupled, self.mixture = text.coupled, text.draw_mixture(random, Workers())
            self._theta = self.mixture.topic_words[:, : problem.clusters] * self.mixture.scales

    def of_phrases(self) -> Iterator[tuple[int, LogFactors]]:
        """Each phrase that can move, sweep after sweep. ψ is drawn at the start of each."""
        problem, random = self._problem, self._random
        movable = np.flatnonzero(problem.permitted.sum(axis=1) > 1).tolist()
        while movable:
            sizes = np.bincount(self.clusters, minlength=problem.clusters)
            log_psi = np.log(random.dirichlet(self._settings.cluster_prior + sizes))
            own = self._similarity.draw_log_likelihoods(self.clusters, random)
            own = np.broadcast_to(own, problem.permitted.shape)
            for phrase in movable:
                factors = {"prior": log_psi, "similarity": own[phrase] + self._affinities(phrase)}
                if self.mixture is not None:
                    factors["text"] = sum(
                        (self._text_factor(review, phrase) for review in self._listing(phrase)),
                        np.zeros(problem.clusters),
                    )
                yield phrase, factors

    def of_words(self) -> Iterator[tuple[int, int, LogFactors]]:
        """Each review's words in turn, with c summed out."""
        if self.mixture is None:
            return
        for review in range(self._problem.words.shape[0]):
            weights = self._weights(review, self._listed(review))
            for word, count in zip(*self._words_of(review), strict=True):
                factors = {"review": np.log(weights), "word": np.log(self._theta[word])}
                yield from [(review, int(word), factors)] * int(count)

    def _affinities(self, phrase: int) -> Floats:
        affinity = self._similarity.affinity[phrase]  # empty where pairs are not modelled
        totals = np.bincount(self.clusters[: len(affinity)], affinity, self._problem.clusters)
        return totals.astype(float)

    def _text_factor(self, review: int, phrase: int) -> Floats:
        # Row k has the clusters that the review would list if the phrase went to k.
        listed = self._listed(review, but=phrase) | np.eye(self._problem.clusters, dtype=bool)
        return np.asarray(np.log(self._eta(listed)) @ self._coupled[review])

    def _weights(self, review: int, listed: NDArray[np.bool_]) -> Floats:
        """λη + (1 - λ)φ"""
        assert self.mixture is not None
        every = self.mixture.document_topics
        phi = every[review if len(every) > 1 else 0].astype(float)
        coupling = self.mixture.coupling if listed.any() else 0.0
        return np.asarray(coupling * self._eta(listed) + (1 - coupling) * phi / phi.sum())

    def _eta(self, listed: NDArray[np.bool_]) -> Floats:
        eta = np.where(listed, 1.0, self._settings.epsilon)
        return np.asarray(eta / eta.sum(axis=-1, keepdims=True))

    def _listed(self, review: int, but: int = -1) -> NDArray[np.bool_]:
        mentions = self._problem.mentions
        phrases = np.searchsorted(
            mentions.starts, np.flatnonzero(mentions.columns == review), "right"
        )
        listed: NDArray[np.bool_] = self._problem.always_listed[review].copy()
        listed[self.clusters[phrases[phrases - 1 != but] - 1]] = True
        return listed

    def _listing(self, phrase: int) -> list[int]:
        starts, reviews, _ = self._problem.mentions
        return list(map(int, reviews[starts[phrase] : starts[phrase + 1]]))

    def _words_of(self, review: int) -> tuple[Integers, Integers]:
        starts, words, counts = self._problem.documents
        own = slice(starts[review], starts[review + 1])
        return words[own], counts[own]
