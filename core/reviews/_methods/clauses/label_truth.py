"""How far the words of a label are borne out by a property's clauses."""

from typing import NamedTuple

import numpy as np

from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers, Sparse, dense, unit_rows
from core.reviews._methods.clauses.text.features import Features
from core.reviews._methods.clauses.text.subject_words import JUDGEMENTS

_CLAUSES_READ = 300
_SYNONYMS = 0.75  # the cosine of two words' vectors
_HELPFUL = 0.15  # the share of the clauses that must have a word, for it to help a label
_CLAIMING_NOTHING = JUDGEMENTS | {"time", "times"}


class Truth(NamedTuple):
    """An entry for each label. A synonym counts for half of the word itself."""

    share: Floats  # of the clauses that have all its words, and deny what it denies
    fit: Floats  # up for each word that many of them have, and down for each that few do
    claims: Integers  # its words that do more than judge, and one more if it denies


def measure_truth(labels: list[str], clauses: Sparse, features: Features) -> Truth:
    """`clauses` have a column for each term, and then one for each term negated."""
    tokens, known = features.terms.tokens(labels), features.terms
    terms = np.unique(tokens.terms[tokens.terms != NOWHERE])
    is_free = known.among(known.languages.function_words | _CLAIMING_NOTHING)[terms]
    if known.languages.codes != ("en",):  # where no list says which words only judge
        is_free |= features.weights[terms] == 0
    claims = dense(tokens.present()[:, terms]) * ~is_free
    denials = dense(tokens.by_negation()[:, len(known) + terms]) * claims
    denies = denials.any(axis=1)
    unknown = np.bincount(tokens.clauses, tokens.terms == NOWHERE, len(labels))
    held = _words_held(terms, clauses, features)
    borne_out = [
        (claims @ (1 - has.T) == 0) & (~denies[:, None] | (denials @ denied.T > 0))
        for has, denied in held
    ]
    shares = np.mean([has.mean(axis=0) for has, _ in held], axis=0)
    subject = (claims * shares * features.can_name[terms]).max(axis=1, initial=0)
    return Truth(
        np.mean(borne_out, axis=(0, 2)) * (subject > 0) * (unknown == 0),
        subject + claims @ (np.sqrt(shares) - np.sqrt(_HELPFUL)) - unknown / 2,
        claims.sum(axis=1) + denies + unknown,
    )


def are_synonyms(first: Integers, second: Integers, features: Features) -> Flags:
    """(first, second), for terms that tell a subject."""
    known = len(features.word_vectors)
    rows, columns = (
        unit_rows(features.word_vectors[terms.clip(max=known - 1)])
        * ((terms < known) & (features.weights[terms] > 0))[:, None]
        for terms in (first, second)
    )
    return np.asarray(rows @ columns.T > _SYNONYMS)


def _words_held(
    terms: Integers, clauses: Sparse, features: Features
) -> list[tuple[Floats, Floats]]:
    """Whether each clause has each term, and whether it denies it. Then the same with synonyms."""
    clauses, width = clauses[:: clauses.shape[0] // _CLAUSES_READ + 1], len(features.terms)
    used = np.unique(clauses.indices % width)
    is_same = terms[:, None] == used
    is_alike = is_same | are_synonyms(terms, used, features)
    denied = clauses[:, width + used]
    said = clauses[:, used] + denied
    matches = (match.T.astype(np.float32) for match in (is_same, is_alike))
    return [(np.sign(said @ match), np.sign(denied @ match)) for match in matches]
