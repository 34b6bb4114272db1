import pytest

from core.text.runs import runs_of
from core.text.tokens import word_count


def test_runs_are_numbered_once_and_keep_their_texts():
    runs = runs_of(["b a\tb", "", "é\ud83d a"])
    said = [(text, runs.distinct[n]) for text, n in zip(runs.texts, runs.numbers, strict=True)]
    assert [pair for pair in said if pair[1]] == [(0, "b"), (0, "a"), (0, "b"), (2, "é?"), (2, "a")]
    assert len(set(runs.distinct)) == len(runs.distinct)


def test_no_texts_have_no_runs():
    assert [len(part) for part in runs_of([])] == [0, 0, 0]


@pytest.mark.parametrize(("text", "count"), [("", 0), (" x  y\n\tz ", 3), ("电池 ok", 3)])
def test_words_are_counted(text, count):
    assert word_count(text) == count
