from dataclasses import replace

import pytest

from core import InputError, reviews


def gold_of(annotations):
    return {r.id: r.gold for r in annotations.gold_corpus() if r.gold is not None}


def test_labels_become_gold_unless_they_are_disputed(annotations, ann, bob, ids):
    assert annotations.gold_corpus() is annotations._corpus
    first, second, third = ann.reviews_to_label()[:3]
    for review, said in (first, (True, True)), (second, (False, False)), (third, (True, False)):
        ann.label(review, dict(zip((ids["food+"], ids["price-"]), said, strict=True)))
    bob.label(third, {ids["food+"]: False, ids["price-"]: False})
    assert gold_of(annotations) == {first: ("food+", "price-"), second: ()}

    ann.settle(annotations.disagreements().query("answer == 'Yes'")["id"].item())
    assert gold_of(annotations)[third] == ("food+",)
    assert annotations.label_agreement()["same"][0] == 0.5  # as it was before the settling


def test_labels_follow_a_merge_and_its_undoing(annotations, ann, restaurants, ids):
    review = restaurants.reviews[0].id
    ann.label(review, {ids["food+"]: True, ids["price+"]: False})
    ann.merge(ids["food+"], into=ids["price+"])
    assert gold_of(annotations) == {review: ("price+",)}
    ann.undo()
    assert gold_of(annotations) == {review: ("food+",)}


def test_held_out_reviews_come_first_and_only_a_blind_annotator_repeats_one(
    annotations, ann, bob, planted
):
    queue = ann.reviews_to_label()
    assert set(queue[:72]) == set(planted._development_ids)
    ann.label(queue[5], dict.fromkeys(annotations.properties, False))
    assert queue[5] not in annotations.annotator("Cy").reviews_to_label()
    assert bob.reviews_to_label()[0] == queue[5]


def test_a_new_property_brings_labelled_reviews_back(annotations, ann, ids):
    review = ann.reviews_to_label()[9]
    ann.label(review, dict.fromkeys(annotations.properties, False))
    properties = [*annotations.properties, ids["cleanliness-"]]
    ann.instruct(instructions="Dirt counts.", properties=properties)
    assert (annotations.instructions, annotations.properties) == ("Dirt counts.", properties)
    assert ann.reviews_to_label()[0] == review


def test_gold_files_read_back(annotations, ann, restaurants, ids, tmp_path):
    ann.merge(ids["food+"], into=ids["price+"])
    ann.rename(ids["price+"], 'tab\t"quoted", é')
    for review, said in zip(restaurants.reviews, (True, False), strict=False):
        ann.label(review.id, {ids["price+"]: said})
    annotations.export_gold("clusters", out=tmp_path / "gold.tsv")
    annotations.export_gold("reviews", out=tmp_path / "gold.jsonl")

    clusters = reviews.read_clusters(tmp_path / "gold.tsv")
    assert clusters == annotations.gold_clusters()
    assert clusters[reviews.Keyphrase("great food", "+")] == 'tab "quoted", é+'
    assert reviews.read(tmp_path / "gold.jsonl").reviews == annotations.gold_corpus().reviews


def test_a_cluster_name_starts_no_formula(annotations, ann, ids):
    ann.rename(ids["food+"], "=1+1")
    assert b"+\tgreat food\t'=1+1+\tno\n" in annotations.export_gold("clusters")


def test_the_intruder_is_the_one_phrase_from_another_cluster(annotations, ann, bob, planted):
    phrases = planted.phrases().set_index("text")
    questions = ann.intruder_questions()
    assert len(questions) == 12
    assert questions == bob.intruder_questions()
    places = set()
    for question in questions:
        shown = phrases.loc[list(question.choices)]
        shown = shown[shown["polarity"] == shown["polarity"].mode()[0]]  # "service" is both
        assert sorted(shown["cluster"].value_counts()) == [1, 4]
        [intruder] = shown.drop_duplicates("cluster", keep=False).index
        places.add(question.choices.index(intruder))
        ann.pick_intruder(question, intruder)
        bob.pick_intruder(question, shown.drop(intruder).index[0])
        bob.pick_intruder(question, intruder)  # too late
    assert len(places) > 2
    assert ann.intruder_questions() == []
    assert annotations.intruder_results()[["answers", "found"]].to_numpy().tolist() == [[2, 1]] * 12
    with pytest.raises(InputError, match="no such entry"):
        bob.undo()


def test_labels_find_their_reviews_by_text_in_a_renumbered_corpus(
    annotations, ann, planted, restaurants, ids
):
    for review in restaurants.reviews[:2]:
        ann.label(review.id, {ids["food+"]: True})
    renumbered = [replace(r, id=str(n)) for n, r in enumerate(restaurants.reviews[1:])]
    other = reviews.Annotations(planted, reviews.Corpus(tuple(renumbered)))
    [warning] = other.add_file(annotations.to_bytes()).warnings
    assert "that this corpus lacks" in warning
    assert gold_of(other) == {"0": ("food+",)}
