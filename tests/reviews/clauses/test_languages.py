import random

import pytest

from core import reviews

# Model-written. For each language: a bad battery, a good screen, and a late delivery.
SAID = {
    "de": "Der Akku ist schnell leer|Der Akku ist sehr schlecht|Der Bildschirm ist wunderschön|Der Bildschirm ist ausgezeichnet|Die Lieferung kam viel zu spät|Die Lieferung war furchtbar langsam",
    "es": "La batería se agota enseguida|La batería es muy mala|La pantalla es preciosa|La pantalla es excelente|El envío llegó demasiado tarde|El envío fue terriblemente lento",
    "fr": "La batterie se vide trop vite|La batterie est très mauvaise|L'écran est magnifique|Un écran excellent|La livraison est arrivée trop tard|La livraison était terriblement lente",
    "nl": "De batterij is snel leeg|De batterij is erg slecht|Het scherm is prachtig|Het scherm is uitstekend|De levering kwam veel te laat|De levering was vreselijk traag",
    "pt": "A bateria acaba depressa demais|A bateria é muito ruim|A tela é linda|A tela é excelente|A entrega chegou tarde demais|A entrega foi terrivelmente lenta",
    "it": "La batteria si scarica subito|La batteria è pessima|Lo schermo è bellissimo|Lo schermo è eccellente|La consegna è arrivata troppo tardi|La consegna è stata terribilmente lenta",
    "ru": "Батарея не держит заряд|Батарея очень плохая|Экран очень красивый|Экран просто отличный|Доставка сильно опоздала|Доставка ужасно медленная",
    "zh": "电池很快就没电了|电池非常差|屏幕非常漂亮|屏幕很棒|快递太慢了|快递来得太晚了",
    "ja": "バッテリーがすぐ切れる|バッテリーがとても悪い|画面がとてもきれいです|画面が素晴らしいです|配送がとても遅かった|配送がひどく遅れました",
}  # fmt: skip
SIDES = "--++--"


def corpus_in(*codes, rated=False):
    draw = random.Random(0)
    rows = [(code, draw.randrange(6)) for code in codes for _ in range(120)]
    return reviews.Corpus(
        tuple(
            reviews.Review(
                str(number),
                SAID[code].split("|")[place],
                rating=(5 if SIDES[place] == "+" else 1) if rated else None,
            )
            for number, (code, place) in enumerate(rows)
        )
    )


def properties_of(model, code):
    found = model.predict(SAID[code].split("|")).query("kind != 'general'")
    return found.drop_duplicates("review")


def assert_three_properties(found):
    clusters = found["cluster"].tolist()
    assert "".join(found["polarity"]) == SIDES
    assert clusters[0::2] == clusters[1::2]
    assert len(set(clusters)) == 3


@pytest.mark.parametrize("code", SAID)
def test_pros_and_cons_are_found_and_named_in_the_files_language(multilingual, code):
    model = reviews.fit(corpus_in(code), method="clauses", sweeps=40)
    found = properties_of(model, code)
    assert_three_properties(found)
    assert all(label.lower() in SAID[code].lower() for label in found["label"])
    saved = reviews.load(model.to_bytes())
    assert saved.language == code
    assert "multilingual" in saved.encoder


def test_a_file_that_mixes_languages_has_one_property_for_one_thing(multilingual):
    model = reviews.fit(corpus_in("de", "de", "fr", "zh"), method="clauses", sweeps=40)
    german, french, chinese = (properties_of(model, code) for code in ("de", "fr", "zh"))
    assert_three_properties(german)
    assert german["cluster"].tolist() == french["cluster"].tolist() == chinese["cluster"].tolist()
    assert all(label.lower() in SAID["de"].lower() for label in german["label"])


@pytest.mark.parametrize("code", ["de", "ru", "zh"])
def test_offline_the_ratings_give_the_sides_and_a_warning_says_so(code):
    model = reviews.fit(corpus_in(code, rated=True), method="clauses", sweeps=40)
    assert "".join(properties_of(model, code)["polarity"]) == SIDES
    assert model.encoder is None
    assert any("words alone" in warning for warning in model.warnings)


def test_offline_with_no_ratings_no_side_is_guessed():
    model = reviews.fit(corpus_in("de"), method="clauses", sweeps=0)
    assert model.clusters()["polarity"].isna().all()
    assert any("no side" in warning for warning in model.warnings)


def test_a_few_foreign_reviews_are_left_out_with_a_warning(bank):
    foreign = [
        reviews.Review(f"r{n}", text) for n, text in enumerate(SAID["ru"].split("|")[:1] * 5)
    ]
    model = reviews.fit(reviews.Corpus((*bank, *foreign)), method="clauses", sweeps=0)
    assert model.language == "en"
    assert any("left out 5 reviews" in warning for warning in model.warnings)
