"""The sampler one draw at a time, with each conditional shown factor by factor, for students.

The kernels reach the same numbers by running sums. A test checks that the two agree.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from core.reviews._data.arrays import Floats, Integers
from core.reviews._data.clauses import text_of
from core.reviews._methods.base import Draw, Task, draw_from
from core.reviews._methods.thesis.chain import TextState, Workers
from core.reviews._methods.thesis.model import choose_similarity_model
from core.reviews._methods.thesis.preparation import Preparation
from core.reviews._methods.thesis.sampler import Sampler

LogFactors = dict[str, Floats]

_PHRASE = (
    r"p(x_\ell = k \mid \dots) \propto \underbrace{\psi_k}_\text{prior}\ "
    r"\underbrace{p(s \mid x_\ell = k,\ x_{-\ell})}_\text{similarity}"
)
_TEXT = r"\ \underbrace{\textstyle\prod_{c_{d,n} = 1} \eta_{d, z_{d,n}}}_\text{text}"
_WORD = (
    r"p(z_{d,n} = k \mid \dots) \propto "
    r"\underbrace{\big(\lambda\,\eta_{d,k} + (1 - \lambda)\,\phi_{d,k}\big)}_\text{review}\ "
    r"\underbrace{\theta_{k, w_{d,n}}}_\text{word}"
)


class Conditionals:
    """A copy of the first chain, as it began or as it stands. The caller sets `clusters`.

    Once the text has been sampled, θ, φ and λ are drawn once from the counts of z and c.
    """

    def __init__(self, sampler: Sampler, from_start: bool, random: np.random.Generator) -> None:
        problem, settings, state = sampler.problem, sampler.settings, sampler.first_chain()
        self._problem, self._settings, self._random = problem, settings, random
        self._similarity = choose_similarity_model(problem, settings)
        self.clusters: Integers = state["history"][0, 1:] if from_start else state["clusters"]
        self.mixture = None
        if sampler.text_sweeps and not from_start:
            text = TextState(problem, settings)
            for name in ("word_topics", "coupled", "free"):
                getattr(text, name)[...] = state[name]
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


def phrase_draws(
    sampler: Sampler, prepared: Preparation, from_start: bool, seed: int
) -> Iterator[Draw]:
    random = np.random.default_rng(seed)
    chain = Conditionals(sampler, from_start, random)
    formula = _PHRASE + ("" if chain.mixture is None else _TEXT)
    for phrase, factors in chain.of_phrases():
        allowed = np.flatnonzero(prepared.problem.permitted[phrase])
        labels, chance = _labels(chain, prepared, but=phrase), random.random()
        table, row = draw_from(
            {name: factor[allowed] for name, factor in factors.items()},
            [labels[cluster] for cluster in allowed],
            chance,
        )
        before, chain.clusters[phrase] = labels[chain.clusters[phrase]], allowed[row]
        text = prepared.phrases.texts[prepared.sampled[phrase]]
        yield Draw(text, "", formula, table, chance, before, labels[allowed[row]])


def word_draws(sampler: Sampler, prepared: Preparation, task: Task, seed: int) -> Iterator[Draw]:
    random = np.random.default_rng(seed)
    chain, learning = Conditionals(sampler, False, random), task.split()[0].reviews
    labels = _labels(chain, prepared)
    for review, word, factors in chain.of_words():
        chance = random.random()
        table, row = draw_from(factors, labels, chance)
        spelling, text = prepared.vocabulary.spellings[word], text_of(learning[review])
        yield Draw(spelling, text, _WORD, table, chance, None, labels[row])


def _labels(chain: Conditionals, prepared: Preparation, but: int = -1) -> list[str]:
    """Each cluster's number and commonest phrase, leaving out the one that is being drawn."""
    best = [(0, "(empty)")] * prepared.problem.clusters
    counts, texts = prepared.phrases.counts, prepared.phrases.texts
    for phrase, (row, cluster) in enumerate(zip(prepared.sampled, chain.clusters, strict=True)):
        if phrase != but:
            best[cluster] = max(best[cluster], (int(counts[row]), texts[row]))
    return [f"{number}: {text}" for number, (_, text) in enumerate(best, 1)]
