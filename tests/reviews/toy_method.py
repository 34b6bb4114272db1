"""A method that is unlike the word-level ones in every way that the interface allows.

Its phrases are clauses, and change with every sweep. It pays no heed to pins.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from core._archive import require, saved
from core.reviews import Diagnosis, Keyphrase, Review, Sampling
from core.reviews._data.clauses import cutter
from core.reviews._data.phrases import Phrases
from core.reviews._data.properties import Properties, by_mentions
from core.reviews._methods import MethodInfo
from core.reviews._methods.base import Method, Move, Quantity, Run
from core.reviews._methods.fitted import Fitted, Reader, Reading, Scorer

# A subject's word, its side, its kind and its aspect.
SUBJECTS = [
    ("food", "+", None, "meal"),
    ("portions", "-", None, "meal"),
    ("staff", "+", None, "people"),
    ("price", "+", None, None),
    ("wait", "-", "request", "people"),
    ("place", "+", "general", None),
    ("table", "-", None, None),
]
PHRASES_A_SUBJECT = 8
vectors_of = HashingVectorizer(n_features=2**12, alternate_sign=False).transform


def clauses_of(review):
    return cutter(("en",)).cut([review]).texts


@dataclass
class ToyReader(Reader):
    phrases: Phrases
    properties: Properties

    def read(self, reviews):
        clauses = [clause for review in reviews for clause in clauses_of(review)]
        likeness = (vectors_of([*clauses, ""]) @ vectors_of(self.phrases.texts).T).toarray()[:-1]
        columns = [self.properties.members(n) for n in range(len(self.properties.ids))]
        support = np.column_stack([likeness[:, rows].max(axis=1) for rows in columns]).clip(0, 1)
        sizes, spans, *_ = cutter(("en",)).cut(reviews)
        scores = [part.max(axis=0, initial=0) for part in np.split(support, sizes.cumsum()[:-1])]
        return Reading(np.array(scores), sizes, spans, support)

    def top_words(self):
        return self.properties.labels


@saved("ToyScorer")
@dataclass(frozen=True)
class ToyScorer(Scorer):
    texts: tuple

    def reader(self, phrases, properties):
        return ToyReader(phrases, properties)

    def vectors(self, rows):
        return sparse.csr_array(vectors_of(self.texts))[rows]

    def with_phrases(self, added):
        return replace(self, texts=(*self.texts, *added.texts))

    def check(self, phrases):
        require(len(self.texts) == len(phrases), "sizes differ")


class ToyRun(Run):
    phases, warnings = ("draft", "refine"), ()
    quantities = {"properties": Quantity("Properties"), "share": Quantity("Share", (0, 1))}  # noqa: RUF012
    sweep = 0

    def __init__(self, task, sweep):
        self.task, self.sweep = task, sweep

    def advance(self, sweeps, progress, stop):
        goal = 6 if sweeps is None else self.sweep + sweeps
        while self.sweep < goal and not stop.is_set():
            progress("Counting", self.sweep, goal)
            self.sweep += 1
        return "stopped" if stop.is_set() else "budget"

    def traces(self, most):
        rows = [
            (chain, sweep, self.phases[sweep > 2], sweep + chain, 1 / sweep)
            for chain in range(1, self.task.settings.chains + 1)
            for sweep in range(1, self.sweep + 1)
        ]
        return pd.DataFrame(rows, columns=["chain", "sweep", "phase", *self.quantities])

    def diagnosis(self):
        return Diagnosis("converged", "Nothing is left to chance.")

    def draft(self, sweep, chain):
        phrases, subjects = self.phrases_at(self.sweep if sweep is None else sweep)
        labels = [f"about the {SUBJECTS[subject][0]}" for subject in subjects]
        return phrases.to_frame(np.arange(len(phrases))).assign(cluster=subjects + 1, label=labels)

    def moves(self, chain):
        moves = [Move(2, ("meal",), ("food", "portions")), Move(4, ("cost", "price"), ("price",))]
        return [move for move in moves if move.sweep <= self.sweep]

    def state(self):
        return {"sweep": np.array(self.sweep)}

    def phrases_at(self, sweep):
        said = Counter(clause for review in self.task.corpus for clause in clauses_of(review))
        subject_of, uses = {}, []
        for subject, (word, side, *_) in enumerate(SUBJECTS):
            about = [c for c, _ in said.most_common() if word in c and c not in subject_of]
            for clause in about[sweep % 5 :][:PHRASES_A_SUBJECT]:
                subject_of[clause] = subject_of[Keyphrase(clause, side).id] = subject
                uses += [Review("", "", (Keyphrase(clause, side),))] * said[clause]
        phrases = Phrases.of(uses)
        return phrases, np.array([subject_of[identity] for identity in phrases.ids])

    def finish(self, progress):
        phrases, subjects = self.phrases_at(self.sweep)
        kept, cluster_of = by_mentions(subjects, phrases.counts)
        words, _, kinds, aspects = zip(*(SUBJECTS[subject] for subject in kept), strict=True)
        properties = Properties(
            cluster_of,
            np.full(len(phrases), 0.8),
            [str(number) for number in range(1, len(kept) + 1)],
            [f"about the {word}" for word in words],
            np.full(len(kept), 0.7),
            kinds,
            aspects,
            1 / (1 + abs(kept[:, None] - kept)),
        )
        return Fitted(
            method=self.task.method,
            settings=self.task.settings,
            sampling=Sampling(len(phrases), self.sweep, 2, "budget", "converged", "It is."),
            phrases=phrases,
            properties=properties,
            scorer=ToyScorer(phrases.texts),
            mined=True,
            language="en",
        )


class ToyMethod(Method):
    def start(self, task, progress):
        return ToyRun(task, 0)

    def resume(self, task, state):
        return ToyRun(task, int(state["sweep"]))


class ToyRow(MethodInfo):
    def load(self):
        return ToyMethod()


ROW = ToyRow("", "Toy", "Clauses by their subject.", unused=("coupling",))
