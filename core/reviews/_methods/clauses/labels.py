"""Naming a property in its reviewers' words."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.reviews._data.arrays import Flags, Floats, Sparse, unit_rows
from core.reviews._methods.clauses.text.features import Features
from core.reviews._methods.clauses.text.subject_words import JUDGEMENTS
from core.reviews._methods.clauses.text.terms import Languages
from core.text.lang import LANGUAGES
from core.text.lang.connectives import connectives_of
from core.text.tokens import Token, whole_words

_CLAUSES_READ, _FINALISTS = 400, 16
_LONGEST, _LONGEST_PART = 7, 5  # words
_SYNONYMS = 0.6  # the cosine of two words' vectors
TRUE_SHARE, WORD_COST = 0.12, 0.04
_OPENERS = "a|an|the|its|it's|it is|it was|this|my|our|their|very|really|so|also|plus|just|now"
_PERSONAL = re.compile(r"(?i)\d|@|https?:|www\.|[()\[\]\"“”*/]|\b(i|i'm|i've|we|my|our|you|your)\b")


class Members(NamedTuple):
    """A property's clauses, the surest first."""

    texts: Sequence[str]
    present: Sparse
    in_main_language: Flags


def choose_labels(
    properties: Sequence[Members],
    signs: Sequence[int],
    features: Features,
    support: Callable[[list[str]], Floats],
) -> list[str]:
    """Each is checked: read alone, as `support` does, a label must say its own property."""
    finalists = [_finalists(members, features) for members in properties]
    texts = list(dict.fromkeys(text for merits in finalists for text in merits))
    said = dict(zip(texts, support(texts), strict=True))
    labels, taken = [], set()
    for number, (merits, sign) in enumerate(zip(finalists, signs, strict=True)):
        checked = {text: merit + said[text][number] for text, merit in merits.items()}
        ranked = sorted(checked, key=checked.__getitem__, reverse=True)
        gists = [(sign, _gist(text, features)) for text in ranked]
        best = next((n for n, gist in enumerate(gists) if gist not in taken), 0)
        taken.add(gists[best])
        labels.append(ranked[best])
    return labels


def _finalists(members: Members, features: Features) -> dict[str, float]:
    """The candidates whose words are true of most of the clauses, with their merits."""
    languages = features.terms.languages
    texts = [
        t for t, is_main in zip(members.texts, members.in_main_language, strict=True) if is_main
    ]
    uses = _candidates((texts or members.texts)[:_CLAUSES_READ], languages)
    candidates = list(uses)
    tokens = features.tokens(candidates)
    present = tokens.present()
    terms = np.unique(present.indices)
    truth = _shares_with(terms, members.present, features)
    is_free = features.terms.among(languages.function_words | JUDGEMENTS)[terms]
    worth = np.where(is_free, 0, np.sqrt(truth) - np.sqrt(TRUE_SHARE))
    best = (present[:, terms] * np.where(features.weights[terms] > 0, truth, 0)).max(axis=1)
    lengths = np.bincount(tokens.clauses, minlength=len(candidates))
    unknown = np.bincount(tokens.clauses[tokens.terms < 0], minlength=len(candidates))
    merits = present[:, terms] @ worth + best.toarray().ravel() if len(terms) else 0 * lengths
    merits = merits - WORD_COST * lengths - unknown / 2
    merits += 0.1 * np.log([uses[text] for text in candidates])
    merits -= [
        0.3 * bool(_PERSONAL.search(text)) + (n == 1) / 2
        for text, n in zip(candidates, lengths, strict=True)
    ]
    return {candidates[n]: merits[n] for n in np.argsort(-merits, kind="stable")[:_FINALISTS]}


def _shares_with(terms: Floats, present: Sparse, features: Features) -> Floats:
    """For each term, the share of the clauses that have it, or a word that means the same."""
    used = np.unique(present.indices)
    same = terms[:, None] == used
    known = len(features.word_vectors)
    vectors = unit_rows(features.word_vectors * (features.weights[:known, None] > 0))
    rows, columns = terms < known, used < known
    same[np.ix_(rows, columns)] |= vectors[terms[rows]] @ vectors[used[columns]].T > 0.75
    exact = (present[:, terms]).mean(axis=0)
    return np.asarray(
        np.sqrt(exact * (present[:, used] @ same.T.astype(np.float32) > 0).mean(axis=0))
    )


def _candidates(clauses: Sequence[str], languages: Languages) -> Counter[str]:
    """Short clauses whole, and the parts that several longer ones share."""
    connectives = connectives_of(languages.codes)
    openers = filter(None, [*connectives[:2], _OPENERS if "en" in languages.codes else ""])
    space = r"[\s,]+" if LANGUAGES[languages.codes[0]].spaced else r"[\s,、]*"
    opening = re.compile(rf"(?i)^\W*(?:(?:{'|'.join(openers) or '(?!)'}){space})*")
    wholes: Counter[str] = Counter()
    parts: Counter[str] = Counter()
    for clause in clauses:
        text = opening.sub("", clause)
        tokens = whole_words(text)
        if tokens:
            text = text[: tokens[-1].end]
            if len(tokens) <= _LONGEST:
                wholes[_cased(text, languages)] += 1
            parts.update({_cased(part, languages): 1 for part in _parts(text, tokens, languages)})
    shared = Counter({part: (count + 1) // 2 for part, count in parts.items() if count >= 3})
    return (wholes | shared) or Counter([_cased(min(clauses, key=len), languages)])


def _parts(text: str, tokens: list[Token], languages: Languages) -> Iterator[str]:
    lowered = [token.text.lower().replace("’", "'") for token in tokens]
    can_end = [word not in languages.function_words for word in lowered]
    for first, token in enumerate(tokens):
        before = lowered[max(0, first - 4) : first]
        is_denied = not languages.negations.isdisjoint(before)
        if (can_end[first] or lowered[first] in languages.negations) and not is_denied:
            for last in range(first + 1, min(first + _LONGEST_PART, len(tokens))):
                if can_end[last]:
                    yield text[token.start : tokens[last].end]


def _cased(text: str, languages: Languages) -> str:
    text = " ".join(text.split())
    return text if "de" in languages.codes else text.lower()


def _gist(label: str, features: Features) -> frozenset[str]:
    languages = features.terms.languages
    said = languages.words([label])[0]
    telling = [word for word in said if word not in languages.function_words | JUDGEMENTS]
    return frozenset(languages.stems(telling or said))
