"""A vector for each form: from the embedding model, or from how the corpus uses its words."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from core.reviews._data.arrays import (
    Floats,
    Integers,
    Sparse,
    blocks,
    count_rows,
    to_bytes,
    unit_rows,
)
from core.reviews._data.phrases import Phrases
from core.reviews._methods.phrase_groups.forms import Forms
from core.reviews._methods.word_topics.vocabulary import Vocabulary
from core.text.lang.en.lexicon import is_noun
from core.text.lang.en.opinion_words import BLAME, PRAISE, VAGUE, aspect_words

Embed = Callable[[Sequence[str]], Floats]

# These nouns go with any aspect, and "call quality" is not nearer to "build quality" for them.
_LIGHT = """
ability capabilities capability experience feature features function functions level option options
performance quality system time times use
"""
_LIGHT_NOUNS = frozenset(_LIGHT.split())
_NOUN_WEIGHT = 0.5
_GENERAL_PHRASES = 20
_FRAMES = {"{subject} {gist}": 0.5, "The {subject}: {phrase}.": 0.5, "{phrase}": 0.3}
_MOST_WORDS = 5000

_CONTEXT_DIMENSIONS = 64
_SPELLING_DIMENSIONS = 192
_CONTEXT_SHARE = 0.5
_USES_TO_TRUST = 3
_GENERALITY = 3.0
_PHRASE_CONTEXT_WEIGHT = 2  # a phrase says more of a word's aspect than a clause does


class Meanings(NamedTuple):
    """Directions in bytes, in one space."""

    forms: Integers
    words: Integers  # the vocabulary's first terms


def embedded_meanings(
    forms: Forms, phrases: Phrases, vocabulary: Vocabulary, embed: Embed
) -> Meanings:
    """The gist's embedding, drawn towards its nouns: "clear screen" is no "clear voice"."""
    nouns = sorted(_nouns(forms))
    columns = {noun: column for column, noun in enumerate(nouns)}
    rows = [[columns[word] for word in about if word in columns] for about in forms.gists]
    form_nouns = count_rows(rows, len(nouns))
    general = np.flatnonzero(forms.general)
    usual = [np.flatnonzero(forms.of_phrase == form)[:_GENERAL_PHRASES] for form in general]
    parts = [
        [" ".join(about) for about in forms.gists],
        nouns,
        vocabulary.spellings[:_MOST_WORDS],
        sorted(VAGUE),
        *([phrases.texts[row] for row in rows] for rows in usual),
    ]
    vectors = np.split(embed(list(chain(*parts))), np.cumsum(list(map(len, parts[:-1]))))
    gists, noun_vectors, words, vague, *general_vectors = vectors
    for form, members in zip(general, general_vectors, strict=True):
        gists[form] = members.mean(axis=0)

    # What all of a domain's phrases share, and what all short vague words share, is no meaning.
    centre = (gists.sum(axis=0) + noun_vectors.sum(axis=0) + vague.sum(axis=0)) / (
        len(gists) + len(nouns) + len(vague)
    )
    vagueness = unit_rows(vague.mean(axis=0, keepdims=True) - centre)

    def distinctive(rows: Floats) -> Floats:
        return np.asarray(unit_rows(rows - centre - (rows - centre) @ vagueness.T * vagueness))

    noun_vectors = distinctive(noun_vectors)
    of_forms = [
        to_bytes(
            distinctive(gists[rows]) + _NOUN_WEIGHT * unit_rows(form_nouns[rows] @ noun_vectors)
        )
        for rows in blocks(np.arange(len(gists)))
    ]
    return Meanings(np.vstack(of_forms), to_bytes(distinctive(words)))


