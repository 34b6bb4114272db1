import pytest

from core.text.languages import ENGLISH, LANGUAGES, language_of, languages_of


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("great app", "English"),
        ("nice hotel", "English"),
        ("Das Personal war sehr freundlich.", "German"),
        ("La batería dura muy poco", "Spanish"),
        ("Отличный телефон, рекомендую", "Russian"),
        ("电池很好", "Chinese"),
        ("バッテリーがすぐ切れる", "Japanese"),
        ("", "English"),
        ("👍 10/10 \ud800", "English"),
    ],
)
def test_one_short_text(text, name):
    assert language_of(text).name == name
    assert languages_of([text])[0].name == name


def test_a_text_too_short_to_tell_takes_after_its_collection():
    german = ["Das Essen war kalt und die Bedienung unfreundlich."] * 10
    found = languages_of([*german, "super", "The waiter forgot our order twice."])
    assert [language.code for language in found[-3:]] == ["de", "de", "en"]


def test_a_long_text_is_not_judged_by_its_opening():
    notice = "This is the licence that comes with the book. " * 20
    assert language_of(notice + "Le vélo a deux roues et un cadre en acier. " * 500).code == "fr"


def test_nothing_is_english():
    assert (language_of([]), languages_of([])) == (ENGLISH, [])


def test_stop_words_come_by_language():
    assert "und" in LANGUAGES["de"].stop_words - ENGLISH.stop_words
    assert "ikke" in LANGUAGES["no"].stop_words
    assert LANGUAGES["sw"].stop_words == frozenset()


@pytest.mark.parametrize(
    ("code", "word", "stem"),
    [("en", "batteries", "batteri"), ("de", "häusern", "haus"), ("pl", "hotels", "hotels")],
)
def test_each_language_has_its_own_stems_or_none(code, word, stem):
    assert LANGUAGES[code].stem(word) == stem
