from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError, reviews

FOOD, STAFF, SLOW = "+great food", "+friendly staff", "-slow service"


def test_edits_reach_the_model_and_leave_the_fitted_one_alone(
    annotations, ann, planted, ids, cluster_of
):
    before = planted.to_bytes()
    ann.move(FOOD, to=ids["price+"])
    staff = ann.split(STAFF, name="  the   staff ")
    ann.discard(SLOW)
    ann.rename(ids["food-"], "bad cooking")
    ann.discard_cluster(ids["portions+"])

    model = annotations.model()
    assert [cluster_of(model)[p] for p in (FOOD, STAFF, SLOW)] == [ids["price+"], staff, None]
    labels = model.clusters().set_index("id")["label"]
    assert (labels[staff], labels[ids["food-"]]) == ("the staff", "bad cooking")
    assert set(labels.index) == {*ids.values(), staff} - {ids["portions+"]}
    assert planted.to_bytes() == before


def test_a_merge_carries_into_predictions_and_a_saved_model(annotations, ann, planted, ids):
    gone, kept = ids["cleanliness+"], ids["atmosphere+"]
    text = "The tables were spotless and the restrooms were very clean."
    assert set(planted.predict(text)["cluster"]) == {gone}
    ann.merge(gone, into=kept)

    model = reviews.load(annotations.model().to_bytes())
    assert set(model.predict(text)["cluster"]) == {kept}
    mentions = planted.clusters().set_index("id")["mentions"]
    assert model.clusters().set_index("id").at[kept, "mentions"] == mentions[[gone, kept]].sum()


def test_undoing_an_early_merge_keeps_the_later_edits(annotations, ann, ids, cluster_of):
    ann.merge(ids["food+"], into=ids["price+"])
    [merge] = annotations.history()["id"]
    ann.approve(FOOD)
    ann.move(STAFF, to=ids["price+"])
    ann.undo(merge)
    assert [cluster_of(annotations.model())[p] for p in (FOOD, STAFF)] == [
        ids["food+"],
        ids["price+"],
    ]
    assert annotations.history()["undone"].tolist() == [False, False, True]
    ann.redo(merge)
    assert cluster_of(annotations.model())[FOOD] == ids["price+"]


def test_a_double_click_needs_one_undo(annotations, ann, planted):
    ann.discard(FOOD)
    ann.discard(FOOD)
    ann.undo()
    assert annotations.model() is planted


def test_the_most_doubtful_phrases_come_first_and_checked_ones_leave(restaurant_model, restaurants):
    annotations = reviews.Annotations(restaurant_model, restaurants)
    ann = annotations.annotator("Ann")
    queue = ann.phrases_to_check().dropna(subset="cluster")
    assert queue["confidence"].is_monotonic_increasing
    assert queue["confidence"].nunique() > 5

    first, second, surest = queue["id"].iloc[[0, 1, -1]]
    ann.approve([first, surest])
    assert annotations.annotator("Bob").phrases_to_check()["id"][0] == second
    blind = annotations.annotator("Bob", blind=True)
    assert blind.phrases_to_check()["id"][:3].tolist() == [first, surest, second]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda ann, ids: ann.move(FOOD, to=ids["food-"]), "mix pros and cons"),
        (lambda ann, ids: ann.merge(ids["food+"], into=ids["food-"]), "mix pros and cons"),
        (lambda ann, ids: ann.split([FOOD, SLOW], name="both"), "mix pros and cons"),
        (lambda ann, ids: ann.merge(ids["food+"], into=ids["food+"]), "into itself"),
        (lambda ann, ids: ann.move("+no such", to=ids["food+"]), "no phrase"),
        (lambda ann, ids: ann.move(FOOD, to="99"), "no cluster"),
        (lambda ann, ids: ann.rename(ids["food+"], " "), "needs a name"),
        (lambda ann, ids: ann.approve([]), "No phrase was chosen"),
        (lambda ann, ids: ann.label("no such", {ids["food+"]: True}), "no review"),
        (lambda ann, ids: ann.set_thresholds({ids["food+"]: float("nan")}), "out of range"),
        (lambda ann, ids: ann.instruct(properties=[]), "Choose one at least"),
        (lambda ann, ids: ann.settle("no such"), "no longer open"),
        (lambda ann, ids: ann.undo(), "no such entry"),
    ],
)
def test_a_refused_edit_leaves_no_entry(annotations, ann, ids, edit, message):
    with pytest.raises(InputError, match=message):
        edit(ann, ids)
    assert annotations.history().empty


