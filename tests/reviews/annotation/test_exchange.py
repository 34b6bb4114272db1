import json
from pathlib import Path

import pytest

from core import InputError, reviews

VERSION_1 = Path(__file__).with_name("annotations-v1.json")
FOOD = "+great food"


def test_two_people_swap_files_and_end_up_alike(planted, restaurants, ids, tmp_path):
    here, there = (reviews.Annotations(planted, restaurants) for _ in range(2))
    here.annotator("Ann").move(FOOD, to=ids["price+"])
    there.annotator("Bob").move(FOOD, to=ids["service+"])
    there.annotator("Bob").set_thresholds({ids["food-"]: 0.25})
    here.save(tmp_path / "ann.json")

    assert there.add_file(tmp_path / "ann.json") == (1, 0, ())
    assert here.add_file(there.to_bytes()) == (2, 1, ())
    assert here.add_file(there.to_bytes()) == (0, 3, ())
    assert here.model().to_bytes() == there.model().to_bytes()
    assert here.model().thresholds[ids["food-"]] == 0.25
    assert here.disagreements()["annotators"].tolist() == ["Ann", "Bob"]


def test_edits_carry_over_to_a_model_with_other_cluster_ids(
    annotations, ann, planted, restaurants, ids, cluster_of
):
    ann.move(FOOD, to=ids["price+"])
    ann.split(["+friendly staff"], name="staff")
    ann.merge(ids["cleanliness+"], into=ids["atmosphere+"])
    ann.rename(ids["food-"], "bad cooking")
    ann.discard_cluster(ids["portions+"])
    ann.discard("-slow service")
    ann.undo()
    ann.set_thresholds({ids["food+"]: 0.9})
    moves = {phrase: f"other {home}" for phrase, home in cluster_of(planted).items() if home}
    other = reviews.Annotations(planted.with_clustering(moves), restaurants)

    matched, thresholds = other.add_file(annotations.to_bytes()).warnings
    assert "another model" in matched
    assert "Check them" in thresholds
    assert groups(other.model()) == groups(annotations.model())
    assert {"staff", "bad cooking"} < set(other.model().clusters()["label"])
    assert 0.9 in other.model().thresholds.values()


def groups(model):
    return set(model.phrases().groupby("cluster")["id"].agg(frozenset))


def test_labels_are_not_moved_to_a_cluster_that_means_more(
    annotations, ann, planted, restaurants, ids, cluster_of
):
    ann.label(restaurants.reviews[0].id, {ids["food+"]: True, ids["cleanliness+"]: False})
    moves = {
        p: ids["food+"] for p, home in cluster_of(planted).items() if home == ids["cleanliness+"]
    }
    other = reviews.Annotations(planted.with_clustering(moves), restaurants)
    assert (
        "again from their phrases: + cleanliness."
        in other.add_file(annotations.to_bytes()).warnings[1]
    )
    assert other.gold_corpus().reviews[0].gold == ("food+",)
    assert groups(other.model()) == groups(planted)


def test_a_file_of_version_1_opens(annotations, ids, cluster_of):
    assert annotations.add_file(VERSION_1) == (14, 0, ())
    model = annotations.model()
    labels = model.clusters().set_index("id")["label"]
    assert labels[cluster_of(model)["+friendly staff"]] == "staff"
    assert cluster_of(model)[FOOD] == ids["food+"]
    assert ids["cleanliness+"] not in labels
    assert labels[ids["price+"]] == "good value"
    assert model.thresholds[ids["food+"]] == 0.25
    assert annotations.instructions == "Tick what the review says."
    assert annotations.gold_corpus().reviews[0].gold == ("food+", "service-")
    assert annotations.disagreements()["answer"].tolist() == ["− service", "no cluster"]
    assert annotations.intruder_results()["answers"].tolist() == [1]


def test_a_file_of_version_1_carries_over_to_another_model(
    restaurant_model, restaurants, cluster_of
):
    annotations = reviews.Annotations(restaurant_model, restaurants)
    assert "thresholds stay in" in annotations.add_file(VERSION_1).warnings[1]
    placed, labels = cluster_of(annotations.model()), annotations.model().clusters().set_index("id")
    assert labels.at[placed["+friendly staff"], "label"] == "staff"
    assert placed["+very clean"] == placed["+nice atmosphere"]
    assert placed["-small portions"] is placed["-left hungry"] is None
    assert annotations.labels().loc["synthetic-001"].all()


def test_a_file_of_version_2_opens(annotations, cluster_of):
    assert annotations.add_file(VERSION_1.with_name("annotations-v2.json")).added == 2
    model = annotations.model()
    labels = model.clusters().set_index("id")["label"]
    assert labels[cluster_of(model)["-slow service"]] == "long waits"
    assert [own.name for own in model.own_properties] == ["weather"]
    assert annotations.brief_choices() == reviews.BriefChoices()


def with_decision(decision):
    def damage(data):
        data["entries"][0]["decisions"].append(decision)
        return json.dumps(data)

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: json.dumps(data)[:-40], "is damaged"),
        (lambda data: "[]", "is damaged"),
        (lambda data: "", "is empty"),
        (lambda data: json.dumps(data | {"format_version": 99}), "format version 99"),
        (with_decision(["phrase", [FOOD], "no such"]), "is damaged"),
        (with_decision(["phrase", ["+no such"], "1"]), "is damaged"),
        (with_decision(["phrase", ["-slow service"], "1"]), "is damaged"),
        (with_decision(["cluster", ["1"], "no such"]), "is damaged"),
        (with_decision(["threshold", ["1"], 7]), "is damaged"),
        (with_decision(["brief", ["1", "wording"], True]), "is damaged"),
    ],
)
def test_a_bad_file_is_refused_whole_and_by_name(annotations, damage, message):
    content = damage(json.loads(VERSION_1.read_bytes())).encode()
    with pytest.raises(InputError, match=f"theirs.json.*{message}"):
        annotations.add_file(content, name="theirs.json")
    assert annotations.history().empty
