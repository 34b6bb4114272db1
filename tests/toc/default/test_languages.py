"""Titles in the languages that have a grammar."""

import pytest

from core import toc
from core.toc import Node

# A text, a phrase that must be offered, and what must be in no candidate.
CASES = {
    "de": (
        "In den aktiven Vulkanen steigt heißes Magma auf. Der Ausbruch des Vulkans kommt schnell. "
        "Wir messen den Druck in den aktiven Vulkanen, und die Forscher warnen die Bewohner.",
        ["Aktive Vulkane", "Ausbruch des Vulkans"],
        ["Vulkanen", "ktiven", "steigt", "Wir"],
    ),
    "es": (
        "La erupción del volcán expulsa cenizas. Los volcanes activos tienen una cámara de magma. "
        "La erupción del volcán se puede prever, pero los volcanes activos son peligrosos.",
        ["Erupción del volcán", "Volcanes activos"],
        ["expulsa", "tienen", "puede", "pero"],
    ),
    "fr": (
        "L'éruption du volcan projette des cendres. Les volcans actifs ont une chambre de magma. "
        "On surveille l'éruption du volcan, car les volcans actifs sont dangereux pour la ville.",
        ["Éruption du volcan", "Volcans actifs"],
        ["projette", "surveille", "L'", "sont"],
    ),
    "it": (
        "L'eruzione del vulcano produce molta cenere. I vulcani attivi hanno una camera di magma. "
        "Si può prevedere l'eruzione del vulcano, ma i vulcani attivi sono pericolosi.",
        ["Eruzione del vulcano", "Vulcani attivi"],
        ["produce", "hanno", "L'", "sono"],
    ),
    "pt": (
        "A erupção do vulcão produz muitas cinzas. Os vulcões ativos têm uma câmara de magma. "
        "Não se pode evitar a erupção do vulcão, e os vulcões ativos são perigosos para a cidade.",
        ["Erupção do vulcão", "Vulcões ativos"],
        ["produz", "têm", "pode", "são"],
    ),
    "nl": (
        "De uitbarsting van de vulkaan maakt veel as. De actieve vulkanen hebben een diepe kamer. "
        "Wij meten de uitbarsting van de vulkaan, want de actieve vulkanen zijn gevaarlijk.",
        ["Uitbarsting van de vulkaan", "Actieve vulkanen"],
        ["maakt", "hebben", "meten", "zijn"],
    ),
    "ru": (
        "Учёные следят за активными вулканами. При извержении вулкана вытекает горячая лава. "
        "Об активных вулканах написано много, но предсказать извержение вулкана трудно.",
        ["Активные вулканы", "Извержение вулкана"],
        ["вулканами", "вулканах", "ктивных", "следят"],
    ),
    "zh": (
        "火山的形成与板块有关。岩浆沿着地壳的裂缝上升。科学家研究火山的形成，也测量岩浆的温度。",
        ["火山的形成", "地壳的裂缝"],
        ["沿着", "有关", "也", " "],
    ),
    "ja": (
        "火山の噴火は突然起こります。マグマの温度はとても高く、火山の噴火を予測するのは難しいです。",
        ["火山の噴火", "マグマの温度"],
        ["起", "難", "は", " "],
    ),
}


def offered(text):
    contents = toc.generate(Node(children=(Node(text=text),)))
    return list(contents.alternatives((0,))["title"]), " ".join(contents.warnings)


@pytest.mark.parametrize("code", CASES)
def test_candidates_are_whole_phrases_that_can_stand_alone(code):
    text, wanted, barred = CASES[code]
    titles, warnings = offered(text)
    assert set(wanted) <= set(titles)
    assert [title for title in titles if any(part in title for part in barred)] == []
    assert "English" not in warnings


def test_a_language_with_no_grammar_gets_an_answer_and_a_warning():
    titles, warnings = offered(
        "Wulkan to góra, z której wydobywa się lawa. Każdy wulkan ma komin oraz głęboki krater."
    )
    assert "ulkan" in titles[0]
    assert "know no Polish grammar" in warnings


def test_a_model_can_be_trained_in_such_a_language():
    text = CASES["de"][0]
    book = Node(children=(Node("Aktive Vulkane", text), Node("Druck", "Der Druck steigt. " + text)))
    titles = toc.generate(book, model=toc.train(book)).to_frame()["title"]
    assert titles[0] == "Aktive Vulkane"
