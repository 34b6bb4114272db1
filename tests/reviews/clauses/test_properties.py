"""What any good matcher must give, with the encoder and on words alone."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import InputError, reviews
from core.reviews._methods.clauses import matcher

SIDES = {"small": "-", "noisy": "-", "declined": "-", "kettle": "-", "staff": "+", "breakfast": "+"}


def found_in(model, text):
    found = model.predict(text)
    return found[found["kind"] != "general"]


def planted(model, hotel):
    """(what was planted, findings): the share of those reviews that have the finding."""
    found = found_in(model, hotel)
    kinds = pd.Series({review.id: review.fields["kind"] for review in hotel})
    counts = pd.crosstab(found["review"].map(kinds), found["cluster"])
    return counts.div(kinds.value_counts(), axis=0).fillna(0)


def corpus_of(rows, **options):
    made = (reviews.Review(str(n), text, rating=rating) for n, (rating, text) in enumerate(rows))
    return reviews.Corpus(tuple(made), **options)


def test_each_thing_said_is_one_finding_on_its_side(model, hotel):
    shares = planted(model, hotel).loc[list(SIDES)]
    assert shares.max(axis=1).min() > 0.7
    assert sorted(shares.idxmax(axis=1)) == sorted(
        model.clusters().query("kind != 'general'")["id"]
    )
    polarities = model.clusters().set_index("id")["polarity"]
    assert shares.idxmax(axis=1).map(polarities).to_dict() == SIDES


def test_near_misses_are_apart(model, hotel):
    shares = planted(model, hotel)
    small, noisy = shares.loc[["small", "noisy"]].idxmax(axis=1)
    assert shares.loc["noisy", small] == shares.loc["small", noisy] == 0
    assert found_in(model, "The room is much too small.")["cluster"].tolist() == [small]
    assert found_in(model, "The room was so noisy.")["cluster"].tolist() == [noisy]
    assert found_in(model, "The room was dirty.").empty


def test_an_event_is_a_complaint_whose_evidence_is_its_clause(model):
    (found,) = found_in(model, "We came by car. Yesterday the card was declined.").itertuples()
    assert found.polarity == "-"
    assert "card" in found.label.lower()
    assert found.evidence == "Yesterday the card was declined"


@pytest.mark.parametrize(
    "denial", ["The room was not noisy at all.", "No problems with my card.", "The room was quiet."]
)
def test_a_denial_is_no_complaint(model, denial):
    assert "-" not in set(found_in(model, denial)["polarity"])


def test_a_request_is_a_finding_and_no_praise(model):
    (found,) = found_in(model, "It would be great to have a kettle.").itertuples()
    assert (found.polarity, found.kind) == ("-", "request")
    assert model.clusters().query("kind == 'request'")["id"].tolist() == [found.cluster]


def test_a_bare_verdict_or_narrative_is_no_finding(model, hotel):
    assert not planted(model, hotel).loc[["praise", "blame"]].to_numpy().any()
    assert model.predict("Worst hotel.")[["kind", "polarity"]].values.tolist() == [["general", "-"]]
    assert model.predict("We stayed for two nights.").empty


def test_a_review_has_the_finding_of_each_clause(model):
    found = found_in(model, "The room was very noisy, but the breakfast was delicious.")
    assert sorted(found["polarity"]) == ["+", "-"]


def test_a_label_is_a_short_statement_that_has_its_own_finding(model):
    for row in model.clusters().query("kind != 'general'").itertuples():
        assert 2 <= len(row.label.split()) <= 10
        assert found_in(model, row.label)["cluster"].tolist() == [row.id]


def test_no_label_ends_in_problems_though_most_reviews_do():
    things = ["Payment", "Many payment", "Constant payment", "Serious payment", "I have payment"]
    texts = [f"{thing} {word}" for thing in things for word in ("problems", "issues")]
    texts += ["My payment failed", "The payment keeps failing", "Payments do not work"]
    model = reviews.fit(corpus_of((1, text) for text in texts * 4), sweeps=0)
    labels = model.clusters().query("kind != 'general'")["label"]
    assert labels.str.contains("payment", case=False).any()
    assert not labels.str.contains(r"(?:problem|issue)s?$").any()


def test_quotes_are_whole_sentences_of_different_reviews_that_say_it(model, hotel):
    # Each now says its piece twice, and in a sentence that goes on.
    longer = [replace(r, text=f"{r.text[:-1]}, but we left on Monday. {r.text}") for r in hotel]
    evidence = model.summarize(replace(hotel, reviews=tuple(longer))).evidence()
    by_id = {review.id: review for review in longer}
    for kind, cluster in planted(model, hotel).loc[list(SIDES)].idxmax(axis=1).items():
        quotes = evidence[evidence["cluster"] == cluster]
        assert len(quotes) == quotes["review"].nunique() == 3
        for quote in quotes.itertuples():
            assert by_id[quote.review].fields["kind"] == kind
            assert quote.evidence in re.split(r"(?<=\.) ", by_id[quote.review].text)


def test_reading_uses_neither_the_rating_nor_the_reviews_beside(model, hotel):
    text = "The room was on the small side, but the people at the desk were kind."
    others = [reviews.Review(f"b{n}", f"The lift broke {'again ' * n}") for n in range(9)]
    alone = model.scores(reviews.Review("a", text, rating=1))
    matcher._remembered.clear()  # or the clauses would not be encoded in the batch
    among = model.scores([*hotel.reviews[:40], *others, reviews.Review("a", text, rating=5)])
    assert alone.loc["a"].max() > 0.5
    np.testing.assert_allclose(alone.loc["a"], among.loc["a"], atol=1e-5)


def test_the_words_alone_find_what_the_encoder_does(english, encoder_model, hotel):
    quick = encoder_model.without_embeddings()
    assert (encoder_model.reads_with_embeddings, quick.reads_with_embeddings) == (True, False)
    ours, theirs = (
        set(found_in(model, hotel)[["review", "cluster"]].itertuples(index=False))
        for model in (quick, encoder_model)
    )
    assert len(ours & theirs) > 0.95 * len(ours | theirs)


@pytest.mark.parametrize(("side", "expected"), [("con", {"0"}), ("pro", {"1"}), ("topic", {*"01"})])
def test_an_own_property_heeds_tone(model, side, expected):
    said = corpus_of((None, f"The pool was {word}.") for word in ("filthy", "lovely and warm"))
    own = reviews.OwnProperty("pool", side=side)
    found = model.with_own_properties([own]).predict(said)
    assert set(found[found["cluster"] == own.id]["review"]) == expected


@pytest.mark.parametrize(("side", "polarity"), [("cons", "-"), ("pros", "+")])
def test_a_side_that_the_user_gives_holds_for_every_answer(side, polarity):
    answers = [f"{a} {b}" for a in ("the", "good", "more", "free") for b in ("parking", "food")] * 4
    model = reviews.fit(corpus_of(((None, text) for text in answers), side=side), sweeps=0)
    assert set(model.clusters()["polarity"]) == {polarity}
    assert found_in(model, "the parking")["polarity"].tolist() == [polarity]


def test_a_huge_review_weighs_no_more_in_a_fit_than_a_long_one(hotel, words_model):
    huge = reviews.Review("huge", "The queue at the desk was slow. " * 20_000)
    model = reviews.fit(replace(hotel, reviews=(*hotel, huge)), sweeps=0)
    assert model.sampling.tokens < words_model.sampling.tokens + 100


def test_reviews_that_only_judge_are_refused_with_the_cause(hotel):
    judging = [review for review in hotel if review.fields["kind"] in ("praise", "blame")]
    with pytest.raises(InputError, match=r"No clause of hotel\.csv states"):
        reviews.fit(replace(hotel, reviews=tuple(judging)), sweeps=0)
