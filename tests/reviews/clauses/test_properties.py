from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import InputError, reviews, samples
from core.reviews._methods.clauses.text.cutting import cutter


def found_in(model, text):
    found = model.predict(text)
    return found[found["kind"] != "general"]


def test_an_event_is_a_complaint_whose_label_says_what_happens(model):
    (found,) = found_in(model, "Yesterday the card was declined.").itertuples()
    assert found.polarity == "-"
    assert {"card", "declined"} <= set(found.label.split())
    assert found.evidence == "Yesterday the card was declined"


def test_a_wish_is_a_request_and_no_praise(model):
    (found,) = found_in(model, "It would be great to have a dark theme.").itertuples()
    assert (found.polarity, found.kind) == ("-", "request")


def test_general_verdicts_are_no_properties(model):
    clusters = model.clusters()
    assert (clusters["kind"] != "general").sum() == 4
    assert model.predict("Worst app.")[["kind", "polarity"]].values.tolist() == [["general", "-"]]


def test_a_clause_that_names_two_subjects_counts_for_both(model):
    assert len(found_in(model, "card declined so no statement arrived")) == 2


def test_reading_uses_neither_the_rating_nor_the_reviews_beside(model, bank):
    text = "The statement is late, but the interest rate is fine."
    alone = model.scores(reviews.Review("a", text, rating=1))
    among = model.scores([*bank.reviews[:40], reviews.Review("a", text, rating=5)])
    assert np.allclose(alone.loc["a"], among.loc["a"], atol=1e-5)


def test_the_words_alone_find_what_the_encoder_does(english, bank):
    model = reviews.fit(bank, method="clauses", sweeps=0)
    quick = model.without_embeddings()
    assert (model.reads_with_embeddings, quick.reads_with_embeddings) == (True, False)
    columns = ["review", "cluster"]
    pd.testing.assert_frame_equal(found_in(quick, bank)[columns], found_in(model, bank)[columns])


@pytest.mark.parametrize(("side", "polarity"), [("cons", "-"), ("pros", "+")])
def test_a_side_that_the_user_gives_holds_for_every_answer(side, polarity):
    answers = ["good parking", "the parking", "more parking", "a nice canteen", "canteen food"] * 6
    corpus = reviews.Corpus(
        tuple(reviews.Review(str(n), text) for n, text in enumerate(answers)), side=side
    )
    model = reviews.fit(corpus, method="clauses", sweeps=0)
    assert set(model.clusters()["polarity"]) == {polarity}
    assert found_in(model, "parking")["polarity"].tolist() == [polarity]


def test_ratings_are_evidence_for_a_stance_that_the_words_leave_open():
    def polarity(rating):
        rows = [(rating, "the courier rang the doorbell"), (5, "good box"), (1, "bad label")] * 40
        corpus = reviews.Corpus(
            tuple(reviews.Review(str(n), text, rating=r) for n, (r, text) in enumerate(rows))
        )
        model = reviews.fit(corpus, method="clauses", sweeps=60)
        return found_in(model, "the courier rang the doorbell")["polarity"].tolist()

    assert (polarity(1), polarity(5)) == (["-"], ["+"])


def test_the_planted_properties_come_out_about_once_each(english):
    corpus = samples.restaurants()
    model = reviews.fit(corpus, method="clauses")
    clusters = model.clusters().query("kind != 'general'")
    assert 12 <= len(clusters) <= 15
    assert not clusters.duplicated(["label", "polarity"]).any()
    assert model.sampling.verdict == "converged"
    pro, con = (
        found_in(model, text)["cluster"].item() for text in ("Huge portions", "Tiny portions")
    )
    aspects = clusters.set_index("id")["aspect"]
    assert pro != con
    assert aspects[pro] == aspects[con]
    assert model.correlations().loc[pro, con] < 0


def test_a_huge_review_weighs_no_more_in_a_fit_than_a_long_one(bank):
    huge = reviews.Review("huge", "The queue at the branch was slow. " * 20_000)
    model = reviews.fit(replace(bank, reviews=(*bank, huge)), method="clauses", sweeps=0)
    assert model.sampling.tokens < len(bank) + 100


def test_reviews_that_only_judge_are_refused_with_the_cause(bank):
    judging = [review for review in bank if review.fields["kind"] in ("praise", "blame")]
    with pytest.raises(InputError, match=r"bank\.csv has only general praise or blame"):
        reviews.fit(replace(bank, reviews=tuple(judging)), method="clauses")


@pytest.mark.parametrize(
    ("language", "text", "clauses"),
    [
        (
            "en",
            "Clean and quiet, but the lift broke and we had to walk.",
            ["Clean and quiet", "but the lift broke", "we had to walk"],
        ),
        ("en", "The check - in took 2.5 hours", ["The check - in took 2.5 hours"]),
        (
            "de",
            "Das Essen war gut aber der Kellner war frech",
            ["Das Essen war gut", "aber der Kellner war frech"],
        ),
        ("zh", "屏幕很好但是电池很差，不推荐", ["屏幕很好", "但是电池很差", "不推荐"]),
        (
            "ja",
            "画面はきれいですが、電池がすぐ切れる。",
            ["画面はきれいですが", "電池がすぐ切れる"],
        ),
    ],
)
def test_clauses_are_cut_in_the_reviews_own_language(language, text, clauses):
    cut = cutter((language,)).cut([reviews.Review("", text)])
    assert [text[start:end] for start, end in cut.spans] == cut.texts == clauses


def test_a_review_is_cut_alike_whatever_its_neighbours():
    texts = ["İİ loud, BUT cheap and", "but", "", "...", "ok\ud83d - - fine,", "it didn ' t fit"]
    texts += ["No.", ".5 stars"]
    given = [reviews.Review("", text, (reviews.Keyphrase("a, b"),)) for text in texts]
    together = list(cutter(("en",)).texts_by_review(given))
    assert together == [cutter(("en",)).cut([review]).texts for review in given]
    assert together == [
        ["İİ loud", "BUT cheap and"],
        ["but"],
        ["a, b"],
        [],
        ["ok\ud83d", "fine"],
        ["it didn't fit"],
        ["No"],
        [".5 stars"],
    ]
