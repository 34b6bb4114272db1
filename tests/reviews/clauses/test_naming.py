"""Twins, and the wordings that a finding may be given."""

import numpy as np
import pytest

from core import reviews
from core.reviews._methods.clauses.candidates import Group, candidates, shares_of
from core.reviews._methods.clauses.quick import ENGLISH as QUICK
from core.reviews._methods.clauses.quick import QuickMatcher
from core.reviews._methods.clauses.themes import choose_themes
from core.reviews._methods.clauses.twins import heads
from core.text.languages import ENGLISH, LANGUAGES


def pair_odds(size, **pairs):
    odds = np.full((size, size), -3.0)
    for (one, other), value in pairs.items():
        rows = ord(one) - ord("a"), ord(other) - ord("a")
        odds[rows] = odds[rows[::-1]] = value
    return odds


def test_twins_go_by_the_largest():
    odds = pair_odds(4, ab=2, bc=1, ac=0.5)
    assert heads(odds, np.array([5.0, 9, 20, 30])).tolist() == [2, 2, 2, 3]


def test_a_small_finding_does_not_bridge_two_large_ones():
    odds = pair_odds(3, ab=5, bc=4)
    assert heads(odds, np.array([50.0, 3, 40])).tolist() == [0, 0, 2]


def test_findings_that_may_not_join_stay_apart_through_a_twin_of_both():
    odds = pair_odds(3, ab=5, bc=4, ac=-np.inf)
    assert heads(odds, np.array([1.0, 50, 1])).tolist() == [1, 1, 2]


def test_a_finding_of_stop_words_alone_gets_a_theme_of_its_own():
    german, said = LANGUAGES["de"], ["Akku leer", "und so"]
    matcher = QuickMatcher.untaught(german, said)
    encoded = [matcher.encode([text]) for text in said]
    groups = [
        Group([text], each, each.vectors[0], each.vectors, 1, [], german, {})
        for text, each in zip(said, encoded, strict=True)
    ]
    assert [name is None for name in choose_themes(groups, german, matcher)] == [False, True]


def offered(texts):
    encoded = QUICK.encode(texts)
    centre = encoded.vectors.mean(axis=0)
    usual = shares_of(texts, ENGLISH)
    return candidates(Group(texts, encoded, centre, encoded.vectors, 1, [], ENGLISH, usual))


def test_a_written_label_names_nothing_that_the_reviewers_do_not():
    found = offered(["waiter was rude", "such rude waiters", "and our waiter so rude to us"])
    written = [text for text, source in found.items() if source != "clause"]
    assert "Waiters are rude" in written
    assert not [text for text in written if {"staff", "drivers"} & set(text.lower().split())]
    assert found["Our waiter so rude to us"] == "clause"


def test_a_written_statement_takes_the_reviewers_own_subject():
    found = offered(["my tablet freezes", "tablet keeps freezing", "the tablet froze again"])
    adapted = [text for text, source in found.items() if source == "adapted"]
    assert adapted
    assert all(text.startswith("The tablet ") for text in adapted)


@pytest.mark.parametrize(
    ("said", "words"),
    [
        ("app keep crash|app is crash alot|it crashing evrytime|crash crash crash", "app crash"),
        ("delivery very late|late late delivery|delivry is so much late|came late again", "late"),
    ],
)
def test_reviews_in_broken_english_get_a_label_in_good_english(english, said, words):
    texts = [f"{text}{end}" for text in said.split("|") for end in ("", " today", " why")]
    corpus = reviews.Corpus(tuple(reviews.Review(str(n), text) for n, text in enumerate(texts)))
    label = reviews.fit(corpus, sweeps=20).clusters().query("kind != 'general'")["label"].iloc[0]
    assert label.lower() not in {text.lower() for text in texts}
    assert all(word in label.lower() for word in words.split())
