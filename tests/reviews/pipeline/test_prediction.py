from dataclasses import replace
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from core import InputError, reviews, samples
from core.reviews._data.clauses import cutter
from core.reviews._thresholds import best_thresholds


def found_in(model, text):
    return next(model.stream(text)).properties


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("Great food.", {"food+"}),
        ("The food is not great.", {"food-"}),
        ("The food could be better.", {"food-"}),
        ("The service was slow but the food was delicious.", {"service-", "food+"}),
        ("The food was delicious but the service was slow.", {"service-", "food+"}),
    ],
)
def test_polarity_is_read_clause_by_clause(model, text, sides):
    table = model.predict(text)
    assert set(table["evidence"].str.extract("(food|service)")[0] + table["polarity"]) == sides


@pytest.mark.parametrize(
    "text", ["The food wasn't bad at all.", "The food could not have been better."]
)
def test_a_denial_is_no_complaint(model, text):
    assert "-" not in set(model.predict(text)["polarity"])


@pytest.mark.parametrize("text", ["", "   ", "the and of", "😀", "We came on a Tuesday."])
def test_text_that_says_nothing_has_no_property(model, text):
    assert found_in(model, text) == ()


def test_gibberish_states_no_finding(model):
    assert model.predict("qwzx vbnm").query("kind != 'general'").empty


def test_evidence_is_the_clause_at_its_place(model, home):
    text = "We came on a Tuesday. 😀 The portions were tiny, but the food was delicious!"
    table = model.predict(text).set_index("cluster")
    assert table["evidence"][home["-small portions"]] == "😀 The portions were tiny"
    assert table["evidence"][home["+great food"]] == "but the food was delicious"
    assert [text[row.start : row.end] for row in table.itertuples()] == list(table["evidence"])


@pytest.mark.parametrize("fitted", ["model", "thesis_model"])
def test_a_prediction_depends_on_the_text_alone(fitted, corpus, request):
    model, some = request.getfixturevalue(fitted), corpus.reviews[:30]
    alone = np.vstack([model.scores(review.text) for review in some])
    assert np.allclose(model.scores(some), alone, atol=1e-5)
    assert ((alone >= 0) & (alone <= 1)).all()


def test_the_views_agree(model, corpus):
    scores, table = model.scores(corpus), model.predict(corpus)
    passed = (scores >= list(model.thresholds.values())).stack()
    assert set(passed.index[passed]) == set(zip(table["review"], table["cluster"], strict=True))


def test_the_thesis_scores_are_the_topics_shares(thesis_model, corpus):
    fitted, texts = thesis_model._fitted, [review.text for review in corpus.reviews[:50]]
    counts = fitted.scorer.vocabulary.counts(texts)[:, : fitted.scorer.vocabulary.topical]
    topics = [
        fitted.scorer.topic_of[fitted.properties.members(n)[0]]
        for n in range(len(fitted.properties.ids))
    ]
    shares = fitted.scorer.topics.infer(counts)[:, topics]
    assert np.abs(thesis_model.scores(texts) - shares).to_numpy().mean() < 0.002


def test_planted_properties_are_found_in_unseen_reviews(corpus, quick):
    learning, unseen = corpus.split(shares=(0.7, 0.3))
    model = reviews.fit(learning, quick, clustering=samples.restaurant_clusters())
    gold = [[name in review.gold for name in model.clusters()["label"]] for review in unseen]
    assert roc_auc_score(gold, model.scores([review.text for review in unseen])) > 0.9


def test_streaming_reads_no_further_than_it_must(model):
    numbers, quick = count(), model.without_embeddings()
    endless = (f"Great food, visit {number}." for number in numbers)
    assert [found.review.id for found in islice(quick.stream(endless), 2)] == ["1", "2"]
    assert next(numbers) < 5000


def test_a_review_with_no_body_is_read_from_its_lists(model, home):
    review = reviews.Review(
        "r", "", tuple(reviews.Keyphrase(t, "-") for t in ("bland food", "great food"))
    )
    (found,) = model.stream(review)
    assert found.evidence[home["-bland food"]] == ("bland food", 0, 10)
    assert home["+great food"] not in found.properties
    assert home["+great food"] in found_in(model, replace(review, text="Great food."))


def test_what_is_no_review_is_refused(model):
    with pytest.raises(InputError, match="Item 2 is None"):
        model.predict(["Fine.", None])


def test_words_are_coloured_by_their_property(model, home):
    text = "The portions were tiny. We came by bus."
    words = model.explain(text)
    coloured = words.dropna(subset="cluster").set_index("word")["cluster"]
    assert coloured["portions"] == home["-small portions"]
    assert not {"The", "bus"} & set(coloured.index)
    assert [text[row.start : row.end] for row in words.itertuples()] == list(words["word"])
    assert model.explain("").empty


def test_the_thesis_thresholds_have_the_best_f1():
    scores = np.array([[0.9, 0.1], [0.7, 0.2], [0.2, 0.3], [0.1, 0.4]])
    wanted = np.array([[True, False], [True, False], [False, False], [False, False]])
    assert best_thresholds(scores, wanted) == pytest.approx([0.45, 0.45])


@given(st.text(st.sampled_from("ab but, and.!\n-é😀 "), max_size=700))
def test_clauses_lose_no_letter_but_joining_words(text):
    spans = cutter(("en",)).cut([reviews.Review("", text)]).spans.tolist()
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    between = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    assert not any(map(str.isalpha, between.replace("and", "")))
