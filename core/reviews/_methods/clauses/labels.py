"""Naming a property in its reviewers' words, with a label that is true of most of its clauses."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers, Sparse, dense, unit_rows
from core.reviews._methods.clauses.label_candidates import candidates
from core.reviews._methods.clauses.text.encoding import Encoding
from core.reviews._methods.clauses.text.features import Features
from core.reviews._methods.clauses.text.subject_words import JUDGEMENTS

_CLAUSES_READ, _CLAUSES_COMPARED, _FINALISTS = 300, 40, 14
_SYNONYMS = 0.75  # the cosine of two words' vectors
_TRUE_ENOUGH = 0.2  # the share of the clauses that must have a word, for it to help a label
_BY_LENGTH = np.array([-9, -0.5, -0.1, 0, 0, -0.05, -0.15, -0.25])  # merits, by number of words
_USUAL, _PERSONAL, _UNKNOWN, _TYPICAL = 0.15, -0.3, -0.5, 1.2  # merits
_PERSONAL_WORDING = re.compile(r"\d|@|://|[()\[\]\"“”*/,]|\b(?:i|i'm|i've|we|my|our|your?)\b")


class Members(NamedTuple):
    """A property's clauses."""

    texts: Sequence[str]
    present: Sparse
    in_main_language: Flags
    sign: int


def choose_labels(
    properties: Sequence[Members],
    features: Features,
    encoding: Encoding | None,
    support: Callable[[list[str]], Floats],
) -> list[str]:
    """Each is checked: read alone, as `support` does, a label must say its own property
    more than any other.

    No two of one side have the same words, where that can be helped.
    """
    finalists = [_finalists(members, features) for members in properties]
    texts = list(dict.fromkeys(text for merits in finalists for text in merits))
    said = dict(zip(texts, _margins(support(texts)), strict=True))
    labels, taken = [], set()
    for number, (members, merits) in enumerate(zip(properties, finalists, strict=True)):
        wordings = list(merits)
        checked = np.array([merit + said[text][number] for text, merit in merits.items()])
        checked += _TYPICAL * _typicality(wordings, members, features, encoding)
        ranked = [wordings[place] for place in np.argsort(-checked, kind="stable")]
        gists = [(members.sign, _gist(text, features)) for text in ranked]
        best = next((place for place, gist in enumerate(gists) if gist not in taken), 0)
        taken.add(gists[best])
        labels.append(ranked[best])
    return labels


def _margins(support: Floats) -> Floats:
    """Each property's support, less half of its strongest rival's."""
    second, first = np.sort(np.c_[support, np.zeros(len(support))], axis=1)[:, -2:].T[:, :, None]
    return np.asarray(support - np.where(support == first, second, first) / 2)


def _finalists(members: Members, features: Features) -> dict[str, float]:
    """The candidates whose words are true of most of the clauses, with their merits."""
    pairs = zip(members.texts, members.in_main_language, strict=True)
    clauses = [text for text, is_main in pairs if is_main] or members.texts
    uses = candidates(clauses[:_CLAUSES_READ], features.terms.languages)
    wordings = list(uses)
    tokens = features.tokens(wordings)
    terms = np.unique(tokens.terms[tokens.terms != NOWHERE])
    present, truth = dense(tokens.present()[:, terms]), _shares_with(terms, members, features)
    is_free = features.terms.among(features.terms.languages.function_words | JUDGEMENTS)[terms]
    merits = present @ np.where(is_free, 0, 1.5 * (np.sqrt(truth) - np.sqrt(_TRUE_ENOUGH)))
    merits += (present * truth * (features.weights[terms] > 0)).max(axis=1, initial=0)
    merits += _BY_LENGTH.take(np.bincount(tokens.clauses, minlength=len(uses)), mode="clip")
    merits += _UNKNOWN * np.bincount(tokens.clauses, tokens.terms == NOWHERE, len(uses))
    merits += _USUAL * np.log(list(uses.values()))
    merits += _PERSONAL * np.array([bool(_PERSONAL_WORDING.search(text)) for text in wordings])
    best = np.argsort(-merits, kind="stable")[:_FINALISTS]
    return {wordings[place]: merits[place] for place in best}


def _shares_with(terms: Integers, members: Members, features: Features) -> Floats:
    """For each term, the share of the clauses that have it. Those with a synonym count in part."""
    used, known = np.unique(members.present.indices), len(features.word_vectors)
    is_same = terms[:, None] == used
    rows, columns = (
        unit_rows(features.word_vectors[some] * (features.weights[some, None] > 0))
        for some in (terms[terms < known], used[used < known])
    )
    is_same[np.ix_(terms < known, used < known)] |= rows @ columns.T > _SYNONYMS
    with_synonym = (members.present[:, used] @ is_same.T.astype(np.float32) > 0).mean(axis=0)
    return np.asarray(np.sqrt(members.present[:, terms].mean(axis=0) * with_synonym))


def _typicality(
    wordings: list[str], members: Members, features: Features, encoding: Encoding | None
) -> Floats:
    """How near each comes to what the clauses say happens, and not only to their subject."""
    if encoding is None or features.encoder is None:
        return np.zeros(len(wordings))
    labels, clauses = (
        unit_rows(encoding.vectors(texts) - features.encoder.subject.centre)
        for texts in (wordings, members.texts[:_CLAUSES_COMPARED])
    )
    return np.asarray(labels @ unit_rows(clauses.mean(axis=0, keepdims=True))[0])


def _gist(label: str, features: Features) -> frozenset[str]:
    languages = features.terms.languages
    said = languages.words([label])[0]
    terms = features.terms.find(said)
    telling = [word for word, term in zip(said, terms, strict=True) if features.weights[term] > 0]
    return frozenset(languages.stems(telling or said))
