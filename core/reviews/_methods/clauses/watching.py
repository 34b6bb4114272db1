"""A chain's draws as people watch them: a draft of the properties, and their splits and merges."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from core.reviews._data.arrays import NOWHERE, Floats, Integers, dense, membership
from core.reviews._data.corpus import Keyphrase, Review
from core.reviews._data.phrases import POLARITIES, Phrases
from core.reviews._methods.base import Move
from core.reviews._methods.clauses.finishing import word_merits
from core.reviews._methods.clauses.preparation import Preparation
from core.reviews._methods.clauses.sampler.chain import Draw
from core.reviews._methods.clauses.selection import Claim, select
from core.reviews._methods.clauses.stances import PRAISE
from core.reviews._methods.clauses.text.sample import Sample

_NAMING_WORDS = 2
_LONGEST_SHOWN = 60  # characters
_MOST_SHOWN = 3000
_LEAST_PART = 0.005  # of the clauses, for a split or a merge to be told


class Watcher:
    """Subjects go by their most telling words, as labels are chosen only at the end."""

    def __init__(self, prepared: Preparation, sample: Sample, most: int | None) -> None:
        self._prepared, self._sample, self._most = prepared, sample, most

    def name(self, topics: Integers) -> str:
        merits = self._merits[:, topics].sum(axis=1)
        best = np.argsort(-merits, kind="stable")[:_NAMING_WORDS]
        return ", ".join(self._prepared.features.terms.spellings[term] for term in best)

    def claim_name(self, claim: Claim, subjects: Integers) -> str:
        side = claim.kind or POLARITIES[claim.sign] or ""
        return f"“{side} {self.name(np.flatnonzero(subjects == claim.subject))}”".replace("“ ", "“")

    def draft(self, draw: Draw) -> pd.DataFrame:
        phrases, topics, stances = self._phrases
        subjects, numbers = draw.subjects[topics], np.zeros(len(phrases), dtype=int)
        names = [""]
        for claim in select(self._prepared, draw.subjects, draw.counts, self._most):
            numbers[(subjects == claim.subject) & np.isin(stances, claim.stances)] = len(names)
            names.append(self.name(np.flatnonzero(draw.subjects == claim.subject)))
        rows = np.flatnonzero(numbers)
        labels = [names[number] for number in numbers[rows]]
        return phrases.to_frame(rows).assign(cluster=numbers[rows], label=labels)

    def moves(self, sweep: int, before: Draw, after: Draw) -> Iterator[Move]:
        """A subject that became several, or several that became one, each of some size."""
        topics, shares = len(before.subjects), self._prepared.problem.shares
        old, new = (membership(draw.subjects, topics) for draw in (before, after))
        passed = dense(old.T @ (new * shares[:, None])) >= _LEAST_PART

        def names(draw: Draw, subjects: Sequence[int] | Integers) -> tuple[str, ...]:
            return tuple(self.name(np.flatnonzero(draw.subjects == s)) for s in subjects)

        for subject in np.flatnonzero(passed.sum(axis=1) > 1).tolist():
            yield Move(sweep, names(before, [subject]), names(after, passed[subject].nonzero()[0]))
        for subject in np.flatnonzero(passed.sum(axis=0) > 1).tolist():
            parts = passed[:, subject].nonzero()[0]
            yield Move(sweep, names(before, parts), names(after, [subject]))

    @cached_property
    def _topics(self) -> Integers:
        """Each text's likeliest, or NOWHERE."""
        problem = self._prepared.problem
        odds = problem.fits * problem.shares[problem.candidates]
        best = np.take_along_axis(problem.candidates, odds.argmax(axis=1)[:, None], 1)[:, 0]
        return np.where(odds.max(axis=1) > 1, best, NOWHERE)

    @cached_property
    def _merits(self) -> Floats:
        features, members = (
            self._prepared.features,
            membership(self._topics, self._prepared.problem.topics),
        )
        present = features.terms.tokens(self._sample.texts).present()
        return word_merits(present, dense(members), features.weights)

    @cached_property
    def _phrases(self) -> tuple[Phrases, Integers, Integers]:
        """The listed phrases, or else short clauses, with the topic and stance of each."""
        sample, stances = self._sample, self._prepared.problem.cues.argmax(axis=1)
        sides = np.where(stances == PRAISE, 1, -1) * self._prepared.has_signs
        signs = np.r_[sides[: sample.clauses], sample.signs[sample.clauses :]]
        rows = np.flatnonzero(self._topics != NOWHERE)
        listed = rows[rows >= sample.clauses]
        short = [row for row in rows.tolist() if len(sample.texts[row]) <= _LONGEST_SHOWN]
        rows = np.asarray(listed if len(listed) else short or rows)[:_MOST_SHOWN]
        said = [Keyphrase(sample.texts[row], POLARITIES[signs[row]]) for row in rows.tolist()]
        row_of = {phrase.id: row for phrase, row in zip(said, rows, strict=True)}
        phrases = Phrases.of(Review("", "", (phrase,)) for phrase in said)
        rows = np.array([row_of[identity] for identity in phrases.ids], dtype=int)
        return phrases, self._topics[rows], stances[rows]
