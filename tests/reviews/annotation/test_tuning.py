from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from core import InputError, charts, reviews


@pytest.fixture(scope="module")
def tuning(planted, restaurants):
    return reviews.tune(planted, restaurants)


@pytest.fixture(scope="module")
def parts(tuning, planted, restaurants):
    """The development and the test reviews."""
    development = set(tuning.flips("1", 0, 2)["review"])
    test = set(planted._development_ids) - development
    return [[review for review in restaurants if review.id in ids] for ids in (development, test)]


def measured(model, part, ids):
    found = model.scores(part) >= list(model.thresholds.values())
    truth = [[name in review.gold for name in ids] for review in part]
    return precision_recall_fscore_support(truth, found[list(ids.values())], average="micro")[:3]


@pytest.mark.parametrize("test", [False, True])
def test_figures_are_those_of_the_models_own_predictions(tuning, planted, parts, ids, test):
    assert len(parts[test]) > 15
    best = tuning.best()
    figures = tuning.figures(best, test=test).loc["all", ["precision", "recall", "f1"]]
    assert figures.tolist() == pytest.approx(
        measured(planted.with_thresholds(best), parts[test], ids)
    )


def test_no_threshold_beats_the_tuned_one(tuning, ids):
    best = tuning.figures(tuning.best())["f1"].drop("all")
    for value in np.linspace(0, 1, 21):
        other = tuning.figures(dict.fromkeys(ids.values(), value))["f1"].drop("all")
        assert (other <= best + 1e-9).all()


def test_tuning_for_a_precision_reaches_it_with_the_best_recall(tuning):
    best = tuning.best(precision=0.95)
    assert len(best) > 6
    for cluster, row in tuning.figures(best).loc[list(best)].iterrows():
        assert row["precision"] >= 0.95
        assert row["recall"] == tuning.curve(cluster).query("precision >= 0.95")["recall"].max()


def test_the_test_reviews_play_no_part_in_tuning(tuning, planted, restaurants, parts, ids):
    wrong = {r.id: replace(r, gold=tuple(set(ids) - set(r.gold))) for r in parts[True]}
    spoilt = reviews.tune(planted, restaurants._with(wrong.get(r.id, r) for r in restaurants))
    assert spoilt.best() == tuning.best()
    assert (
        spoilt.figures(test=True).at["all", "f1"] < 0.3 < tuning.figures(test=True).at["all", "f1"]
    )


def test_flips_are_the_reviews_whose_prediction_changes(tuning, planted, parts, ids):
    food = ids["food+"]
    low, high = (
        planted.with_thresholds({food: value}).predict(parts[False]).query("cluster == @food")
        for value in (0.5, 1)
    )
    lost = low[~low["review"].isin(high["review"])].set_index("review")["evidence"]
    flips = tuning.flips(food, 0.5, 1)
    assert len(flips) > 2
    assert flips.set_index("review")["evidence"].to_dict() == lost.to_dict()
    assert set(flips["change"]) == {"lost"}
    assert set(tuning.flips(food, 1, 0.5)["change"]) == {"gained"}


def test_allowing_for_incomplete_lists_comes_nearer_the_gold_and_says_so(tuning):
    allowing, naive = (tuning.with_reference(gold=False, listed_share=s) for s in (2 / 3, 1))
    gold, estimate, low = (t.figures().at["all", "precision"] for t in (tuning, allowing, naive))
    assert abs(estimate - gold) < abs(low - gold) / 2
    assert tuning.warnings == ()
    assert "authors' lists, which are incomplete" in allowing.warnings[0]


def test_the_files_gold_is_matched_to_clusters_of_any_name(annotations, ann, ids):
    for name, cluster in ids.items():
        ann.rename(cluster, f"cluster {name[::-1]}")
    references = annotations.tune().figures()["reference"]
    assert [references[ids[name]] for name in ids] == [f"gold label “{name}”" for name in ids]


def test_annotators_labels_are_the_gold_of_their_properties_alone(planted, restaurants, ids):
    annotations = reviews.Annotations(
        planted, restaurants._with(replace(r, gold=None) for r in restaurants)
    )
    ann = annotations.annotator("Ann")
    for review in ann.reviews_to_label()[:20]:
        ann.label(review, {ids["food+"]: True, ids["food-"]: False})
    tuning = annotations.tune()
    food = [tuning.figures(test=test).loc[ids["food+"]] for test in (False, True)]
    assert food[0]["reference"] == "annotators' labels"
    assert sum(row["positives"] for row in food) == sum(row["reviews"] for row in food) == 20
    assert tuning.warnings[0].startswith("Properties with too few gold labels to use yet: 1.")
    assert tuning.warnings[1].startswith("11 of the 12 properties")


def test_a_property_with_no_known_case_has_no_curve_and_is_not_tuned(planted, restaurants, ids):
    bare = restaurants._with(replace(r, gold=None, keyphrases=()) for r in restaurants)
    tuning = reviews.tune(planted, bare)
    assert tuning.best() == {}
    assert tuning.curve(ids["food+"]).empty
    assert "nan" not in tuning._repr_html_().lower()


def test_reviews_that_were_not_held_out_bring_a_warning(planted, restaurants):
    learnt = [r for r in restaurants if r.id not in planted._development_ids][:30]
    warning = reviews.tune(planted, restaurants._with(learnt)).warnings[0]
    assert warning.startswith("30 of these 30 reviews were not held out")


def test_bad_input_is_named(tuning, planted, restaurants):
    with pytest.raises(InputError, match="precision is 90"):
        tuning.best(precision=90)
    with pytest.raises(InputError, match="no cluster 'x'"):
        tuning.figures({"x": 0.5})
    with pytest.raises(InputError, match="has a text"):
        reviews.tune(planted, restaurants._with(replace(r, text="") for r in restaurants))


def test_the_charts_dot_stands_at_the_thresholds_figures(tuning, planted, ids):
    for cluster in ids.values():
        for threshold in planted.thresholds[cluster], 0.1, 0.3:
            chart = charts.precision_recall(tuning.curve(cluster), threshold)
            row = tuning.figures({cluster: threshold}).loc[cluster]
            assert chart.layer[1].data["predicted"].sum() == row["predicted"]


@pytest.mark.parametrize("gold", [True, False])
def test_tuning_leaves_the_shares_of_small_clusters_true(restaurant_model, restaurants, gold):
    model = restaurant_model
    best = reviews.tune(model, restaurants).with_reference(gold=gold).best()
    before, after = (
        (each.scores(restaurants) >= list(each.thresholds.values())).mean()
        for each in (model, model.with_thresholds(best))
    )
    small = model.clusters().set_index("id")["mentions"] < 15  # none is a property's main one
    assert best
    assert small.sum() > 10
    assert (after - before)[small].max() < 0.1


def test_a_model_is_not_tuned_against_its_own_mined_phrases(restaurants, toy_method):
    bare = restaurants._with(replace(r, gold=None, keyphrases=()) for r in restaurants)
    tuning = reviews.tune(reviews.fit(bare, method="toy"), bare)
    assert tuning.figures()["positives"].max() > tuning.FEWEST_POSITIVES
    assert tuning.best() == {}
    assert "not tuned automatically" in tuning.warnings[-1]
