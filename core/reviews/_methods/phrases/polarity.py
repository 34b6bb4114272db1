"""Whether a clause approves or disapproves: a lexicon, corrected by the corpus's pros and cons."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from core._archive import require, saved
from core.reviews._data.arrays import Flags, Floats, Integers, Sparse
from core.reviews._methods.word_topics.vocabulary import Tokens, Vocabulary
from core.text.lang.en.lexicon import is_noun, lexicon
from core.text.lang.en.opinion_words import FILLERS, NEGATIONS

_WISHES = frozenset(["could", "should", "wish"])  # "could be better" is as bad as "not good"
_HEDGES = frozenset(["too", "only", "bit", "little", "somewhat", "sometimes"])
_GOOD_TO_DENY = ("beat", "complain", "complaint", "fault", "happier", "regret", "trouble")
_REACH = 5  # the words that a negation covers
_LEXICON_WEIGHT = 3.5
_NEGATION_WEIGHT, _WISH_WEIGHT = -2.2, -1.0
_NEGATED_PRAISE, _NEGATED_BLAME = -0.3, -1.8  # times the word's own weight
_STIFFNESS = 2.0
_ON_BOTH_SIDES = 0.04  # the share of its examples that a noun must have on its lesser side
_NEUTRAL_TRUST = 0.15


@saved("Polarity")
@dataclass(frozen=True, eq=False)
class Polarity:
    """Logistic regression, in which each term has one weight as it stands and one when negated."""

    negations: Flags
    weights: Floats

    def __post_init__(self) -> None:
        require(self.weights.shape == (2 * len(self.negations),), "the weights are of other words")

    @classmethod
    def learn(
        cls, vocabulary: Vocabulary, examples: Sequence[tuple[Tokens, Integers]]
    ) -> "Polarity":
        """`examples` are texts with their signs, of which 0 teaches nothing."""
        negations, leanings = vocabulary.among(NEGATIONS | _WISHES), lexicon()
        plain = _LEXICON_WEIGHT * np.array([leanings.get(w, 0.0) for w in vocabulary.spellings])
        negated = plain * np.where(plain > 0, _NEGATED_PRAISE, _NEGATED_BLAME)
        negated[vocabulary.among(_GOOD_TO_DENY)] = -_NEGATED_BLAME * _LEXICON_WEIGHT
        plain[negations] = _NEGATION_WEIGHT
        plain[vocabulary.among(_WISHES)] = _WISH_WEIGHT
        weights = np.r_[plain, negated]
        signs = np.concatenate([signs for _, signs in examples])
        if (signs > 0).any() and (signs < 0).any():
            features = sparse.vstack([_features(texts, negations) for texts, _ in examples], "csr")
            learnable = np.r_[~negations, ~vocabulary.among(FILLERS) & (negated == 0)]
            fitted = _fit(features[signs != 0], signs[signs != 0], weights, learnable)
            # That most people fault the battery must not outweigh a "great battery".
            neutral = _two_sided_nouns(vocabulary, features, signs) & (plain == 0)
            neutral |= vocabulary.among(FILLERS - _HEDGES - _WISHES)
            weights = fitted * np.where(np.tile(neutral, 2), _NEUTRAL_TRUST, 1)
        return cls(negations, weights.astype(np.float32))

    def log_odds(self, tokens: Tokens) -> Floats:
        """Of approval, for each text."""
        return np.asarray(_features(tokens, self.negations) @ self.weights)


def _features(tokens: Tokens, negations: Flags) -> Sparse:
    places = np.arange(len(tokens.terms))
    negates = np.r_[negations, False][tokens.terms]
    latest = np.maximum.accumulate(np.where(negates, places, -_REACH - 1))
    in_reach = (places - latest <= _REACH) & (tokens.texts[latest.clip(0)] == tokens.texts)
    negated = in_reach & ~negates
    return sparse.hstack([tokens.counts(~negated), tokens.counts(negated)], format="csr").sign()


def _two_sided_nouns(vocabulary: Vocabulary, features: Sparse, signs: Integers) -> Flags:
    pros, cons = (((signs == sign) @ features).reshape(2, -1).sum(axis=0) for sign in (1, -1))
    chosen = np.minimum(pros, cons) > _ON_BOTH_SIDES * (pros + cons)
    chosen[chosen] = list(map(is_noun, compress(vocabulary.spellings, chosen)))
    return np.asarray(chosen)


def _fit(features: Sparse, signs: Integers, prior: Floats, learnable: Flags) -> Floats:
    from scipy.optimize import minimize  # slow to import, and predicting does without it

    # Each side counts for half, so that a word is no praise for being in a corpus of mostly pros.
    balance = len(signs) / 2 / np.where(signs > 0, (signs > 0).sum(), (signs < 0).sum())
    used = np.intersect1d(features.indices, np.flatnonzero(learnable))
    signed, start = (features[:, used] * signs[:, None]).tocsr(), signs * (features @ prior)

    def loss(change: Floats) -> tuple[float, Floats]:
        margins = start + signed @ change
        value = _STIFFNESS * (change**2).sum() / 2 - (balance * log_expit(margins)).sum()
        return value, _STIFFNESS * change - signed.T @ (balance * expit(-margins))

    weights = prior.copy()
    if len(used):
        found = minimize(loss, np.zeros(len(used)), jac=True, method="L-BFGS-B", tol=1e-6)
        weights[used] += found.x
    return weights
