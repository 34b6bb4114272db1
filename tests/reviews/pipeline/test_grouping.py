import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from core import InputError, reviews, samples
from core.reviews._data.phrases import phrase_id, phrases_in_texts
from core.reviews._methods.phrase_groups.linkage import cut, find_merges
from core.reviews._methods.word_topics.gists import find_subjects, gist


def planted_agreement(model):
    truth = {phrase_id(phrase): name for phrase, name in samples.restaurant_clusters().items()}
    recurring = model.phrases().query("count > 1")
    found = recurring["cluster"].fillna(recurring["id"])
    return adjusted_rand_score(recurring["id"].map(truth), found)


def test_embeddings_find_the_planted_properties_better_than_words(corpus, quick, model, encoder):
    embedded = reviews.fit(corpus, quick)
    assert (embedded.embeddings, model.embeddings) == (True, False)
    assert reviews.load(embedded.to_bytes()).embeddings
    assert planted_agreement(embedded) > 0.65
    assert planted_agreement(embedded) > planted_agreement(model) > 0.25
    home = embedded.phrases().set_index("id")["cluster"]
    assert home["-overpriced"] == home["-too expensive"] != home["+cheap"]


def test_working_on_words_alone_is_said(model):
    assert any("words alone" in warning for warning in model.warnings)


@pytest.mark.parametrize("fitted", ["model", "thesis_model"])
def test_no_cluster_mixes_pros_and_cons(fitted, request):
    phrases = request.getfixturevalue(fitted).phrases()
    assert (phrases.groupby("cluster")["polarity"].nunique() == 1).all()


def test_rare_phrases_are_placed_by_the_default_alone(model, thesis_model):
    assert model.phrases().query("count == 1")["cluster"].notna().mean() > 0.8
    assert thesis_model.phrases().query("count == 1")["cluster"].isna().all()


def test_the_tables_agree_and_labels_are_members(model):
    clusters, phrases = model.clusters().set_index("id"), model.phrases()
    assert clusters["mentions"].is_monotonic_decreasing
    assert clusters["mentions"].to_dict() == phrases.groupby("cluster")["count"].sum().to_dict()
    assert phrases["confidence"].between(0, 1).all()
    for cluster, members in phrases.groupby("cluster")["text"]:
        assert any(clusters["label"][cluster].lower() in text.lower() for text in members)


def test_opposite_properties_share_an_aspect(model, home):
    clusters = model.clusters().set_index("id")
    assert clusters["aspect"][home["+great food"]] == "food"
    assert clusters["aspect"][home["-bland food"]] == "food"
    assert not clusters.duplicated(["aspect", "polarity"]).any()
    assert "portions" in clusters["top_words"][home["-small portions"]].split(", ")


def test_a_phrase_like_no_other_stays_unplaced(corpus, quick, corpus_of):
    odd = corpus_of(("Fine.", "+zebra crossing xylophone", "-none that I can find"))
    model = reviews.fit(reviews.Corpus(corpus.reviews + odd.reviews), quick)
    home = model.phrases().set_index("id")["cluster"]
    assert home[["+zebra crossing xylophone", "-none that i can find"]].isna().all()


def test_a_frequent_complaint_outranks_middling_praise(corpus_of, quick):
    things = ["soup", "bread", "wine", "garden", "music", "chairs", "coffee", "salad"]
    praise = [(f"The {thing} was good.", f"+good {thing}") for thing in things] * 12
    model = reviews.fit(corpus_of(*praise, *[("We saw rats.", "-rats")] * 8), quick, clusters=4)
    assert len(model.clusters()) == 4
    assert "rats" in set(model.clusters()["label"])


def test_plain_keyphrases_that_judge_keep_their_sides(corpus_of, quick):
    rows = [("The food was good.", "good food"), ("The food was awful.", "bad food")] * 10
    model = reviews.fit(corpus_of(*rows), quick)
    assert model.clusters()["polarity"].isna().all()
    assert list(model.predict("Awful food.")["label"]) == ["bad food"]


@pytest.mark.parametrize("method", ["phrases", "dtm"])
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
    assert any(warning.startswith("1 pinned") for warning in model.warnings)


@pytest.mark.parametrize("method", ["phrases", "dtm"])
def test_a_given_clustering_is_held_whole(corpus, quick, method):
    given = samples.restaurant_clusters()
    model = reviews.fit(corpus, quick, method=method, clustering=given)
    labels = model.clusters().set_index("id")["label"]
    found = model.phrases().set_index("id")["cluster"].map(labels).to_dict()
    assert found == {phrase_id(phrase): name for phrase, name in given.items()}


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


def test_merging_is_scipys_average_link():
    points = np.random.default_rng(0).standard_normal((40, 5))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    free = np.full(40, -1)
    ours = cut(find_merges(points @ points.T, np.ones(40), free * 0, free, 0.3), 40, 0.3)
    theirs = fcluster(linkage(points, "average", "cosine"), 0.7, "distance")
    assert len(set(theirs)) > 3
    assert adjusted_rand_score(ours, theirs) == 1


def test_phrases_are_counted_word_for_word():
    counts = phrases_in_texts(["good food", "food"], ["Good food, good FOOD.", "good seafood"])
    assert counts.toarray().tolist() == [[2, 2], [0, 0]]
