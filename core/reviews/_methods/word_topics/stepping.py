"""The word-level sampler's draws, in the words of the corpus."""

from collections.abc import Iterator

import numpy as np

from core.reviews._data.clauses import text_of
from core.reviews._methods.base import Task
from core.reviews._methods.draws import Draw, draw_from
from core.reviews._methods.word_topics.preparation import Preparation
from core.reviews._sampler import Sampler
from core.reviews._sampler.conditionals import Conditionals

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


def phrase_draws(
    sampler: Sampler, prepared: Preparation, from_start: bool, seed: int
) -> Iterator[Draw]:
    random = np.random.default_rng(seed)
    chain = sampler.conditionals(from_start, random)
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
    chain, learning = sampler.conditionals(False, random), task.split()[0].reviews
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
