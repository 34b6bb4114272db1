"""Whether a clause approves or disapproves: a lexicon, corrected by the corpus's pros and cons."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from core.reviews._arrays import Flags, Floats, Integers, Sparse
from core.reviews._lexicon import lexicon
from core.reviews._opinion_words import NEGATIONS
from core.reviews._vocabulary import Tokens, Vocabulary

_REACH = 5  # the words that a negation covers
_LEXICON_WEIGHT = 3.0
_NEGATION_WEIGHT = -2.0
_NEGATED_PRAISE, _NEGATED_BLAME = -0.3, -1.8  # times the word's own weight
_STIFFNESS = 1.0


@dataclass(frozen=True, eq=False)
class Polarity:
    """Logistic regression, in which each term has one weight as it stands and one when negated."""

    negations: Flags
    weights: Floats

    @classmethod
    def learn(cls, vocabulary: Vocabulary, examples: Tokens, signs: Integers) -> "Polarity":
        negations = vocabulary.among(NEGATIONS)
        leanings = lexicon()
        plain = _LEXICON_WEIGHT * np.array([leanings.get(w, 0.0) for w in vocabulary.spellings])
        negated = plain * np.where(plain > 0, _NEGATED_PRAISE, _NEGATED_BLAME)
        prior = np.r_[np.where(negations, _NEGATION_WEIGHT, plain), negated]
        features = _features(examples, negations)
        if (signs > 0).any() and (signs < 0).any():
            prior = _fit(features[signs != 0], signs[signs != 0], prior)
        return cls(negations, prior.astype(np.float32))

    def log_odds(self, tokens: Tokens) -> Floats:
        """Of approval, for each text."""
        return np.asarray(_features(tokens, self.negations) @ self.weights)


def _features(tokens: Tokens, negations: Flags) -> Sparse:
    places = np.arange(len(tokens.terms))
    negates = np.r_[negations, False][tokens.terms]
    latest = np.maximum.accumulate(np.where(negates, places, -_REACH - 1))
    negated = (
        (places - latest <= _REACH) & (tokens.texts[latest.clip(0)] == tokens.texts) & ~negates
    )
    return sparse.hstack([tokens.counts(~negated), tokens.counts(negated)], format="csr").sign()


def _fit(features: Sparse, signs: Integers, prior: Floats) -> Floats:
    # Each side counts for half, so that a word is no praise for being in a corpus of mostly pros.
    balance = len(signs) / 2 / np.where(signs > 0, (signs > 0).sum(), (signs < 0).sum())
    used = np.unique(features.indices)
    signed = (features[:, used] * signs[:, None]).tocsr()

    def loss(change: Floats) -> tuple[float, Floats]:
        margins = signed @ (prior[used] + change)
        value = _STIFFNESS * (change**2).sum() / 2 - (balance * log_expit(margins)).sum()
        return value, _STIFFNESS * change - signed.T @ (balance * expit(-margins))

    weights = prior.copy()
    weights[used] += minimize(loss, np.zeros(len(used)), jac=True, method="L-BFGS-B", tol=1e-5).x
    return weights
