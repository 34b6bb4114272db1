"""What the model observes of a clause: a vector for its subject, and cues to its stance."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from core._archive import require, saved
from core.reviews._data.arrays import NOWHERE, Flags, Floats, Sparse, unit_rows
from core.reviews._methods.clauses.stances import STANCES
from core.reviews._methods.clauses.text.encoding import BY_NAME
from core.reviews._methods.clauses.text.heads import Head
from core.reviews._methods.clauses.text.terms import Terms, Tokens

_FAINTEST_CUE = 1e-6


class Observed(NamedTuple):
    """A row for each clause."""

    vectors: Floats
    cues: Floats  # the likelihood of each stance
    present: Sparse  # its terms
    has_subject: Flags  # it has a word that does more than judge


@saved("ClauseEncoderPart")
@dataclass(frozen=True, eq=False)
class EncoderPart:
    """How an encoder's vector of a clause enters its features."""

    name: str
    subject: Head  # its part of the subject vector
    stance: Head

    def __post_init__(self) -> None:
        require(self.name in BY_NAME, "no such encoder")


@saved("ClauseFeatures")
@dataclass(frozen=True, eq=False)
class Features:
    terms: Terms
    weights: Floats  # how far each term tells a subject
    can_name: Flags  # whether it can name one alone
    word_vectors: Floats  # (the first terms, dimensions)
    usual_contexts: Floats  # the same shape: what the encoder adds, on average, to such a clause
    origin: Floats
    word_cues: Floats  # (2 × terms, stances), as log likelihoods: plain, then negated
    cue_bias: Floats
    possible: Floats  # of the stances, by the side that the user gave
    encoder: EncoderPart | None

    def __post_init__(self) -> None:
        require(self.weights.shape == (len(self.terms),), "the weights are of other words")
        require(self.can_name.shape == self.weights.shape, "sizes differ")
        require(self.word_cues.shape == (2 * len(self.terms), len(STANCES)), "cues of other words")
        require(self.word_vectors.shape == self.usual_contexts.shape, "sizes differ")
        require(self.word_vectors.shape[1:] == self.origin.shape, "sizes differ")

    def observe(self, tokens: Tokens, embedded: Floats | None = None) -> Observed:
        """From the words alone, if the clauses' vectors by the encoder are not given."""
        present = tokens.present()
        weighted = self.weighted(present)[:, : len(self.word_vectors)]
        has_subject = present @ self.weights > 0
        has_subject[tokens.clauses[tokens.terms == NOWHERE]] = True
        if embedded is None or self.encoder is None:
            vectors = weighted @ self._vectors_with_contexts
            vectors -= self.origin
            vectors[np.diff(weighted.indptr) == 0] = 0
            logits = tokens.by_negation() @ self.word_cues + self.cue_bias
        else:
            vectors = weighted @ self.word_vectors + self.encoder.subject.logits(embedded)
            vectors -= self.origin
            logits = self.encoder.stance.logits(embedded)
        cues = (softmax(logits, axis=1) + _FAINTEST_CUE) * self.possible
        return Observed(unit_rows(vectors), cues.astype(np.float32), present, has_subject)

    def weighted(self, present: Sparse) -> Sparse:
        """Each clause's subject words, as a row of length 1."""
        weighted = unit_rows((present * self.weights).tocsr())
        weighted.eliminate_zeros()
        return weighted

    @cached_property
    def _vectors_with_contexts(self) -> Floats:
        return np.asarray(self.word_vectors + self.usual_contexts, dtype=np.float32)
