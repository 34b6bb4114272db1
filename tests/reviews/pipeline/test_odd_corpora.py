from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError, reviews

METHODS = ["clauses", "dtm", "pca", "gtm"]


def changed(corpus, **changes):
    return reviews.Corpus(tuple(replace(review, **changes) for review in corpus))


def homes_found(model, text):
    """The phrases of the properties that are found."""
    phrases = model.phrases()
    return set(phrases["id"][phrases["cluster"].isin(model.predict(text)["cluster"])])


def found(model, text):
    table = model.predict(text)
    return set(table["polarity"].fillna("") + table["label"])


@pytest.mark.parametrize("method", METHODS)
def test_five_reviews_with_twenty_clusters(corpus, quick, method):
    five = reviews.Corpus(corpus.reviews[:5])
    model = reviews.fit(five, quick, method=method, clusters=20, min_count=1)
    assert model.scores(five).stack().between(0, 1).all()
    assert any("only 5 reviews" in warning for warning in model.warnings)
    assert any("of the 20 clusters" in warning for warning in model.warnings)


@pytest.mark.parametrize("method", METHODS)
def test_one_phrase(corpus_of, quick, method):
    model = reviews.fit(
        corpus_of(*[("The soup was hot and good.", "+hot soup")] * 3), quick, method=method
    )
    [name] = found(model, "The soup was hot and good.")
    assert name.startswith("+")
    assert "soup" in name.lower()
    assert len(model.phrase_map()) == len(model.phrases())


@pytest.mark.parametrize(
    ("rows", "method", "message"),
    [
        ([], "clauses", "tiny.csv has no reviews"),
        ([("the and of", "+soup")] * 3, "dtm", "tiny.csv has no words but stop words"),
        ([("  ",)] * 3, "dtm", "tiny.csv lists no pros"),
        ([("  ",)] * 3, "clauses", "tiny.csv"),
        ([("Hot soup.", "+hot soup")], "dtm", "min_count=1"),
    ],
)
def test_what_cannot_be_fitted_says_why(corpus_of, rows, method, message):
    with pytest.raises(InputError, match=message):
        reviews.fit(corpus_of(*rows), method=method)


def test_reviews_with_no_lists_give_their_clauses_as_phrases(corpus, quick):
    model = reviews.fit(changed(corpus, keyphrases=()), quick)
    assert model.mined
    assert {name[0] for name in found(model, "The waiter was rude.")} == {"-"}


def test_lists_with_no_body(corpus, quick):
    model = reviews.fit(changed(corpus, text=""), quick)
    assert "-small portions" in homes_found(model, "The portions were too small.")


def test_pros_alone_still_know_a_complaint_from_praise(corpus, quick):
    pros = [
        replace(r, keyphrases=tuple(p for p in r.keyphrases if p.polarity == "+")) for r in corpus
    ]
    model = reviews.fit(reviews.Corpus(tuple(pros)), quick)
    assert "+friendly staff" in homes_found(model, "The staff were friendly.")
    assert "+friendly staff" not in homes_found(model, "The staff were not friendly.")


def test_keyphrases_with_no_polarity(corpus_of, quick):
    rows = [
        ("We rank web pages for each search query.", "web search"),
        ("We mine frequent subgraphs of a large graph.", "graph mining"),
    ]
    model = reviews.fit(corpus_of(*rows * 10), quick)
    said = homes_found(model, "We study graph mining.")
    assert said & {"graph mining", "web search"} == {"graph mining"}


@pytest.mark.parametrize(
    ("language", "rows"),
    [
        (
            "de",
            [
                ("Der Akku ist sehr gut und hält.", "+guter akku"),
                ("Das ist mir zu teuer.", "-teuer"),
            ],
        ),
        (
            "ru",
            [("У него очень яркий экран.", "+яркий экран"), ("Но он очень дорогой.", "-дорогой")],
        ),
        ("zh", [("我的电池很耐用。", "+电池耐用"), ("他们的快递太慢了。", "-快递慢")]),
    ],
)
def test_other_languages_work_on_words_and_say_so(corpus_of, quick, language, rows):
    model = reviews.fit(corpus_of(*rows * 15), quick, embeddings=False)
    assert model.language == language
    assert any("words alone" in warning for warning in model.warnings)
    ids = [reviews.Keyphrase(phrase[1:], phrase[0]).id for _, phrase in rows]
    for (text, _), listed in zip(rows, ids, strict=True):
        assert homes_found(model, text) & set(ids) == {listed}


scraps = st.lists(st.sampled_from(["soup", "not", "good", "the", "7", ".", "é", "😀"]), max_size=5)
phrases = st.tuples(st.sampled_from("+- "), scraps.map(" ".join)).map("".join)
rows = st.builds(
    lambda text, listed: (" ".join(text), *listed), scraps, st.lists(phrases, max_size=3)
)


@settings(max_examples=30)
@given(st.lists(rows, max_size=5), st.sampled_from(METHODS))
def test_any_scraps_give_a_model_or_a_message(corpus_of, rows, method):
    corpus = corpus_of(*rows)
    try:
        model = reviews.fit(
            corpus, method=method, min_count=1, phrase_sweeps=2, text_sweeps=2, sweeps=2
        )
    except InputError:
        return
    assert model.scores(corpus).stack().between(0, 1).all()
    assert model.clusters().drop(columns=["polarity", "kind"]).notna().all(axis=None)
