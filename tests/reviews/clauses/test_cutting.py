import pytest

from core import reviews
from core.reviews._data.clauses import cutter


@pytest.mark.parametrize(
    ("language", "text", "clauses"),
    [
        (
            "en",
            "Clean and quiet, but the lift broke and we had to walk.",
            ["Clean and quiet", "but the lift broke", "we had to walk"],
        ),
        ("en", "Food was great, service was slow", ["Food was great", "service was slow"]),
        (
            "en",
            "I have to run more and more code blocks",
            ["I have to run more and more code blocks"],
        ),
        ("de", "Essen war gut, Kellner war frech", ["Essen war gut", "Kellner war frech"]),
        ("en", "The check - in took 2.5 hours", ["The check - in took 2.5 hours"]),
        (
            "de",
            "Das Essen war gut aber der Kellner war frech",
            ["Das Essen war gut", "aber der Kellner war frech"],
        ),
        ("zh", "屏幕很好但是电池很差，不推荐", ["屏幕很好", "但是电池很差", "不推荐"]),
        (
            "ja",
            "画面はきれいですが、電池がすぐ切れる。",
            ["画面はきれいですが", "電池がすぐ切れる"],
        ),
    ],
)
def test_clauses_are_cut_in_the_reviews_own_language(language, text, clauses):
    cut = cutter((language,)).cut([reviews.Review("", text)])
    assert [text[start:end] for start, end in cut.spans] == cut.texts == clauses


def test_a_review_is_cut_alike_whatever_its_neighbours():
    texts = ["İİ loud, BUT cheap and", "but", "", "...", "ok\ud83d - - fine,", "it didn ' t fit"]
    texts += ["No.", ".5 stars"]
    given = [reviews.Review("", text, (reviews.Keyphrase("a, b"),)) for text in texts]
    together = list(cutter(("en",)).texts_by_review(given))
    assert together == [cutter(("en",)).cut([review]).texts for review in given]
    assert together == [
        ["İİ loud", "BUT cheap and"],
        ["but"],
        ["a, b"],
        [],
        ["ok\ud83d", "fine"],
        ["it didn't fit"],
        ["No"],
        [".5 stars"],
    ]
