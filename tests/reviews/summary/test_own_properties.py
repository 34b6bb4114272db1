from dataclasses import replace

import lxml.html
import pytest

from core import InputError, reviews
from core.reviews import Annotations, Keyphrase, OwnProperty, Review
from core.text import embeddings

WEATHER = OwnProperty("weather", ["weather", "rainy"], "topic")
TEXTS = [
    "They refused to refund my order.",
    "I want my money back. The app is fine.",
    "The money is good.",
    "The battery will not charge.",
    "My battery does not charge overnight.",
    "They charged me twice.",
    "Keine Rückerstattungen erhalten.",
    "一直没有退款。",
]


def matching(model, *arguments, **marks):
    found = model.find_clauses(OwnProperty(*arguments, **marks), TEXTS).query("matches")
    return sorted(int(review) - 1 for review in found["review"])


def test_words_match_in_any_form_and_script(model):
    assert {0} <= set(matching(model, "refunds")) <= {0, 1, 5}
    examples = ["refund", "money back", "Rückerstattung", "退款"]
    assert {0, 1, 6, 7} <= set(matching(model, "x", examples, "topic")) <= {0, 1, 2, 5, 6, 7}


def test_the_tone_must_be_that_of_its_side(model):
    texts = ["The battery is excellent.", "The battery is terrible."]
    for side, wanted in (("pro", {"1"}), ("con", {"2"}), ("topic", {"1", "2"})):
        found = model.find_clauses(OwnProperty("battery", side=side), texts)
        assert set(found.query("matches")["review"]) == wanted


def test_a_mark_decides_its_clause_and_sways_those_like_it(model):
    assert {3, 4, 5} <= set(matching(model, "charges"))
    marked = matching(model, "charges", wrong="the battery will not charge")
    assert {3, 4, 5} & set(marked) == {5}
    assert 3 not in matching(model, "refund")
    assert {0, 3, 4} <= set(matching(model, "refund", right="The battery will not charge"))


def test_other_words_that_say_the_same_match_too(model):
    assert matching(model, "billing", "I was billed two times") == [5]


def test_it_says_so_where_the_encoder_is_missing(model, monkeypatch):
    monkeypatch.setenv(embeddings.SETTING, "off")
    summary = model.with_own_properties([WEATHER]).summarize("Rainy.")
    assert "not at hand" in summary.warnings[-1]
    assert "read on words alone" in summary.coverage[-1]


def test_it_is_saved_counted_trended_predicted_and_exported(model, corpus, summary):
    own = reviews.load(model.with_own_properties([WEATHER]).to_bytes())
    wanted = {r.id for r in corpus if "weather" in r.text or "rainy" in r.text}
    counted = own.summarize(corpus)
    predicted = set(own.predict(corpus).query("label == 'weather'")["review"])
    assert wanted <= predicted <= set(counted.mentions("weather")["review"])
    assert len(predicted) < len(corpus) / 3
    for view in (counted.drivers(), counted.trends(), counted.groups("meal"), counted.findings()):
        assert WEATHER.id in set(view["cluster"])
    assert b"weather" in counted.export("csv")
    assert len(counted.properties()) == len(summary.properties()) + 1
    listed = own.summarize([Review("1", "Fine.", (Keyphrase("cheap"), Keyphrase("bad weather")))])
    assert listed.properties().set_index("label")["evidence"]["weather"] == "bad weather"


def test_the_report_has_it_however_rare(model, corpus, monkeypatch):
    monkeypatch.setattr("core.reviews._summary.exports._PROPERTIES_A_SIDE", 2)
    own = model.with_own_properties([OwnProperty("refunds"), OwnProperty("zebras")])
    summary = own.summarize([*corpus.reviews[:200], Review("x", TEXTS[0])])
    found = summary.findings().query("section == 'own'")
    assert found[["label", "reviews"]].to_numpy().tolist() == [["refunds", 1], ["zebras", 0]]
    page = lxml.html.fromstring(summary.export("html"))
    assert page.xpath("//*[@class='own']//b/text()") == ["refunds", "zebras"]
    assert "refunds" in page.xpath("//*[@class='cons']//b/text()")


def test_definitions_are_logged_undone_and_carried_to_another_model(model, corpus, cluster_of):
    annotations = Annotations(model, corpus)
    ann, renamed = annotations.annotator("Ann"), replace(WEATHER, name="rain", wrong=["so rainy"])
    ann.define_property(WEATHER)
    with pytest.raises(InputError, match="called 'Weather' already"):
        ann.define_property(OwnProperty("Weather"))
    ann.define_property(renamed, replacing="weather")
    ann.remove_property("rain")
    assert annotations.model().own_properties == ()
    ann.undo()
    refitted = Annotations(model.with_clustering({"-slow service": None}), corpus)
    refitted.add_file(annotations.to_bytes())
    assert refitted.model().own_properties == (renamed,)
    refitted.annotator("Ann").undo()
    assert refitted.model().own_properties == (WEATHER,)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((" ",), "needs a name"),
        (("x", ["?!"]), "no word to look for"),
        (("x", [], "bad"), "no side"),
        (("x", [], "con", ["a"], ["a"]), "both right and wrong"),
    ],
)
def test_a_bad_definition_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        OwnProperty(*arguments)
