import random
import tomllib
from pathlib import Path

import pytest

from core import reviews

SAID = tomllib.loads(Path(__file__).with_name("said.toml").read_text("utf-8"))
SIDES = "--++--"
OF_THE_OTHER_SIDE = {
    "de": ["Der Akku ist ausgezeichnet", "Der Bildschirm ist schlecht", "Die Lieferung war super"],
    "fr": ["La batterie est excellente", "L'écran est mauvais", "La livraison était parfaite"],
    "zh": ["电池很棒", "屏幕非常差", "快递非常好"],
}


def corpus_in(*codes, rated=False):
    draw = random.Random(0)
    rows = [(code, draw.randrange(6)) for code in codes for _ in range(120)]
    return reviews.Corpus(
        tuple(
            reviews.Review(
                str(number),
                SAID[code][place],
                rating=(5 if SIDES[place] == "+" else 1) if rated else None,
            )
            for number, (code, place) in enumerate(rows)
        )
    )


def properties_of(model, code):
    found = model.predict(SAID[code]).query("kind != 'general'")
    return found.drop_duplicates("review")


def assert_three_properties(found):
    clusters = found["cluster"].tolist()
    assert "".join(found["polarity"]) == SIDES
    assert clusters[0::2] == clusters[1::2]
    assert len(set(clusters)) == 3


@pytest.mark.parametrize("code", SAID)
def test_pros_and_cons_are_found_and_named_in_the_files_language(multilingual, code):
    model = reviews.fit(corpus_in(code), sweeps=40)
    found = properties_of(model, code)
    assert_three_properties(found)
    assert all(label.lower() in " ".join(SAID[code]).lower() for label in found["label"])
    saved = reviews.load(model.to_bytes())
    assert saved.language == code
    assert "multilingual" in saved.encoder


def test_a_file_that_mixes_languages_has_one_property_for_one_thing(multilingual):
    codes = ("de", "de", "fr", "zh")
    texts = [text for code in codes for text in 40 * OF_THE_OTHER_SIDE[code]]
    others = [reviews.Review(f"other {number}", text) for number, text in enumerate(texts)]
    model = reviews.fit(reviews.Corpus((*corpus_in(*codes), *others)), sweeps=40)
    german, french, chinese = (properties_of(model, code) for code in ("de", "fr", "zh"))
    assert_three_properties(german)
    assert german["cluster"].tolist() == french["cluster"].tolist() == chinese["cluster"].tolist()
    assert all(label.lower() in " ".join(SAID["de"]).lower() for label in german["label"])


@pytest.mark.parametrize("code", ["de", "ru", "zh"])
def test_offline_the_ratings_give_the_sides_and_a_warning_says_so(code):
    model = reviews.fit(corpus_in(code, rated=True), sweeps=40)
    assert "".join(properties_of(model, code)["polarity"]) == SIDES
    assert model.encoder is None
    assert any("words alone" in warning for warning in model.warnings)


def test_offline_with_no_ratings_no_side_is_guessed():
    model = reviews.fit(corpus_in("de"), sweeps=0)
    assert model.clusters()["polarity"].isna().all()
    assert any("no side" in warning for warning in model.warnings)


def test_a_few_foreign_reviews_are_left_out_with_a_warning(hotel):
    foreign = [reviews.Review(f"r{n}", text) for n, text in enumerate(SAID["ru"][:1] * 5)]
    model = reviews.fit(reviews.Corpus((*hotel, *foreign)), sweeps=0)
    assert model.language == "en"
    assert any("left out 5 reviews" in warning for warning in model.warnings)
