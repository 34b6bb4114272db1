import numpy as np
import pytest

from core import InputError, reviews, samples
from core.reviews._data.phrases import phrases_in_texts
from core.reviews._methods.thesis.naming import find_subjects, gist


def planted_purity(model):
    """The share of the listed phrases' uses that are in a finding of their planted subject."""
    truth = {phrase.id: name for phrase, name in samples.restaurant_clusters().items()}
    phrases = model.phrases()
    uses = phrases.groupby(["cluster", phrases["id"].map(truth)])["count"].sum()
    return uses.groupby("cluster").max().sum() / phrases["count"][phrases["id"].isin(truth)].sum()


def test_a_finding_keeps_to_one_planted_subject(model, words_model, home):
    assert (model.embeddings, words_model.embeddings) == (True, False)
    assert reviews.load(model.to_bytes()).embeddings
    assert planted_purity(model) > 0.8
    assert planted_purity(words_model) > 0.6
    assert home["-overpriced"] == home["-too expensive"] != home["+cheap"]


def test_working_on_words_alone_is_said(model, words_model):
    assert any("words alone" in warning for warning in words_model.warnings)
    assert not any("words alone" in warning for warning in model.warnings)


@pytest.mark.parametrize("fitted", ["model", "thesis_model"])
def test_no_cluster_mixes_pros_and_cons(fitted, request):
    phrases = request.getfixturevalue(fitted).phrases()
    assert (phrases.groupby("cluster")["polarity"].nunique() == 1).all()


def test_rare_phrases_are_placed_by_the_default_alone(model, thesis_model):
    assert model.phrases().query("count == 1")["cluster"].notna().mean() > 0.7
    assert thesis_model.phrases().query("count == 1")["cluster"].isna().all()


def test_the_tables_agree_and_labels_are_short_statements(model):
    clusters, phrases = model.clusters().set_index("id"), model.phrases()
    assert clusters["mentions"].is_monotonic_decreasing
    assert clusters["mentions"].to_dict() == phrases.groupby("cluster")["count"].sum().to_dict()
    assert phrases["confidence"].between(0, 1).all()
    is_heading = clusters["label"].str.lower().isin(phrases["text"].str.lower())
    assert (clusters["label"].str.split().str.len().between(2, 10) | is_heading).all()


def test_opposite_properties_share_an_aspect(model, home):
    clusters = model.clusters().set_index("id")
    food, staff = (
        {clusters["aspect"][home[phrase]] for phrase in pair}
        for pair in (("+great food", "-bland food"), ("+friendly staff", "-rude staff"))
    )
    assert len(food) == len(staff) == 1
    assert food == {"Food"} != staff
    assert "portions" in clusters["top_words"][home["-small portions"]].split(", ")


def test_a_phrase_like_no_other_stays_unplaced(corpus, quick, corpus_of):
    odd = corpus_of(("Fine.", "+zebra crossing xylophone", "-none that I can find"))
    model = reviews.fit(reviews.Corpus(corpus.reviews + odd.reviews), quick)
    home = model.phrases().set_index("id")["cluster"]
    assert home[["+zebra crossing xylophone", "-none that i can find"]].isna().all()


def test_a_frequent_complaint_outranks_middling_praise(corpus_of, quick):
    things = ["soup", "bread", "wine", "garden", "music", "chairs", "coffee", "salad"]
    praise = [(f"The {thing} was good.", f"+good {thing}") for thing in things] * 12
    model = reviews.fit(
        corpus_of(*praise, *[("There are rats in the kitchen.", "-rats in the kitchen")] * 8),
        quick,
        clusters=4,
    )
    assert (model.clusters()["kind"] != "general").sum() <= 4
    assert model.clusters()["label"].str.contains("rats", case=False).any()


def test_plain_keyphrases_that_judge_keep_their_sides(corpus_of, quick):
    rows = [("The food was good.", "good food"), ("The food was awful.", "bad food")] * 10
    model = reviews.fit(corpus_of(*rows), quick)
    assert model.clusters()["polarity"].isna().all()
    home = model.phrases().set_index("id")["cluster"]
    assert list(model.predict("Awful food.")["cluster"]) == [home["bad food"]]
    assert home["bad food"] != home["good food"]


