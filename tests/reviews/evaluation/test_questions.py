from dataclasses import replace

import numpy as np
import pytest

from core.reviews import Corpus, Keyphrase, Review
from core.reviews._data.phrases import Phrases
from core.reviews._evaluation.parts import split
from core.reviews._evaluation.questions import on_labels, on_listed_phrases, on_listed_properties

LISTS = [["tasty"], ["tasty", "cheap"], ["tasty"], ["yummy"], ["cheap"], []]
CORPUS = Corpus(
    tuple(
        Review(str(number), "text", tuple(Keyphrase(text, "+") for text in listed))
        for number, listed in enumerate(LISTS)
    )
)
PHRASES = Phrases.of(CORPUS)
ALL = np.arange(3)
MANY = Corpus(tuple(Review(str(number), "text") for number in range(200)))


def ids(corpus):
    return {review.id for review in corpus}


def test_unlisted_phrases_share_the_weight_of_the_listed_ones_by_frequency():
    asked = on_listed_phrases(CORPUS, PHRASES, ALL)

    assert PHRASES.texts == ["tasty", "cheap", "yummy"]
    assert asked.reviews.tolist() == [0, 1, 2, 3, 4]  # the last lists nothing
    assert asked.weights[:2] == pytest.approx(np.array([[1, 2 / 3, 1 / 3], [1, 1, 2]]))
    assert asked.truth[:2].tolist() == [[True, False, False], [True, True, False]]


def test_a_listed_phrase_makes_its_paraphrases_true():
    properties = {"+tasty": "food", "+yummy": "food", "+cheap": "price"}
    asked = on_listed_properties(CORPUS, PHRASES, ALL, properties)

    assert asked.reviews.tolist() == [0, 2, 3, 4]  # the second has nothing false to be asked
    assert asked.truth[2].tolist() == [True, False, True]


def test_gold_labels_are_asked_of_labelled_reviews_only():
    golds = [("food",), None, ()]
    corpus = Corpus(tuple(replace(r, gold=gold) for r, gold in zip(CORPUS, golds, strict=False)))
    asked = on_labels(corpus, [(0, "food"), (1, "price")])

    assert asked.reviews.tolist() == [0, 2]
    assert asked.truth.tolist() == [[True, False], [False, False]]


def test_the_split_is_the_thesis_and_follows_the_seed():
    parts = split(MANY, None, seed=0)

    assert list(map(len, parts)) == [100, 30, 70]
    assert set().union(*map(ids, parts)) == ids(MANY)
    assert parts == split(MANY, None, seed=0) != split(MANY, None, seed=1)


@pytest.mark.parametrize("labelled", [20, 120])
def test_labelled_reviews_go_to_the_test_set_and_no_method_sees_a_label(labelled):
    corpus = MANY._with(replace(r, gold=("a",)) if int(r.id) < labelled else r for r in MANY)
    training, development, test = split(corpus, None, seed=0)

    assert (len(test), sum(bool(review.gold) for review in test)) == (70, min(labelled, 70))
    assert {review.gold for review in (*training, *development)} == {None}


def test_reviews_with_no_body_are_not_tested():
    corpus = MANY._with(replace(r, text=" ") if int(r.id) % 2 else r for r in MANY)
    training, development, test = split(corpus, None, seed=0)

    assert len(training) == 100
    assert {review.text for review in (*development, *test)} == {"text"}