def meanings_in_context(
    forms: Forms, phrases: Phrases, subject: str, embed: Embed, chosen: Integers
) -> Floats:
    """The same forms said of the thing under review, which tells what "light" or "tips" means."""
    _, usual = np.unique(forms.of_phrase, return_index=True)
    wordings = [
        {
            "subject": subject,
            "gist": " ".join(forms.gists[form]) or "overall",
            "phrase": phrases.texts[usual[form]].lower(),
        }
        for form in chosen
    ]
    vectors = embed([frame.format_map(wording) for frame in _FRAMES for wording in wordings])
    framed = vectors.reshape(len(_FRAMES), len(chosen), -1)
    views = [unit_rows(view - view.mean(axis=0)) for view in framed]
    return np.tensordot(np.array(list(_FRAMES.values()), np.float32), views, axes=1)


def counted_meanings(forms: Forms, vocabulary: Vocabulary, clauses: Sparse) -> Meanings:
    """A weighted sum over the gist's words, each being its spelling and the company it keeps."""
    form_terms = vocabulary.tokens(forms.gists).counts().sign()
    content = np.flatnonzero(vocabulary.among(aspect_words(list(vocabulary.spellings))))
    contexts = sparse.vstack([clauses.sign(), form_terms * _PHRASE_CONTEXT_WEIGHT**0.5]).tocsr()
    used = np.union1d(form_terms.indices, np.arange(vocabulary.topical))
    words = np.hstack(
        [
            _company(contexts[:, used], contexts[:, content]) * _CONTEXT_SHARE**0.5,
            _spellings([vocabulary.terms[number] for number in used]) * (1 - _CONTEXT_SHARE) ** 0.5,
            np.zeros((len(used), 1)),  # a dimension for general praise and blame
        ],
        dtype=np.float32,
    )
    weights = np.log(2 + form_terms.T @ forms.counts) * (1 + 1.5 * vocabulary.among(_nouns(forms)))
    form_terms = (form_terms * weights.astype(np.float32)).tocsr()[:, used]
    of_forms = np.vstack(
        [to_bytes(form_terms[r] @ words) for r in blocks(np.arange(len(forms.gists)))]
    )
    of_forms[forms.general, -1] = 1
    words[vocabulary.among(PRAISE | BLAME)[used], -1] = _GENERALITY
    return Meanings(of_forms, to_bytes(words[: vocabulary.topical]))


def _nouns(forms: Forms) -> set[str]:
    distinct = {word for about in forms.gists for word in about} - _LIGHT_NOUNS
    return set(filter(is_noun, distinct))


def _company(wanted: Sparse, others: Sparse) -> Floats:
    """Positive pointwise mutual information with the words of the same clause, reduced by SVD."""
    from sklearn.utils.extmath import randomized_svd  # slow to import

    together = (wanted.T @ others).tocoo()
    if min(together.shape) < 2 * _CONTEXT_DIMENSIONS:  # too little text to learn company from
        return np.zeros((together.shape[0], _CONTEXT_DIMENSIONS))
    smoothed = together.sum(axis=0) ** 0.75
    expected = together.sum(axis=1)[together.row] * smoothed[together.col] / smoothed.sum()
    trust = together.data / (together.data + 2)
    together.data = np.maximum(0, np.log(together.data / expected)) * trust
    left, sizes, _ = randomized_svd(together.tocsr(), _CONTEXT_DIMENSIONS, n_iter=3, random_state=0)
    vectors = unit_rows(left * np.sqrt(sizes))
    uses = wanted.sum(axis=0)[:, None]  # a word that is seen once or twice is known by its spelling
    return np.asarray(unit_rows(vectors - vectors.mean(axis=0)) * uses / (uses + _USES_TO_TRUST))


def _spellings(terms: Sequence[str]) -> Floats:
    """Random projections of letter trigrams, so that a misspelling lands near its word."""
    numbers: dict[str, int] = {}
    rows = [
        [numbers.setdefault(f" {name} "[n : n + 3], len(numbers)) for n in range(len(name))]
        for name in terms
    ]
    directions = np.random.default_rng(0).standard_normal((len(numbers), _SPELLING_DIMENSIONS))
    return np.asarray(unit_rows(count_rows(rows, len(numbers)) @ directions))
