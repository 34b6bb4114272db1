"""Whole joint sweeps of `dtm` beside tomotopy's LDA, on a corpus of the thesis's size."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Protocol

import numpy as np
import tomotopy
from scipy import sparse

from benchmarks.measure import data_folder, report
from core import reviews
from core._progress import silent
from core.reviews._data.arrays import Floats, Sparse
from core.reviews._methods.base import Pins, Task
from core.reviews._methods.thesis.method import DTM
from core.reviews._methods.thesis.model import Topics
from core.reviews._methods.thesis.preparation import Preparation
from core.reviews._methods.thesis.sampler import Sampler
from core.text.english import STOP_WORDS
from core.text.tokens import words

REVIEWS, LENGTH, TOPICS = 1941, 917, 20  # the thesis's restaurant training set
HELD_OUT = 10  # one review in so many
SETTINGS = reviews.Settings(method="dtm", clusters=TOPICS, chains=1, text_sweeps=10)

ROUNDS, SWEEPS_A_ROUND = 5, 20
PEERS_SWEEPS_FOR_TARGETS = (50, 100, 200)
SWEEPS_BETWEEN_CHECKS, MOST_SWEEPS = 10, 3000


class Contender(Protocol):
    def sweep(self, sweeps: int, threads: int) -> None: ...
    def topic_words(self) -> Floats: ...


class Ours:
    """Starts after the first phase, which reads no text."""

    def __init__(self, prepared: Preparation) -> None:
        settings = replace(DTM.sampler_settings(SETTINGS), averaged_sweeps=1)
        self._sampler = Sampler(prepared.problem, settings)
        self._sampler.run(settings.phrase_sweeps, threads=1)

    def sweep(self, sweeps: int, threads: int) -> None:
        self._sampler.run(sweeps, threads=threads)

    def topic_words(self) -> Floats:
        return self._sampler.estimate().topics.words


class Peer:
    """The same tokens and the same priors."""

    def __init__(self, prepared: Preparation) -> None:
        counts, self._words = prepared.problem.words, prepared.vocabulary.topical
        self._model = tomotopy.LDAModel(
            k=TOPICS, alpha=SETTINGS.document_topic_prior, eta=SETTINGS.topic_word_prior, seed=1
        )
        self._model.optim_interval = 0
        for row in range(counts.shape[0]):
            entries = slice(*counts.indptr[row : row + 2])
            tokens = np.repeat(counts.indices[entries], counts.data[entries].astype(int))
            self._model.add_doc(list(map(str, tokens)))
        self._model.train(0, workers=1)

    def sweep(self, sweeps: int, threads: int) -> None:
        self._model.train(sweeps, workers=threads)

    def topic_words(self) -> Floats:
        table = np.full((TOPICS, self._words), 1e-12, dtype=np.float32)
        columns = list(map(int, self._model.used_vocabs))
        table[:, columns] = [self._model.get_topic_word_dist(topic) for topic in range(TOPICS)]
        return table


def long_reviews(data: Path) -> Iterator[reviews.Review]:
    """Runs of real car reviews, joined until they have the thesis's length without stop words."""
    gathered: list[str] = []
    for review in reviews.stream(data / "reviews" / "cars" / "reviews.jsonl"):
        gathered += (word for word in words(review.text) if word not in STOP_WORDS)
        if len(gathered) >= LENGTH:
            yield replace(review, text=" ".join(gathered[:LENGTH]))
            del gathered[:LENGTH]


def prepared_for_dtm(corpus: reviews.Corpus) -> Preparation:
    return DTM.start(Task("dtm", SETTINGS, corpus, corpus, Pins(), 1), silent).prepared


