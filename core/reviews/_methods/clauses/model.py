"""The fitted model, which finds the posterior of any clause's subject and stance."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core._archive import require, saved
from core.reviews._data.arrays import Floats, Integers
from core.reviews._methods.clauses.preparation import Preparation
from core.reviews._methods.clauses.sampler.estimate import Estimate
from core.reviews._methods.clauses.stances import STANCES, stance_posterior, with_listed_sides
from core.reviews._methods.clauses.text.features import Features, Observed
from core.reviews._methods.clauses.topics import Topics

GENERAL = -1  # the last subject, which is the product as a whole

_PRIOR_USES = 2
_KEY_SHARE = 0.2  # of a word's clauses that one subject must have, for the word to name it


class Posterior(NamedTuple):
    about: Floats  # (clauses, subjects)
    stances: Floats  # (clauses, stances)


@saved("ClauseModel")
@dataclass(frozen=True, eq=False)
class ClauseModel:
    features: Features
    topics: Topics
    membership: Floats  # (topics, subjects)
    lifts: Floats  # (stances, topics)
    moods: Floats
    word_subjects: Integers  # for each term, the subject of most of its clauses
    word_shares: Floats  # and the share of them that it has

    def __post_init__(self) -> None:
        require(self.lifts.shape == (len(STANCES), len(self.topics)), "sizes differ")
        require(len(self.membership) == len(self.topics), "sizes differ")
        require(self.topics.centres.shape[1:] == self.features.origin.shape, "sizes differ")
        require(
            self.word_subjects.shape == self.word_shares.shape == self.features.weights.shape,
            "sizes",
        )
        require((self.word_subjects < self.membership.shape[1]).all(), "no such subject")

    @classmethod
    def of(cls, prepared: Preparation, estimate: Estimate, observed: Observed) -> "ClauseModel":
        topics = len(prepared.topics)
        subjects = np.zeros((topics, estimate.subjects.max() + 2), dtype=np.float32)
        subjects[prepared.specific, estimate.subjects] = 1
        subjects[prepared.general, GENERAL] = 1
        lifts = np.ones((len(STANCES), topics), dtype=np.float32)
        lifts[:, prepared.specific] = estimate.lifts
        about = prepared.topics.posterior(observed.vectors) @ subjects[:, :GENERAL]
        uses = observed.present.sum(axis=0)[:, None]
        shares = observed.present.T @ about / (uses + _PRIOR_USES)
        shares *= prepared.features.can_name[:, None]
        return cls(
            prepared.features,
            prepared.topics,
            subjects,
            lifts,
            estimate.moods,
            shares.argmax(axis=1).astype(np.int32),
            shares.max(axis=1).astype(np.float32),
        )

    def posterior(self, observed: Observed, sizes: Integers, signs: Integers) -> Posterior:
        """`sizes` are the reviews' numbers of clauses, and `signs` those of listed phrases."""
        topical = self.topics.posterior(observed.vectors)
        topical[~observed.has_subject] = 0
        likelihoods = with_listed_sides(observed.cues, signs) * (1 + topical @ (self.lifts.T - 1))
        about = topical @ self.membership
        about[~observed.has_subject, GENERAL] = 1
        # The model gives a clause one subject, but a key word names a second.
        clauses, terms = observed.present.nonzero()
        is_key = self.word_shares[terms] >= _KEY_SHARE
        clauses, terms = clauses[is_key], terms[is_key]
        np.maximum.at(about, (clauses, self.word_subjects[terms]), np.sqrt(self.word_shares[terms]))
        return Posterior(about, stance_posterior(likelihoods, sizes, self.moods))
