import random
from itertools import combinations

import pytest
from sklearn.metrics import cohen_kappa_score

from core import InputError

FOOD = "+great food"


def settle_for(annotations, annotator, side):
    [answer] = annotations.disagreements().query("annotators == @side")["id"]
    annotator.settle(answer)


def test_a_second_opinion_overwrites_nothing_until_it_is_settled(
    annotations, ann, bob, ids, cluster_of
):
    ann.move(FOOD, to=ids["price+"])
    bob.discard(FOOD)
    assert cluster_of(annotations.model())[FOOD] == ids["price+"]
    assert annotations.disagreements()[
        ["question", "answer", "annotators"]
    ].to_numpy().tolist() == [
        ["Where does “great food” belong?", "+ price", "Ann"],
        ["Where does “great food” belong?", "no cluster", "Bob"],
    ]
    with pytest.raises(InputError, match="no such entry"):
        bob.undo(annotations.history()["id"].iloc[-1])

    settle_for(annotations, annotations.annotator("Cy"), "Bob")
    assert cluster_of(annotations.model())[FOOD] is None
    assert annotations.disagreements().empty


def test_opposite_merges_make_one_cluster(annotations, ann, bob, ids):
    ann.merge(ids["food+"], into=ids["price+"])
    bob.merge(ids["price+"], into=ids["food+"])
    assert set(annotations.model().thresholds) == set(ids.values()) - {ids["food+"]}


def test_a_colleagues_merge_can_be_disputed(annotations, ann, bob, ids):
    ann.merge(ids["food+"], into=ids["price+"])
    bob.dispute(annotations.history()["id"][0])
    assert annotations.disagreements()["answer"].tolist() == ["Merge it into + price", "Keep it"]
    settle_for(annotations, ann, "Bob")
    assert ids["food+"] in annotations.model().thresholds


def test_a_name_is_one_person_in_any_case(annotations, ann):
    ann.approve(FOOD)
    assert annotations.annotator(" ANN ").name == "Ann"


def test_kappa_is_scikit_learns(annotations, ann, bob, planted, restaurants, ids):
    chance, asked = random.Random(0), ["food+", "service-", "price+"]
    labelled = restaurants.reviews[:30]
    found = {(row.review, row.cluster) for row in planted.predict(labelled).itertuples()}
    said = {"Ann": [], "Bob": [], "the model": []}
    for review in labelled:
        truth = {ids[name]: name in review.gold for name in asked}
        careless = {cluster: holds != (chance.random() < 0.2) for cluster, holds in truth.items()}
        ann.label(review.id, truth)
        bob.label(review.id, careless)
        said["Ann"] += truth.values()
        said["Bob"] += careless.values()
        said["the model"] += [(review.id, cluster) in found for cluster in truth]

    table = annotations.label_agreement().set_index(["first", "second", "property"])
    for first, second in combinations(said, 2):
        overall, food = (table.loc[first, second, p] for p in ("all properties", "+ food"))
        assert overall["reviews"] == 30
        assert overall["kappa"] == pytest.approx(cohen_kappa_score(said[first], said[second]))
        assert food["kappa"] == pytest.approx(
            cohen_kappa_score(said[first][::3], said[second][::3])
        )


def test_kappa_is_missing_where_nobody_ever_said_yes(annotations, ann, bob, restaurants, ids):
    for annotator in ann, bob:
        annotator.label(restaurants.reviews[0].id, {ids["food-"]: False})
    row = annotations.label_agreement().iloc[0]
    assert row["same"] == 1
    assert row.isna()["kappa"]


def test_rand_indices_of_a_worked_example(annotations, ann, bob, planted, ids):
    phrases = planted.phrases()
    food, price = (phrases[phrases["cluster"] == ids[n]]["id"][:2] for n in ("food+", "price+"))
    ann.approve([*food, *price])
    bob.approve([food.iloc[0], *price])
    bob.move(food.iloc[1], to=ids["price+"])

    table = annotations.cluster_agreement().set_index(["first", "second", "scope"])
    # ab|cd against a|bcd: three of the six pairs agree, as many as chance would give.
    assert table.loc["Ann", "Bob", "checked"].tolist() == pytest.approx([4, 0.75, 0.5, 0])
    assert table.loc["Ann", "the model", "checked"].tolist() == [4, 1, 1, 1]
    assert table.at[("Bob", "the model", "all"), "phrases"] == len(phrases)
    assert 0.95 < table.at[("Bob", "the model", "all"), "adjusted_rand"] < 1


@pytest.mark.parametrize("answer", ["approve", "rename"])
@pytest.mark.parametrize("removal", ["merge", "discard"])
def test_a_blind_colleague_cannot_remove_the_cluster_under_an_answer(
    annotations, ann, bob, ids, cluster_of, answer, removal
):
    food = ids["food+"]
    ann.approve(FOOD) if answer == "approve" else ann.rename(food, "cooking")
    bob.merge(food, into=ids["price+"]) if removal == "merge" else bob.discard_cluster(food)
    assert cluster_of(annotations.model())[FOOD] == food
    assert food not in bob.clusters().index
    assert annotations.disagreements()["annotators"].tolist() == ["Ann", "Bob"]
    settle_for(annotations, ann, "Bob")
    assert food not in annotations.model().thresholds
    assert annotations.disagreements().empty


def test_a_merge_in_full_view_takes_approved_phrases_along(annotations, ann, ids, cluster_of):
    ann.approve(FOOD)
    annotations.annotator("Cy").merge(ids["food+"], into=ids["price+"])
    assert cluster_of(annotations.model())[FOOD] == ids["price+"]
    assert annotations.disagreements().empty


def test_the_same_grouping_is_agreement_whatever_the_ids(annotations, ann, bob, ids):
    ann.approve("+good value")
    ann.merge(ids["food+"], into=ids["price+"])
    bob.merge(ids["price+"], into=ids["food+"])
    splits = {each.split(["-rude staff", "-bad service"], name="manners") for each in (ann, bob)}
    assert len(splits) == 1
    table = annotations.cluster_agreement().query("second == 'Bob'")
    assert table["same"].tolist() == table["adjusted_rand"].tolist() == [1, 1]
    assert annotations.disagreements().empty


def test_a_blind_annotator_labels_with_the_clusters_as_fitted(annotations, ann, bob, ids):
    ann.rename(ids["food+"], "Ann's name")
    ann.merge(ids["service+"], into=ids["price+"])
    assert ids["service+"] in set(bob.properties) - set(ann.properties)
    review = bob.reviews_to_label()[0]
    bob.label(review, dict.fromkeys(bob.properties, False) | {ids["food+"]: True})
    assert review not in bob.reviews_to_label()
    assert "Ann's" not in bob.history().to_csv() + bob.clusters().to_csv()


def test_a_split_under_a_taken_name_is_a_move(annotations, ann, ids):
    assert ann.split(FOOD, name=" PRICE") == ids["price+"]
    assert len(annotations.model().thresholds) == len(ids)
