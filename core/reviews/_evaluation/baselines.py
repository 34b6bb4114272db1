"""The thesis's five baselines (section 3.3.1), and one that always says yes."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

import numpy as np
from sklearn.linear_model import LogisticRegression

from core._progress import Progress, available_cores
from core.reviews._data.arrays import Flags, Floats, Integers, Sparse, dense, membership
from core.reviews._data.phrases import Phrases, phrases_in_texts
from core.reviews._evaluation.measures import PhraseScores
from core.reviews._evaluation.parts import Parts
from core.reviews._methods.thesis.preparation import Vocabulary


class Baselines:
    """Answers for the test set and the first `asked` phrases.

    `cluster_of` gives phrases their clusters, and any other phrase is a cluster by itself. So
    with no clusters the cluster baselines are the phrase baselines.
    """

    def __init__(
        self, parts: Parts, phrases: Phrases, asked: int, threads: int | None = None
    ) -> None:
        self._parts, self._phrases, self._asked = parts, phrases, asked
        self._threads = threads or available_cores()

    def blind(self, chance: float) -> PhraseScores:
        """Yes with this chance, whatever the review. It is measured in expectation."""
        said = np.broadcast_to(chance, (len(self._parts.test), self._asked))
        return PhraseScores(said, said)

    def in_text(self, cluster_of: Mapping[str, str]) -> PhraseScores:
        """Yes where the text has the phrase, or another of its cluster, word for word."""
        members, columns = self._clusters(cluster_of)
        counts = dense(self._occurrences @ members)[:, columns]
        return PhraseScores(counts, (counts > 0).astype(np.float32))

    def classifier(self, cluster_of: Mapping[str, str], progress: Progress) -> PhraseScores:
        """A maximum entropy classifier on word counts, for each cluster."""
        members, columns = self._clusters(cluster_of)
        listed = dense(self._phrases.listings(self._parts.training) @ members) > 0
        chances = np.empty((len(self._parts.test), listed.shape[1]), dtype=np.float32)
        with ThreadPoolExecutor(self._threads) as pool:
            # One round at a time, so that a stop does not wait for all the rest.
            for first in range(0, listed.shape[1], self._threads):
                progress("Training classifiers", first, listed.shape[1])
                clusters = slice(first, first + self._threads)
                found = pool.map(partial(_classify, *self._word_counts), listed.T[clusters])
                chances[:, clusters] = np.transpose(list(found))
        return PhraseScores(chances[:, columns], (chances[:, columns] > 0.5).astype(np.float32))

    def _clusters(self, cluster_of: Mapping[str, str]) -> tuple[Sparse, Integers]:
        """The members of the clusters that hold an asked phrase, and each asked phrase's column."""
        numbers: dict[str | int, int] = {}
        groups = np.array(
            [
                numbers.setdefault(cluster_of.get(phrase, row), len(numbers))
                for row, phrase in enumerate(self._phrases.ids)
            ]
        )
        columns = groups[: self._asked]
        return membership(groups, len(numbers))[:, : columns.max() + 1], columns

    @cached_property
    def _occurrences(self) -> Sparse:
        return phrases_in_texts(self._phrases.texts, [r.full_text for r in self._parts.test])

    @cached_property
    def _word_counts(self) -> tuple[Sparse, Sparse]:
        """Of the training and the test set, over the words that the topics are made of."""
        training, test = (
            [r.full_text for r in part] for part in (self._parts.training, self._parts.test)
        )
        vocabulary = Vocabulary.of(training, ())
        topical = slice(vocabulary.topical)
        return vocabulary.counts(training)[:, topical], vocabulary.counts(test)[:, topical]


def _classify(training: Sparse, test: Sparse, positive: Flags) -> Floats:
    if positive.all() or not training.nnz:
        return np.full(test.shape[0], positive.mean())
    # liblinear penalises the intercept too, which a large scale all but undoes.
    classifier = LogisticRegression(
        solver="liblinear", intercept_scaling=10, tol=0.01, random_state=0
    )
    return np.asarray(classifier.fit(training, positive).predict_proba(test)[:, 1])