@pytest.mark.parametrize("method", ["clauses", "dtm"])
def test_pinned_phrases_stay_where_they_were_put(corpus, quick, method):
    pinned = {
        "+great food": "odd couple",
        reviews.Keyphrase("Friendly staff!", "+"): "odd couple",
        "+delicious food": "taste",
        "-too noisy": None,
        "+no such phrase": "taste",
    }
    model = reviews.fit(corpus, quick, method=method, pinned=pinned)
    labels = model.clusters().set_index("id")["label"]
    label = model.phrases().set_index("id")["cluster"].map(labels)
    assert list(label[["+great food", "+friendly staff", "+delicious food"]]) == [
        "odd couple",
        "odd couple",
        "taste",
    ]
    assert label.isna()["-too noisy"]
    assert any("left out 1 pinned phrase " in warning for warning in model.warnings)


def test_a_pinned_clause_holds_beside_listed_phrases(corpus_of, quick):
    rows = [("The soup was cold. We came by bus.", "-cold soup")] * 10
    model = reviews.fit(corpus_of(*rows), quick, pinned={"-we came by bus": "transport"})
    assert "transport" in set(model.predict("We came by bus.")["label"])


@pytest.mark.parametrize("method", ["clauses", "dtm"])
def test_a_given_clustering_is_held_whole(corpus, quick, method):
    given = samples.restaurant_clusters()
    model = reviews.fit(corpus, quick, method=method, clustering=given)
    labels = model.clusters().set_index("id")["label"]
    found = model.phrases().set_index("id")["cluster"].map(labels).to_dict()
    assert found == {phrase.id: name for phrase, name in given.items()}
    assert list(labels.index) == [str(number) for number in range(1, 13)]


def test_a_clustering_of_other_phrases_is_refused(corpus):
    with pytest.raises(InputError, match="none of the reviews' phrases"):
        reviews.Training(corpus, clustering={"+long battery life": "battery"})


def test_similarity_is_symmetric_and_follows_the_words(model):
    table = model.similarity(
        ["-small portions", "-small portions on weekends", "-too noisy", "+big portions"]
    )
    assert np.allclose(table, table.T, atol=1e-6)
    assert list(table.iloc[0] > 0.5) == [True, True, False, False]
    with pytest.raises(InputError, match="no phrase"):
        model.similarity(["+warp drive"])


def test_the_map_keeps_clusters_together(model):
    points = model.phrase_map(most=60)
    places, clusters = points[["x", "y"]].to_numpy(), points["cluster"].to_numpy()
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    together = clusters[:, None] == clusters
    assert len(points) == 60
    assert distances[together].mean() < distances[~together].mean() / 3


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("The battery life is not very good", ["battery", "life"]),
        ("Great phone!", []),
        ("AT&T", ["att"]),
        ("none that I can find", []),
        ("too big", ["big"]),
    ],
)
def test_gists(phrase, expected):
    assert gist(phrase, ["phone"]) == expected


def test_the_subject_is_what_reviews_point_at():
    assert find_subjects(["I love this phone and its screen.", "The screen is big."] * 5) == [
        "phone"
    ]


def test_phrases_are_counted_word_for_word():
    counts = phrases_in_texts(["good food", "food"], ["Good food, good FOOD.", "good seafood"])
    assert counts.toarray().tolist() == [[2, 2], [0, 0]]


def test_one_authors_denial_does_not_name_what_the_others_praise(corpus_of, quick):
    perks = ["free lunch", "free lunches", "free food", "free meals", "free lunch daily"] * 4
    rows = [("", f"+{perk}", "-low pay") for perk in [*perks, "no free lunches at all"]]
    labels = reviews.fit(corpus_of(*rows), quick).clusters().query("polarity == '+'")["label"]
    assert labels.str.match("(?i)free ").any()
    assert not labels.str.match("(?i)no ").any()


def test_a_finding_in_other_words_is_counted_once(model):
    wordings = ["Great food.", "The food was delicious.", "Tasty dishes."]
    assert model.predict(wordings)["cluster"].value_counts().tolist() == [len(wordings)]
