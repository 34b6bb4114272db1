"""Fitting the features to a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from core._progress import Progress
from core.reviews._data.arrays import NOWHERE, Flags, Floats, Sparse, unit_rows
from core.reviews._data.corpus import Side
from core.reviews._methods.clauses.stances import COMPLAINT, PRAISE, RATING_LEVELS, REQUEST, STANCES
from core.reviews._methods.clauses.text import subject_words
from core.reviews._methods.clauses.text.encoding import Encoding
from core.reviews._methods.clauses.text.features import EncoderPart, Features, Observed
from core.reviews._methods.clauses.text.heads import Head, shipped_heads
from core.reviews._methods.clauses.text.sample import Sample
from core.reviews._methods.clauses.text.terms import Terms, Tokens

_DIMENSIONS = 128
_CLAUSE_WEIGHT = 1.25  # of the encoder's vector of a clause, where its words' vectors have 1

_POSSIBLE = {None: [1, 1, 1, 1], "cons": [0.05, 1e-6, 1, 1], "pros": [0.05, 1, 1e-6, 1e-6]}
_PRIOR_USES = 2  # shrinks what is averaged over a rare word's clauses
_SPELLING_DIMENSIONS, _COMPANY_DIMENSIONS, _COMPANY_WEIGHT = 512, 64, 0.7
_CUE_STIFFNESS = 2.0
_PLAIN_SIDE = 5.0  # the log odds of praise in a listed pro, or under the highest rating
_UNASKED = -3.0  # the log likelihood of a request where no word is known to make one


class Encodings(NamedTuple):
    clauses: Encoding
    words: Encoding


class Learned(NamedTuple):
    features: Features
    observed: Observed  # of the sample
    general: Floats  # for each clause, the chance that it judges the whole thing


def learn_features(
    sample: Sample, side: Side | None, encodings: Encodings | None, progress: Progress
) -> Learned:
    said = sample.languages.words(sample.texts)
    terms, seen = subject_words.corpus_terms(sample.languages, said)
    tokens = terms.tokens(sample.texts)
    present, (word_cues, cue_bias) = tokens.present(), _known_cues(terms)
    logits = tokens.by_negation() @ word_cues + cue_bias
    general: Floats = np.zeros(len(said))
    if encodings is None:
        embedded = None
        apt = subject_words.aptness(terms, None)
        meanings = _counted_meanings(
            terms.spellings[:seen], (present * (apt > 0)).tocsr()[:, :seen]
        )
        word_cues += _corrected_cues(tokens, *_evidence_of_sides(sample, logits))
    else:
        meanings = encodings.words.vectors(terms.spellings[:seen], progress, "Embedding the words")
        apt = subject_words.aptness(terms, None if terms.languages.codes == ("en",) else meanings)
        embedded = _Embedded.of(sample, encodings.clauses, progress)
        general = embedded.general
        # So that the words alone can stand in for the encoder, where a file is too large for it.
        word_cues += _corrected_cues(tokens, embedded.logits - logits, np.ones(len(said)))

    is_product = subject_words.product_words(sample, said, terms, present, apt, general)
    contexts = np.zeros((len(said), 0), np.float32) if embedded is None else embedded.contexts
    weights, can_name = subject_words.weigh(
        terms, present, apt * ~is_product, embedded.contexts if embedded else None
    )
    meanings = unit_rows(meanings - meanings.mean(axis=0))
    if embedded is not None:  # what a word shares with the product, or with any word, is no subject
        vagueness = meanings[apt[:seen] == 0].sum(axis=0, keepdims=True)
        meanings = _without(meanings, np.vstack([meanings[is_product[:seen]], vagueness]))
    weighted = unit_rows((present * weights).tocsr())[:, :seen]
    origin, axes = _principal_axes(
        np.hstack([weighted @ meanings, _CLAUSE_WEIGHT * contexts]),
        weighted.sum(axis=1) > 0,
        np.c_[embedded.leaning, sample.in_language[:, 1:]] if embedded else None,
    )
    word_axes, clause_axes = axes[: meanings.shape[1]], _CLAUSE_WEIGHT * axes[meanings.shape[1] :]
    uses = present[:, :seen].sum(axis=0)[:, None]
    features = Features(
        terms,
        weights,
        can_name,
        meanings @ word_axes,
        present[:, :seen].T @ (contexts @ clause_axes) / (uses + _PRIOR_USES),
        origin,
        word_cues,
        cue_bias,
        np.array(_POSSIBLE[side], dtype=np.float32),
        embedded.part(clause_axes) if embedded else None,
    )
    return Learned(
        features, features.observe(tokens, embedded.vectors if embedded else None), general
    )


@dataclass(frozen=True, eq=False)
class _Embedded:
    """The sample, as an encoder and its shipped heads see it."""

    encoder: str
    vectors: Floats

    @classmethod
    def of(cls, sample: Sample, encoding: Encoding, progress: Progress) -> "_Embedded":
        return cls(encoding.name, encoding.vectors(sample.texts, progress, "Embedding the clauses"))

    @cached_property
    def contexts(self) -> Floats:
        return np.asarray(unit_rows(self.vectors - self.vectors.mean(axis=0)))

    @cached_property
    def logits(self) -> Floats:
        return shipped_heads().stances[self.encoder].logits(self.vectors)

    @property
    def leaning(self) -> Floats:
        return np.tanh((self.logits[:, PRAISE] - self.logits[:, COMPLAINT]) / 2)

    @property
    def general(self) -> Floats:
        return np.asarray(expit(shipped_heads().general[self.encoder].logits(self.vectors)[:, 0]))

    def part(self, axes: Floats) -> EncoderPart:
        subject = Head(self.vectors.mean(axis=0), axes, np.zeros(axes.shape[1], np.float32))
        return EncoderPart(self.encoder, subject, shipped_heads().stances[self.encoder])


def _known_cues(terms: Terms) -> tuple[Floats, Floats]:
    cues = np.zeros((2, len(terms), len(STANCES)), dtype=np.float32)
    bias = np.where(np.array(STANCES) == REQUEST, _UNASKED, 0).astype(np.float32)
    if "en" in terms.languages.codes:
        heads = shipped_heads()
        cues[:, terms.find(heads.words)], bias = heads.word_weights, heads.word_bias
    return cues.reshape(-1, len(STANCES)), bias


def _evidence_of_sides(sample: Sample, logits: Floats) -> tuple[Floats, Floats]:
    """What lists and ratings would add to the cues, and how far each clause is to be believed."""
    levels = sample.levels[sample.review_of]
    sides = np.where(levels == NOWHERE, 0, 2 * levels / (RATING_LEVELS - 1) - 1)
    trust = np.abs(sides) / np.sqrt(sample.sizes[sample.review_of].clip(1))
    sides[sample.clauses :] = sample.signs[sample.clauses :]
    trust[sample.clauses :] = np.abs(sides[sample.clauses :])
    if not (sides.max() > 0 > sides.min()):
        return np.zeros_like(logits), trust
    for is_of_side in (sides > 0, sides < 0):  # or every word would lean to the commoner side
        trust[is_of_side] *= np.sqrt(np.mean(sides != 0) / 2 / is_of_side.mean())
    leaning = (logits[:, PRAISE] - logits[:, COMPLAINT]) * np.sign(sides)
    lacking = np.sign(sides) * (_PLAIN_SIDE - leaning).clip(0, _PLAIN_SIDE)
    changes = np.zeros_like(logits)
    changes[:, PRAISE], changes[:, COMPLAINT] = lacking / 2, -lacking / 2
    return changes, trust


def _corrected_cues(tokens: Tokens, changes: Floats, trust: Floats) -> Floats:
    from sklearn.linear_model import Ridge  # slow to import

    ridge = Ridge(_CUE_STIFFNESS, fit_intercept=False, solver="lsqr", tol=1e-3)
    return np.asarray(ridge.fit(tokens.by_negation(), changes, trust + 1e-9).coef_.T, np.float32)


def _counted_meanings(spellings: Sequence[str], present: Sparse) -> Floats:
    """With no encoder, a word is its spelling and the company that it keeps."""
    from sklearn.feature_extraction.text import HashingVectorizer
    from sklearn.utils.extmath import randomized_svd

    letters = HashingVectorizer(
        analyzer="char_wb", ngram_range=(4, 5), n_features=_SPELLING_DIMENSIONS, dtype=np.float32
    )
    columns = unit_rows(sparse.csr_array(present.T))
    size = min(_COMPANY_DIMENSIONS, *columns.shape)
    uses = present.sum(axis=0)
    vectors, values, _ = randomized_svd(columns * np.log1p(uses)[:, None], size, random_state=0)
    company = _COMPANY_WEIGHT * unit_rows(vectors * values) * (uses / (uses + _PRIOR_USES))[:, None]
    return np.hstack([letters.transform(spellings).toarray(), company]).astype(np.float32)


def _without(vectors: Floats, directions: Floats) -> Floats:
    basis = np.linalg.qr(directions.T)[0]
    return np.asarray(vectors - vectors @ basis @ basis.T, dtype=np.float32)


def _principal_axes(vectors: Floats, used: Flags, ignored: Floats | None) -> tuple[Floats, Floats]:
    """The origin and axes of a space with no direction for what is `ignored`: stance, language."""
    if used.any():
        vectors, ignored = vectors[used], None if ignored is None else ignored[used]
    mean = vectors.mean(axis=0)
    centred = vectors - mean
    if ignored is not None:
        centred = _without(centred, ignored.T @ centred)
    centred = unit_rows(centred)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :_DIMENSIONS].astype(np.float32)
    return mean @ axes, np.ascontiguousarray(axes)
