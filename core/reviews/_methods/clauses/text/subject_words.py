"""Which of a corpus's words can say what a clause is about."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from scipy.special import expit

from core.reviews._data.arrays import NOWHERE, Flags, Floats, Sparse
from core.reviews._methods.clauses.text.heads import shipped_heads
from core.reviews._methods.clauses.text.sample import Sample
from core.reviews._methods.clauses.text.terms import Languages, Terms
from core.text.lang.connectives import connectives_of
from core.text.lang.en.opinion_words import BLAME, LIGHT, OF_THE_WHOLE, PRAISE, VAGUE
from core.text.lang.en.tagging import tag
from core.text.lang.en.word_classes import NO_THINGS

JUDGEMENTS = PRAISE | BLAME

_EMPTY = JUDGEMENTS | VAGUE | OF_THE_WHOLE | NO_THINGS - {"friend", "friends"}
_MOST_WORDS = 5000
_BY_PART_OF_SPEECH = {"NN": 1.0, "JJ": 0.8, "VB": 0.6}
_OF_ANY_OTHER_PART = 0.2
_LEAST_LIKELY_SUBJECT = 0.35
_PRIOR_USES, _PRIOR_AGREEMENT = 2, 0.2
_LIGHT_AGREEMENT, _LIGHT_WEIGHT = 0.85, 0.4  # of the usual agreement, and of the usual weight
_COMMON_WORDS = 100
_POINTED_AT = 0.003  # the share of reviews with "this X", times the share of X's uses that are so
_BRAND_REVIEWS, _BRAND_CAPITALS, _BRAND_GENERAL = 0.05, 0.3, 0.3  # shares


def corpus_terms(languages: Languages, said: Sequence[list[str]]) -> tuple[Terms, int]:
    """The corpus's commonest words and their number, then the words that are known in advance."""
    common = [word for word, _ in Counter(chain.from_iterable(said)).most_common(_MOST_WORDS)]
    known = sorted(languages.function_words)
    if "en" in languages.codes:
        known += [*sorted(_EMPTY), *shipped_heads().words]
    return Terms.of(languages, [*common, *known]), len(Terms.of(languages, common))


def aptness(terms: Terms, multilingual_vectors: Floats | None) -> Floats:
    """From 0, for a word that only judges or links, to 1 for a noun."""
    languages = terms.languages
    apt = np.array([word[0].isalpha() and len(word.encode()) > 1 for word in terms.spellings], "f4")
    apt *= ~terms.among(languages.function_words)
    if "en" in languages.codes:
        apt *= ~terms.among(_EMPTY)
    if multilingual_vectors is not None:
        likely = expit(shipped_heads().subjects.logits(multilingual_vectors)[:, 0])
        apt[: len(likely)] *= likely * (likely >= _LEAST_LIKELY_SUBJECT)
    elif languages.codes == ("en",):
        apt *= [word.isascii() or len(word) > 3 for word in terms.spellings]
        parts = (tag([word])[0][:2] for word in terms.spellings)
        apt *= [_BY_PART_OF_SPEECH.get(part, _OF_ANY_OTHER_PART) for part in parts]
    return apt


def weigh(
    terms: Terms, present: Sparse, apt: Floats, contexts: Floats | None
) -> tuple[Floats, Flags]:
    """How far each term tells a subject, and whether it can name one alone.

    A word tells more the rarer it is, and the more its clauses' `contexts` agree with each other.
    """
    uses = present.sum(axis=0).clip(1)
    weights = apt * np.sqrt(np.log1p(present.shape[0] / uses))
    is_light = terms.among(LIGHT) & ("en" in terms.languages.codes)
    if contexts is not None:
        cosines = (((present.T @ contexts) ** 2).sum(axis=1) - uses).clip(0)  # of all pairs
        pairs = uses * (uses - 1) + _PRIOR_USES
        agreement = np.sqrt((cosines + _PRIOR_USES * _PRIOR_AGREEMENT / uses) / pairs)
        common = np.argsort(-uses * (apt > 0), kind="stable")[:_COMMON_WORDS]
        is_light |= agreement < _LIGHT_AGREEMENT * np.median(agreement[common])
        weights *= agreement
    weights *= np.where(is_light, _LIGHT_WEIGHT, 1)
    return weights.astype(np.float32), (weights > 0) & ~is_light


def product_words(
    sample: Sample,
    said: Sequence[list[str]],
    terms: Terms,
    present: Sparse,
    apt: Floats,
    general: Floats,
) -> Flags:
    """The nouns and names for the thing under review: "this app", "love Acme".

    `general` is each clause's chance of judging the whole thing.
    """
    pointing = connectives_of(terms.languages.codes).pointing.split("|")
    pointed = terms.find([b for text in said for a, b in pairwise(text) if a in pointing])
    pointed_at = np.bincount(pointed[pointed != NOWHERE], minlength=len(terms))
    uses, reviews = present.sum(axis=0).clip(1), max(1, int((sample.sizes > 0).sum()))
    strength = pointed_at**2 / reviews / uses * (apt > 0) * (pointed_at >= 3)
    is_noun = strength >= max(_POINTED_AT, strength.max() / 10)

    written = (word for text in sample.texts for word in text.split()[1:])
    capitalized = terms.find([word.lower() for word in written if word.istitle()])
    capitals = np.bincount(capitalized[capitalized != NOWHERE], minlength=len(terms)) / uses
    alone = present @ ((apt > 0) & ~is_noun) == 1
    is_brand = (alone * general) @ present > _BRAND_GENERAL * (alone @ present + 1)
    is_brand &= (capitals >= _BRAND_CAPITALS) & (uses >= _BRAND_REVIEWS * reviews)
    is_brand &= "de" not in terms.languages.codes  # which gives every noun a capital
    is_brand |= terms.among(frozenset((r.product or "").lower() for r in sample.reviews))
    return np.asarray((is_noun | is_brand) & (apt > 0))
