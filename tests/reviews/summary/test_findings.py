from dataclasses import replace

import pytest

from core import InputError, samples
from core.reviews import Corpus, Model, Review
from core.text.formatting import percent


def test_the_samples_planted_trend_is_found_and_nothing_else(summary, cluster_of):
    moved = summary.trends().dropna(subset="direction")
    planted = samples.restaurant_clusters()
    service = {cluster_of.get(phrase.id) for phrase in planted if planted[phrase] == "service-"}
    assert cluster_of["-slow service"] in set(moved["cluster"]) <= service
    assert {*moved["direction"], *moved["since"]} == {"rising", "2024-Q3"}
    assert set(summary.groups("meal")["differs"]) == {""}
    assert "more" in set(summary.groups("product")["differs"])


def test_the_samples_cons_drag_and_its_pros_lift(summary):
    clear = summary.drivers().query("clear")
    assert len(clear) >= 8
    assert ((clear["stars"] < 0) == (clear["polarity"] == "-")).all()


def test_drivers_rest_on_the_text_alone(model, corpus, summary):
    listed, alone = summary.drivers(), model.summarize(corpus, lists=False).drivers()
    counts = ["reviews", "share"]
    assert listed.drop(columns=counts).equals(alone.drop(columns=counts))


def test_a_property_has_one_share_though_some_reviews_lack_a_rating_or_a_date(model, corpus):
    given = [r if n % 3 else replace(r, rating=None, date=None) for n, r in enumerate(corpus)]
    summary = model.summarize(given)
    shares = summary.properties().set_index("cluster")["share"]
    for view in (summary.drivers(), summary.trends()):
        assert view["share"].tolist() == pytest.approx(shares[view["cluster"]].tolist())
    drags = summary.findings().query("section == 'drags'")
    assert len(drags)
    assert all(row.figure.endswith(f" in {percent(row.share)}") for row in drags.itertuples())


@pytest.fixture(scope="module")
def with_kinds(model, cluster_of):
    """Praise of the food stands in for general praise, and so on."""
    given = {"+great food": "general", "-bland food": "general", "-small portions": "request"}
    kinds = {cluster_of[phrase]: kind for phrase, kind in given.items()}
    old = model._fitted.properties
    properties = replace(
        old,
        kinds=[kinds.get(cluster) for cluster in old.ids],
        aspects=["everything"] * len(old.ids),
    )
    return Model(replace(model._fitted, properties=properties))


def test_general_opinion_is_one_line_and_no_property(with_kinds, corpus, summary, cluster_of):
    kinds, general = with_kinds.summarize(corpus), cluster_of["+great food"]
    views = (
        kinds.to_frame(),
        kinds.drivers(),
        kinds.trends(),
        kinds.groups("meal"),
        kinds.mentions(),
    )
    assert all(general not in set(view["cluster"]) for view in views)
    share = summary.properties().set_index("cluster")["share"][general]
    assert f"{share:.0%} of the reviews have praise that names no subject" in kinds.notes["general"]


def test_requests_stand_apart(with_kinds, corpus, cluster_of):
    summary, wish = with_kinds.summarize(corpus), cluster_of["-small portions"]
    sections = summary.findings(most=20).groupby("section")["cluster"].agg(list)
    assert sections["requests"] == [wish]
    assert wish not in sections["complaints"]
    assert list(summary.products())[-3:] == ["pros", "cons", "requests"]


def test_a_review_counts_once_in_an_aspect_of_several_properties(with_kinds, corpus):
    summary = with_kinds.summarize(corpus)
    praising = summary.mentions().query("polarity == '+'")["review"].nunique()
    assert summary.aspects()["pros"].tolist() == [praising / len(corpus)]


@pytest.mark.parametrize("scale", [1, 2, 20])
def test_low_ratings_with_no_complaint_are_unexplained(with_kinds, scale):
    texts = {
        "explained": ("The service was painfully slow.", 1),
        "general": ("The food was bland and dry.", 2),
        "silent": ("We came here on a rainy Tuesday, and sat near the window.", 1),
        "content": ("We sat near the window.", 3),
        "happy": ("We sat near the window.", 5),
    }
    corpus = Corpus(tuple(Review(id_, text, rating=r * scale) for id_, (text, r) in texts.items()))
    for given in (corpus, iter(corpus), corpus.filter(ratings=(None, 2 * scale))):
        summary = with_kinds.summarize(given)
        assert summary.unexplained()["review"].tolist() == ["silent", "general"]
        assert "2 of the 3 reviews" in summary.notes["unexplained"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.drivers(), "has a rating"),
        (lambda s: s.unexplained(), "has a rating"),
        (lambda s: s.trends(), "has a date"),
        (lambda s: s.groups("plan"), "No column"),
        (lambda s: s.mentions(), "Only the summary of a corpus"),
    ],
)
def test_a_question_that_the_file_cannot_answer_says_why(model, call, message):
    with pytest.raises(InputError, match=message):
        call(model.summarize(["Rude staff."]))


@pytest.mark.parametrize("count", [1, 2, 12])
def test_a_few_rated_and_dated_reviews_give_every_export(model, corpus, count):
    silent = [replace(review, text="zzz", keyphrases=()) for review in corpus.reviews[:count]]
    for given in (corpus.reviews[:count], silent):
        summary = model.summarize(given)
        assert summary.trends()["direction"].isna().all()
        assert all(summary.export(format) for format in summary.formats)
