"""One row in the table is all that a method needs from the rest."""

import pickle

import pytest

from core import InputError, charts, reviews
from core.reviews._methods import settings


@pytest.fixture
def toy(toy_method, corpus):
    return reviews.fit(corpus, method="toy")


def by_label(model):
    return model.clusters().set_index("label").rename(index=lambda label: label.split()[-1])


def test_it_trains_resumes_and_is_drawn(toy, corpus):
    training = reviews.Training(corpus, reviews.Settings(method="toy"))
    training.run(3)
    assert training.splits_and_merges()["after"].tolist() == [("food", "portions")]
    resumed = reviews.Training.load(training.to_bytes(), corpus)
    resumed.run()
    assert resumed.model().to_bytes() == toy.to_bytes()
    both = charts.trace(resumed.traces(), "properties") | charts.trace(resumed.traces(), "share")
    chart = both.to_dict()["hconcat"][1]
    assert chart["title"]["text"] == "Share"
    assert chart["description"] == "I draft · II refine"


def test_its_model_is_saved_pickled_and_applied(toy, corpus):
    text = corpus.reviews[0].text
    for copy in reviews.load(toy.to_bytes()), pickle.loads(pickle.dumps(toy)):
        assert copy.clusters().equals(toy.clusters())
        assert copy.correlations().equals(toy.correlations())
        assert copy.predict(text).equals(toy.predict(text))
    phrase = toy.phrases().iloc[0]
    assert phrase["cluster"] in set(toy.explain(phrase["text"])["cluster"])
    found = [p.id for review in toy.find_phrases(corpus) for p in review.keyphrases]
    assert found


def test_a_model_of_an_unknown_method_is_refused_by_name(toy, monkeypatch):
    monkeypatch.delitem(reviews.METHODS, "toy")
    with pytest.raises(InputError, match="the method 'toy', which this Gistbench lacks"):
        reviews.load(toy.to_bytes())


def test_kinds_aspects_and_correlations_last_through_edits(toy):
    ids, phrases = by_label(toy)["id"], toy.phrases().groupby("cluster")["id"].agg(list)
    moves = {phrases[ids["wait"]][-1]: "a", phrases[ids["place"]][-1]: "b"}
    edited = toy.with_clustering(moves | dict.fromkeys(phrases[ids["price"]], ids["food"]))
    clusters = edited.clusters().set_index("id").fillna("")
    assert clusters.loc["a", ["kind", "aspect"]].tolist() == ["request", "people"]
    assert clusters.loc[["b", ids["place"]], "kind"].tolist() == ["", "general"]
    before, after = toy.correlations(), edited.correlations()
    assert after.at[ids["staff"], ids["wait"]] == before.at[ids["staff"], ids["wait"]]
    assert after[["a", ids["food"]]].isna().all(axis=None)


def test_general_praise_is_no_property_in_the_json(toy, corpus, gistbench, tmp_path):
    general = by_label(toy).loc["place", "id"]
    toy.save(tmp_path / "toy.model")
    told = gistbench("reviews", "clusters", tmp_path / "toy.model", "--json").json
    assert [cluster["id"] for cluster in told["general"]] == [general]
    assert {cluster["kind"] for cluster in told["clusters"]} == {None, "request"}
    said = toy.phrases().set_index("cluster").loc[general, "text"].iloc[0]
    (tmp_path / "one.csv").write_text(f'text\n"{said}"\n')
    arguments = ("predict", tmp_path / "toy.model", tmp_path / "one.csv", "--json")
    [review] = gistbench("reviews", *arguments).json["reviews"]
    assert review["general"][general]["text"] == said
    assert general not in {*review["properties"], *review["scores"], *review["evidence"]}


def test_a_saved_fit_keeps_its_method_when_the_default_changes(corpus, toy_method, monkeypatch):
    monkeypatch.setattr(settings, "DEFAULT", "toy")
    saved = reviews.Training(corpus).to_bytes()
    monkeypatch.setattr(settings, "DEFAULT", "dtm")
    assert reviews.Training.load(saved, corpus).model().method == "toy"


def test_pins_hold_in_a_method_that_ignores_them(toy, corpus):
    ids, phrases = by_label(toy)["id"], toy.phrases().groupby("cluster")["id"].agg(list)
    food, staff = phrases[ids["food"]], phrases[ids["staff"]]
    pinned = {food[0]: "odd", staff[0]: "odd", food[1]: None} | dict.fromkeys(food[2:], "cooking")
    training = reviews.Training(corpus, reviews.Settings(method="toy"), pinned=pinned)
    training.run(9)  # when it chooses other phrases
    model = reviews.Training.load(training.to_bytes(), corpus).model()
    labels = (
        model.phrases().set_index("id")["cluster"].map(model.clusters().set_index("id")["label"])
    )
    assert labels.reindex(pinned).fillna("").tolist() == [name or "" for name in pinned.values()]


def test_general_praise_is_the_last_thing_to_label(toy, corpus):
    general, phrases = by_label(toy).loc["place", "id"], toy.phrases()
    largest = phrases["id"][phrases["cluster"] == by_label(toy).loc["food", "id"]]
    model = toy.with_clustering(dict.fromkeys(largest, general))
    assert model.clusters()["id"].iloc[-1] != general
    assert reviews.Annotations(model, corpus).properties[-1] == general
