"""Naming a property in its reviewers' words, with a label that its clauses bear out."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.reviews._data.arrays import Floats, Sparse, unit_rows
from core.reviews._methods.clauses.label_candidates import candidates
from core.reviews._methods.clauses.label_truth import are_synonyms, measure_truth
from core.reviews._methods.clauses.selection import Claim
from core.reviews._methods.clauses.text.encoding import Encoding
from core.reviews._methods.clauses.text.features import Features
from core.text.lang.en.lexicon import lexicon
from core.text.lang.en.tagging import is_known, tag
from core.text.lang.en.word_classes import FAILING

_CLAUSES_READ, _CLAUSES_COMPARED = 300, 40
_FINALISTS, _CONTENDERS = 14, 6
_WORDS_LOOKED_AT, _NEAR_THE_LEAD = 6, 0.4
# Shares of a property's clauses that must bear a label out.
_TRUE_ENOUGH, _TRUE_DESPITE_A_RIVAL, _COVERED_BY_A_NOUN = 0.12, 0.4, 0.25
_CLEARLY_SAID = 0.6  # the support that a label gives a property, when it is read as a review
_RIVAL_SAID = 0.4  # the same for another property
_NEARLY = 0.85  # of the most that any finalist gives it, where none gives that much
# What a wording gains.
_BY_LENGTH = np.array([-9, -0.6, -0.2, 0, 0, 0, -0.1, -0.2])
_FOR_USES, _FOR_TYPICALITY, _FOR_ODDNESS = 0.12, 2.0, -0.3
_PERSONAL = re.compile(r"\d|@|://|[()\[\]\"“”*/,$]|\b(?:i|i'm|i've|we|my|our|your?)\b")
_FAULTS = FAILING | {"bug", "bugs", "error", "errors", "glitch", "lag", "scam", "fraud"}


class Members(NamedTuple):
    """A property's clauses."""

    wordings: Sequence[str]  # those that a label may come from
    are_listed: bool  # those are authors' own names for it, which beat a list of key words
    terms: Sparse  # of all, plain and then negated
    word_merits: Floats  # high for a term that is frequent in them, and particular to them
    claim: Claim


class _Finalist(NamedTuple):
    text: str
    merit: float
    truth: float
    only_judges: bool  # it has the subject, and does not say what happens


def choose_labels(
    properties: Sequence[Members],
    features: Features,
    encoding: Encoding | None,
    support: Callable[[list[str]], Floats],
) -> list[str]:
    """`support` reads texts as reviews. No two labels of a side have the same telling words."""
    finalists = [_finalists(members, features, encoding) for members in properties]
    texts = list(dict.fromkeys(finalist.text for some in finalists for finalist in some))
    read = dict(zip(texts, support(texts), strict=True))
    labels, taken = [], set()
    for number, (members, some) in enumerate(zip(properties, finalists, strict=True)):
        choices = list(_choices(some, read, number, members, features))
        gists = [(members.claim.sign, _gist(text, features)) for text in choices]
        unused = [place for place, text in enumerate(choices) if text not in labels] or [0]
        best = next((place for place, gist in enumerate(gists) if gist not in taken), unused[0])
        taken.add(gists[best])
        labels.append(choices[best])
    return labels


def _choices(
    finalists: list[_Finalist],
    read: dict[str, Floats],
    number: int,
    members: Members,
    features: Features,
) -> Iterator[str]:
    """The best first. A broad label that is true beats a telling one that is true of few."""
    ranked = sorted(finalists, key=lambda one: -one.merit - read[one.text][number])
    least = min(_CLEARLY_SAID, _NEARLY * max(read[one.text][number] for one in ranked))
    clear = [one for one in ranked if read[one.text][number] >= least]
    true = []
    for one in clear[:_CONTENDERS]:
        has_rival = np.delete(read[one.text], number).max(initial=0) >= _RIVAL_SAID
        if one.truth >= (_TRUE_DESPITE_A_RIVAL if has_rival else _TRUE_ENOUGH):
            true.append(one)
    yield from (one.text for one in true if not (one.only_judges and members.claim.sign < 0))
    shares = members.terms.mean(axis=0).reshape(2, -1).sum(axis=0) * features.can_name
    words = _telling_words(members.word_merits * features.can_name, features)
    is_english = features.terms.languages.codes == ("en",)
    if is_english and words and members.claim.sign < 0 and shares.max() >= _COVERED_BY_A_NOUN:
        yield from _broad_complaint(words, "requests" if members.claim.kind else "problems")
    yield from (one.text for one in true)
    yield from (one.text for one in clear if one.only_judges and one.truth >= _TRUE_ENOUGH)
    if len(words) > 1 and not members.are_listed:
        yield ", ".join(words)
    yield from (one.text for one in [*clear, *ranked])


