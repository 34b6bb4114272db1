import numpy as np

from core.reviews._methods.clauses import quick


def counted(texts):
    letters = quick.TermCounter(lambda run: ["abé".index(c) for c in run if c in "abé"], 3)
    return letters.count(quick.Runs.of(texts)).toarray().tolist()


def test_terms_are_counted_in_each_text():
    assert counted([" b aa\tb", "", "é\ud83d a x"]) == [[2, 2, 0], [0, 0, 0], [1, 0, 1]]
    assert counted([]) == []


def test_counts_are_the_same_once_the_runs_are_forgotten(monkeypatch):
    monkeypatch.setattr(quick, "_MOST_RUNS_REMEMBERED", 2)
    assert counted(["a b ab ba", "bb a"]) == [[3, 3, 0], [1, 2, 0]]


def test_a_text_has_one_vector_whatever_is_beside_it():
    texts = ["the battery dies fast", "", "great screen", "the screen dies"]
    together = np.hstack(quick.ENGLISH.encode(texts))
    alone = np.vstack([np.hstack(quick.ENGLISH.encode([text])) for text in texts])
    np.testing.assert_allclose(together, alone, atol=1e-5)
