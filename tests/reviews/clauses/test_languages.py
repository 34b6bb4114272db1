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


def three_things(found):
    """The properties of each. At most one wording is missed, and no property holds two things."""
    places = found["review"].astype(int) - 1
    right = found[found["polarity"] == places.map(SIDES.__getitem__)]
    assert len(right) >= len(SIDES) - 1
    assert (places // 2).groupby(found["cluster"]).nunique().max() == 1
    return right["cluster"].groupby(places // 2).agg(set).tolist()


@pytest.mark.parametrize("code", SAID)
def test_pros_and_cons_are_found_and_named_in_the_files_language(multilingual, code):
    model = reviews.fit(corpus_in(code), sweeps=40)
    found = properties_of(model, code)
    assert len(three_things(found)) == 3
    assert all(label.lower() in " ".join(SAID[code]).lower() for label in found["label"])
    saved = reviews.load(model.to_bytes())
    assert saved.language == code
    assert "multilingual" in saved.encoder


def test_a_file_that_mixes_languages_shares_each_things_property(multilingual):
    codes = ("de", "de", "fr", "zh")
    texts = [text for code in codes for text in 40 * OF_THE_OTHER_SIDE[code]]
    others = [reviews.Review(f"other {number}", text) for number, text in enumerate(texts)]
    model = reviews.fit(reviews.Corpus((*corpus_in(*codes), *others)), sweeps=40)
    german, french, chinese = (properties_of(model, code) for code in ("de", "fr", "zh"))
    for properties in zip(*map(three_things, (german, french, chinese)), strict=True):
        assert set.intersection(*properties)
    in_german = " ".join([*SAID["de"], *OF_THE_OTHER_SIDE["de"]]).lower()
    assert german["label"].str.lower().map(in_german.__contains__).mean() > 0.5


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
