"""A vector for each form: from the embedding model, or from how the corpus uses its words."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from core.reviews._arrays import Floats, Sparse, count_rows, to_bytes, unit_rows
from core.reviews._grouping.forms import VAGUE, Forms
from core.reviews._opinion_words import aspect_words
from core.reviews._phrases import Phrases
from core.reviews._vocabulary import Vocabulary
from core.text.tagging import tag

Embed = Callable[[Sequence[str]], Floats]

# These nouns go with any aspect, and "call quality" is not nearer to "build quality" for them.
_LIGHT = """
ability capabilities capability experience feature features function functions level option options
performance quality system time times use
"""
_LIGHT_NOUNS = frozenset(_LIGHT.split())
_NOUN_WEIGHT = 0.5
_GENERAL_PHRASES = 20
_BLOCK = 10_000

_CONTEXT_DIMENSIONS = 64
_SPELLING_DIMENSIONS = 192
_CONTEXT_SHARE = 0.5
_PHRASE_CONTEXT_WEIGHT = 2  # a phrase says more of a word's aspect than a clause does


def embedded_meanings(forms: Forms, phrases: Phrases, embed: Embed) -> NDArray[np.int8]:
    """The gist's embedding, drawn towards its nouns: "clear screen" is no "clear voice"."""
    nouns = sorted(_nouns(forms))
    columns = {noun: column for column, noun in enumerate(nouns)}
    rows = [[columns[word] for word in about if word in columns] for about in forms.gists]
    form_nouns = count_rows(rows, len(nouns))
    vectors = embed([*(" ".join(about) for about in forms.gists), *nouns, *sorted(VAGUE)])
    gists, noun_vectors, vague = np.split(vectors, np.cumsum([len(rows), len(nouns)]))
    for form in np.flatnonzero(forms.placeable):
        if not forms.gists[form]:
            usual = np.flatnonzero(forms.of_phrase == form)[:_GENERAL_PHRASES]
            gists[form] = embed([phrases.texts[row] for row in usual]).mean(axis=0)

    # What all of a domain's phrases share, and what all short vague words share, is no meaning.
    centre = vectors.mean(axis=0)
    vagueness = unit_rows(vague.mean(axis=0, keepdims=True) - centre)

    def distinctive(rows: Floats) -> Floats:
        return np.asarray(unit_rows(rows - centre - (rows - centre) @ vagueness.T * vagueness))

    noun_vectors = distinctive(noun_vectors)
    return _by_blocks(
        len(gists),
        lambda block: (
            distinctive(gists[block]) + _NOUN_WEIGHT * unit_rows(form_nouns[block] @ noun_vectors)
        ),
    )


def counted_meanings(forms: Forms, vocabulary: Vocabulary, clauses: Sparse) -> NDArray[np.int8]:
    """A weighted sum over the gist's words, each being its spelling and the company it keeps."""
    form_terms = vocabulary.tokens(forms.gists).counts().sign()
    content = np.flatnonzero(vocabulary.among(aspect_words(list(vocabulary.spellings))))
    contexts = sparse.vstack([clauses.sign(), form_terms * _PHRASE_CONTEXT_WEIGHT**0.5]).tocsr()
    used = np.unique(form_terms.indices)
    word_vectors = np.hstack(
        [
            _company(contexts[:, used], contexts[:, content]) * _CONTEXT_SHARE**0.5,
            _spellings([vocabulary.terms[number] for number in used]) * (1 - _CONTEXT_SHARE) ** 0.5,
        ]
    )
    weights = np.log(2 + form_terms.T @ forms.counts) * (1 + 1.5 * vocabulary.among(_nouns(forms)))
    word_vectors = (word_vectors * weights[used, None]).astype(np.float32)
    form_terms = form_terms[:, used]
    vectors = _by_blocks(len(forms.gists), lambda block: form_terms[block] @ word_vectors)
    is_general = np.array([not about for about in forms.gists]) & forms.placeable
    return np.hstack([vectors, is_general[:, None]], dtype=np.int8)


def _nouns(forms: Forms) -> set[str]:
    distinct = {word for about in forms.gists for word in about} - _LIGHT_NOUNS
    return {word for word in distinct if tag([word])[0].startswith("NN")}


def _by_blocks(count: int, vectors: Callable[[slice], Floats]) -> NDArray[np.int8]:
    blocks = (slice(start, start + _BLOCK) for start in range(0, count, _BLOCK))
    return np.vstack([to_bytes(vectors(block)) for block in blocks])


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
    return np.asarray(unit_rows(vectors - vectors.mean(axis=0)))


def _spellings(terms: Sequence[str]) -> Floats:
    """Random projections of letter trigrams, so that a misspelling lands near its word."""
    numbers: dict[str, int] = {}
    rows = [
        [numbers.setdefault(f" {name} "[n : n + 3], len(numbers)) for n in range(len(name))]
        for name in terms
    ]
    directions = np.random.default_rng(0).standard_normal((len(numbers), _SPELLING_DIMENSIONS))
    return np.asarray(unit_rows(count_rows(rows, len(numbers)) @ directions))
