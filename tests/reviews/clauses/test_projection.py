from dataclasses import replace

import numpy as np
import pytest

from core.reviews._data.arrays import unit_rows
from core.reviews._methods.clauses.matcher import COMPLAINT, DIMENSIONS, KINDS, Encoded
from core.reviews._methods.clauses.mixture import Mixture
from core.reviews._methods.clauses.projection import NO_PROJECTION, Projection
from core.text.languages import Language


def complaints(vectors):
    logits = np.zeros((len(vectors), len(KINDS) + 1), dtype=np.float32)
    logits[:, COMPLAINT] = 10
    return Encoded(unit_rows(np.asarray(vectors, dtype=np.float32)), logits)


@pytest.fixture(scope="module")
def projection():
    texts = ["zorbpay fails", "quuxcard fails"] * 20
    return Projection.of(texts, complaints(np.ones((len(texts), DIMENSIONS))), "en")


def test_words_part_names_that_the_matcher_cannot_tell_apart(projection):
    texts = ["Zorbpay failed!", "zorbpay fails", "quuxcard fails"]
    first, same, other = projection(texts, complaints(np.ones((3, DIMENSIONS)))).vectors
    assert first @ same == pytest.approx(1, abs=1e-5)
    assert first @ other < 0.85


def test_only_a_word_that_the_fit_never_met_needs_the_stemmer(projection, monkeypatch):
    stemmed = []
    monkeypatch.setattr(Language, "stem", lambda _, word: stemmed.append(word) or word)
    replace(projection)(["zorbpay fails today"], complaints(np.ones((1, DIMENSIONS))))
    assert stemmed == ["today"]


def test_the_saved_words_do_not_keep_the_reviews_order(projection):
    assert list(projection.stem_of) == ["fails", "quuxcard", "zorbpay"]


def test_a_small_corpus_keeps_apart_what_it_never_said(projection):
    unseen = complaints(np.random.default_rng(0).standard_normal((20, DIMENSIONS)))
    vectors = projection(["something else"] * 20, unseen).vectors
    assert np.abs(np.triu(vectors @ vectors.T, 1)).max() < 0.4


def test_with_no_projection_vectors_stay_as_they_are():
    encoded = complaints(np.eye(2, DIMENSIONS))
    np.testing.assert_allclose(NO_PROJECTION(["a", "b"], encoded).vectors, encoded.vectors)


def test_a_clause_takes_in_its_neighbours_but_not_the_next_review():
    joined = Mixture().in_context(np.eye(4, dtype=np.float32), np.array([3, 0, 1]))
    assert (joined > 0).tolist() == [[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]]
    assert joined.argmax(axis=1).tolist() == [0, 1, 2, 3]
