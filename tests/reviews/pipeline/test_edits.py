import numpy as np
import pytest

from core import InputError, reviews


def members(model, cluster):
    return list(model.phrases().query("cluster == @cluster")["id"])


def labels_in(model, text):
    return set(model.predict(text)["label"])


def test_thresholds_change_a_copy(model, home):
    food, before = home["+great food"], model.thresholds
    strict = model.with_thresholds({food: 1})
    assert strict.thresholds == before | {food: 1}
    assert model.thresholds == before
    assert food in set(model.predict("Great food.")["cluster"])
    assert food not in set(strict.predict("Great food.")["cluster"])


def test_a_threshold_of_zero_finds_nothing_without_evidence(model):
    anything = model.with_thresholds(dict.fromkeys(model.thresholds, 0))
    assert anything.predict("").empty


@pytest.mark.parametrize("change", [{"99": 0.5}, {"1": 1.5}, {"1": float("nan")}, {"1": "high"}])
def test_bad_thresholds_are_refused(model, change):
    with pytest.raises(InputError):
        model.with_thresholds(change)


@pytest.mark.parametrize("fitted", ["model", "thesis_model"])
def test_a_merge_keeps_the_reviews_of_both_and_leaves_the_rest(fitted, corpus, request):
    model = request.getfixturevalue(fitted)
    kept, absorbed = model.clusters().query("polarity == '+'")["id"][:2]
    merged = model.with_clustering(dict.fromkeys(members(model, absorbed), kept))
    before, after = model.predict(corpus), merged.predict(corpus)
    assert absorbed not in merged.thresholds
    assert set(before.query("cluster in (@kept, @absorbed)")["review"]) <= set(
        after.query("cluster == @kept")["review"]
    )
    others = [cluster for cluster in merged.thresholds if cluster != kept]
    assert np.allclose(merged.scores(corpus)[others], model.scores(corpus)[others], atol=1e-6)


def test_a_split_sends_each_clause_to_its_own_piece_and_is_saved(model, home):
    assert home["+delicious food"] == home["+great food"]
    moves = {
        phrase: "new" for phrase in members(model, home["+great food"]) if "delicious" in phrase
    }
    split = model.with_clustering(moves, labels={"new": "yum", home["+great food"]: "rest"})
    split = reviews.load(split.to_bytes())
    assert labels_in(split, "Delicious food.") & {"yum", "rest"} == {"yum"}
    assert labels_in(split, "Great food.") & {"yum", "rest"} == {"rest"}
    assert "delicious" in split.clusters().set_index("id")["top_words"]["new"]


def test_a_discarded_cluster_is_never_found(model, home):
    food = home["+great food"]
    without = model.with_clustering(dict.fromkeys(members(model, food)))
    assert food not in without.scores("Great food.")
    assert without.phrases().set_index("id")["cluster"].isna()["+great food"]


def test_an_unplaced_phrase_can_found_a_cluster(corpus, quick, corpus_of):
    odd = corpus_of(("Fine.", "+lovely aquarium"))
    model = reviews.fit(reviews.Corpus(corpus.reviews + odd.reviews), quick)
    founded = model.with_clustering({"+lovely aquarium": "fish"})
    assert "lovely aquarium" not in labels_in(model, "The aquarium is lovely.")
    assert "lovely aquarium" in labels_in(founded, "The aquarium is lovely.")
    assert "lovely aquarium" not in labels_in(founded, "The aquarium is not lovely.")


def test_edits_that_cannot_hold_are_refused(model, home):
    with pytest.raises(InputError, match="mix pros and cons"):
        model.with_clustering({"-bland food": home["+great food"]})
    with pytest.raises(InputError, match="no phrase"):
        model.with_clustering({"+warp drive": "1"})
    with pytest.raises(InputError, match="no cluster"):
        model.with_clustering({}, labels={"99": "nothing"})
    with pytest.raises(InputError, match="at least one"):
        model.with_clustering(dict.fromkeys(home))


def test_a_label_stays_text_in_a_notebook(model):
    html = model.with_clustering({}, labels={"1": "<script>"})._repr_html_()
    assert "&lt;script&gt;" in html
    assert "<script>" not in html