def seconds_of(job: Callable[[], None]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def speed(name: str, prepared: Preparation, threads: int) -> dict[str, object]:
    """The two take turns, so that both meet the same machine. The first turn only warms up."""
    contenders: list[Contender] = [Ours(prepared), Peer(prepared)]
    turns = [
        [seconds_of(partial(each.sweep, SWEEPS_A_ROUND, threads)) for each in contenders]
        for _ in range(1 + ROUNDS)
    ]
    problem = prepared.problem
    ours, peers = problem.tokens * SWEEPS_A_ROUND / np.median(turns[1:], axis=0) / 1e6
    return {
        "corpus": name,
        "tokens": f"{problem.tokens:,}",
        "terms": f"{problem.words.shape[1]:,}",
        "phrases": len(problem.similarity),
        "threads": threads,
        "dtm, million tokens/s": ours,
        "tomotopy": peers,
        "ratio": ours / peers,
    }


def perplexity(topic_words: Floats, held_out: Sparse) -> float:
    """Of half of each review's tokens, with its topics inferred from the other half."""
    seen = sparse.csr_array(held_out, dtype=np.int64, copy=True)
    seen.data = np.random.default_rng(0).binomial(seen.data, 0.5)
    unseen = (held_out - seen).tocoo()
    prior = np.full(TOPICS, SETTINGS.document_topic_prior, dtype=np.float32)
    topics = Topics(topic_words, prior, shared=False)
    mixtures = topics.infer(seen) * seen.sum(axis=1)[:, None] + prior
    mixtures /= mixtures.sum(axis=1, keepdims=True)
    chances = np.einsum("nk,kn->n", mixtures[unseen.row], topic_words[:, unseen.col])
    return float(np.exp(-np.average(np.log(chances), weights=unseen.data)))


def learning_curve(contender: Contender, held_out: Sparse) -> Iterator[tuple[int, float, float]]:
    """Sweeps, seconds of sampling on one thread, and perplexity."""
    seconds = 0.0
    for sweeps in range(SWEEPS_BETWEEN_CHECKS, MOST_SWEEPS + 1, SWEEPS_BETWEEN_CHECKS):
        seconds += seconds_of(partial(contender.sweep, SWEEPS_BETWEEN_CHECKS, 1))
        yield sweeps, seconds, perplexity(contender.topic_words(), held_out)


def time_to_quality(prepared: Preparation, held_out: Sparse) -> Iterator[dict[str, object]]:
    """How long `dtm` takes to predict unseen text as well as the peer does at some sweeps."""
    checks = max(PEERS_SWEEPS_FOR_TARGETS) // SWEEPS_BETWEEN_CHECKS
    ours, reached = learning_curve(Ours(prepared), held_out), (0, 0.0, np.inf)
    for sweeps, seconds, target in islice(learning_curve(Peer(prepared), held_out), checks):
        if sweeps in PEERS_SWEEPS_FOR_TARGETS:
            while reached[2] > target and (point := next(ours, None)):
                reached = point
            yield {
                "perplexity": target,
                "tomotopy, sweeps": sweeps,
                "tomotopy, s": seconds,
                "dtm, sweeps": reached[0],
                "dtm, s": reached[1] if reached[2] <= target else f"not reached: {reached[2]:,.0f}",
            }


def main() -> None:
    data = data_folder(__doc__)
    joined = tuple(islice(long_reviews(data), REVIEWS))
    long = prepared_for_dtm(reviews.Corpus(joined))
    short = prepared_for_dtm(reviews.read(data / "reviews" / "phones" / "train.jsonl"))
    corpora = {f"cars, joined into {REVIEWS:,} reviews": long, "phones": short}
    rows = [speed(name, each, threads) for name, each in corpora.items() for threads in (1, 2)]
    report(f"Joint sweeps of one chain, K = {TOPICS}", rows)

    learnt = prepared_for_dtm(
        reviews.Corpus(tuple(r for n, r in enumerate(joined) if n % HELD_OUT))
    )
    counts = learnt.vocabulary.counts([review.text for review in joined[::HELD_OUT]])
    rows = list(time_to_quality(learnt, counts[:, : learnt.vocabulary.topical]))
    report("Time to a held-out perplexity, on one thread", rows)


if __name__ == "__main__":
    main()