def _telling_words(merits: Floats, features: Features) -> list[str]:
    """Up to three that lead the rest, and are no synonyms of each other."""
    terms = np.argsort(-merits, kind="stable")[:_WORDS_LOOKED_AT]
    terms = terms[merits[terms] > _NEAR_THE_LEAD * merits.max()]
    is_repeat = np.tril(are_synonyms(terms, terms, features), -1).any(axis=1)
    return [features.terms.spellings[term] for term in terms[~is_repeat][:3]]


def _broad_complaint(words: list[str], kind: str) -> Iterator[str]:
    parts = {word: tag([word])[0] for word in words}
    nouns = [
        word[:-1] if part == "NNS" and is_known(word[:-1]) else word
        for word, part in parts.items()
        if part.startswith("NN") and word not in _FAULTS
    ]
    if words[0] in _FAULTS or lexicon().get(words[0], 0) < 0:
        yield words[0]
    elif parts[words[0]].startswith("NN"):
        yield f"{' and '.join(nouns[:2])} {kind}"


def _finalists(members: Members, features: Features, encoding: Encoding | None) -> list[_Finalist]:
    uses, usual = candidates(members.wordings[:_CLAUSES_READ], features.terms.languages)
    texts = list(uses)
    truth = measure_truth(texts, members.terms, features)
    lengths = list(map(len, features.terms.languages.words(texts)))
    is_personal = np.array([bool(_PERSONAL.search(text)) for text in texts])
    is_personal &= np.array(list(uses.values())) <= len(members.wordings[:_CLAUSES_READ]) / 2
    oddness = 2 * is_personal + np.array([text not in usual for text in texts]) / 2
    merits = truth.fit + _BY_LENGTH.take(lengths, mode="clip") + _FOR_ODDNESS * oddness
    merits += _FOR_USES * np.log(list(uses.values()))
    ranked = np.argsort(-merits, kind="stable")
    judging = ranked[(truth.claims == 1)[ranked]]
    best = list(dict.fromkeys([*ranked[:_FINALISTS], *judging[:_CONTENDERS]]))
    typical = _typicality([texts[n] for n in best], members, features, encoding)
    return [
        _Finalist(
            texts[n],
            merits[n] + _FOR_TYPICALITY * cosine,
            truth.share[n] * (not is_personal[n]),
            truth.claims[n] < 2,
        )
        for n, cosine in zip(best, typical, strict=True)
    ]


def _typicality(
    texts: list[str], members: Members, features: Features, encoding: Encoding | None
) -> Floats:
    """How near each comes to what the clauses say happens, and not only to their subject."""
    if encoding is None or features.encoder is None:
        return np.zeros(len(texts))
    labels, clauses = (
        unit_rows(encoding.vectors(some) - features.encoder.subject.centre)
        for some in (texts, members.wordings[:_CLAUSES_COMPARED])
    )
    return np.asarray(labels @ unit_rows(clauses.mean(axis=0, keepdims=True))[0])


def _gist(label: str, features: Features) -> frozenset[str]:
    languages = features.terms.languages
    said = languages.words([label])[0]
    terms = features.terms.find(said)
    telling = [word for word, term in zip(said, terms, strict=True) if features.weights[term] > 0]
    return frozenset(languages.stems(telling or said))