def test_the_last_placed_phrase_cannot_be_discarded(ann, planted):
    with pytest.raises(InputError, match="a model needs one"):
        ann.discard(planted.phrases()["id"])


def test_a_refit_keeps_the_pins_and_the_labels(annotations, ann, restaurants, ids, cluster_of):
    ann.move(FOOD, to=ids["price+"])
    ann.approve("+good value")
    ann.discard(STAFF)
    ann.rename(ids["service-"], "waiting")
    ann.label(restaurants.reviews[0].id, {ids["service-"]: True})
    pins = {FOOD: "price", "+good value": "price", STAFF: None, SLOW: "waiting"}
    assert pins.items() <= annotations.pins().items()
    assert annotations.pins()["+tasty dishes"] == "food"  # so that it stays apart from price
    assert "-dirty tables" not in annotations.pins()

    quick = reviews.Settings.preset("quick", chains=1)
    refit = reviews.fit(restaurants, quick, pinned=annotations.pins())
    placed = cluster_of(refit)
    assert placed[FOOD] == placed["+good value"] is not None
    assert placed[STAFF] is None
    assert refit.clusters().set_index("id").at[placed[SLOW], "label"] == "waiting"

    inherited = reviews.Annotations(refit, restaurants)
    assert "another model" in inherited.add_file(annotations.to_bytes()).warnings[0]
    assert inherited.gold_corpus().reviews[0].gold == ("waiting-",)


ACTIONS = st.tuples(
    st.sampled_from(["Ann", "Bob"]),
    st.booleans(),
    st.sampled_from(
        ["move", "split", "discard", "approve", "merge", "drop", "rename", "undo", "settle"]
    ),
    st.sampled_from([FOOD, STAFF, "+good value"]),
    st.integers(0, 3),
    st.integers(0, 3),
)


@settings(max_examples=15)
@given(st.lists(ACTIONS, max_size=10))
def test_any_log_replays_exports_and_undoes(planted, restaurants, ids, actions):
    annotations = reviews.Annotations(planted, restaurants)
    clusters = [ids["food+"], ids["service+"], ids["price+"]]
    for name, blind, verb, phrase, first, second in actions:
        one, other = (clusters[-n % len(clusters)] for n in (first, second))
        with suppress(InputError):
            _act(
                annotations,
                annotations.annotator(name, blind=blind),
                verb,
                phrase,
                one,
                other,
                clusters,
            )

    copy = reviews.Annotations(planted, restaurants)
    assert copy.add_file(annotations.to_bytes()).warnings == ()
    assert copy.model().phrases().equals(annotations.model().phrases())
    assert copy.pins() == annotations.pins()
    assert copy.disagreements().equals(annotations.disagreements())

    other = reviews.Annotations(planted.with_clustering({SLOW: None}), restaurants)
    other.add_file(annotations.to_bytes())
    assert len(other.model().thresholds) == len(set(other.gold_clusters().values()))

    for entry in annotations.history().query("not undone").itertuples():
        annotations.annotator(entry.annotator).undo(entry.id)
    assert annotations.model() is planted


def _act(annotations, annotator, verb, phrase, one, other, clusters):
    match verb:
        case "move":
            annotator.move(phrase, to=one)
        case "split":
            clusters.append(annotator.split(phrase, name=f"new {len(clusters)}"))
        case "merge":
            annotator.merge(one, into=other)
        case "drop":
            annotator.discard_cluster(one)
        case "rename":
            annotator.rename(one, other)
        case "undo":
            annotator.undo()
        case "settle":
            annotator.settle(max(annotations.disagreements()["id"].tail(1), default=""))
        case _:
            getattr(annotator, verb)(phrase)
