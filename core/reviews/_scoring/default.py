"""The default method's prediction: what each clause is about, and whether it approves."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from core.reviews._arrays import Floats, Integers
from core.reviews._sampler import Topics
from core.reviews._scoring.clauses import Clauses
from core.reviews._scoring.polarity import Polarity
from core.reviews._scoring.topical import topic_tokens


@dataclass(frozen=True, eq=False)
class ClauseScorer:
    topics: Topics
    polarity: Polarity
    tones: Integers

    def support(self, clauses: Clauses, vectors: Floats | None) -> Floats:
        about = 1 - np.exp(-topic_tokens(self.topics, clauses))
        return np.asarray(about * self._agreement(clauses)[:, self.tones])

    def worth(self, clauses: Clauses, tone: int) -> Floats:
        return self._agreement(clauses)[:, tone]

    def pool(self, clauses: Clauses, support: Floats) -> Floats:
        return np.asarray(-np.expm1(clauses.totals(np.log1p(-support.clip(0, 0.999)))))

    def _agreement(self, clauses: Clauses) -> Floats:
        """The chance that each clause has the tone 0, 1 and -1, in that order."""
        approval = expit(self.polarity.log_odds(clauses.tokens))
        approval = np.where(clauses.signs == 0, approval, clauses.signs > 0)
        return np.column_stack([np.ones_like(approval), approval, 1 - approval]).astype(np.float32)
