from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError, reviews, samples
from core.reviews import Corpus, Keyphrase, Review
from core.reviews._methods.thesis.mining import mine_phrases, with_phrases


def corpus_of(*texts, ratings=None):
    ratings = ratings or [None] * len(texts)
    pairs = enumerate(zip(texts, ratings, strict=True))
    return Corpus(tuple(Review(str(n), text, rating=rating) for n, (text, rating) in pairs))


def listed(review):
    return [(phrase.polarity or "") + phrase.text for phrase in review.keyphrases]


def without_lists(corpus):
    return corpus._with(replace(review, keyphrases=()) for review in corpus)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The battery life is really great.", ["+great battery life"]),
        ("The battery is not great.", ["-battery not great"]),
        ("The staff weren’t rude at all.", ["+staff not rude"]),
        ("Not really a good camera.", ["-camera not good"]),
        ("Friendly and helpful staff!", ["+friendly staff", "+helpful staff"]),
        ("The food and the wine were excellent", ["+excellent food", "+excellent wine"]),
        ("The view from the room was lovely.", ["+lovely view"]),
        ("Bed very comfortable, bathroom dirty", ["+comfortable bed", "-dirty bathroom"]),
        ("Nice screen but the speaker is too quiet.", ["+nice screen", "-speaker too quiet"]),
        ("Long battery life. Long wait.", ["+long battery life", "-long wait"]),
        ("It is easy to use, and overpriced.", ["+easy to use", "-overpriced"]),
        (
            "I love the keyboard. I don't like the case.",
            ["+love the keyboard", "-dislike the case"],
        ),
        ("The app keeps crashing.", ["-app crashing"]),
        ("Bluetooth won't connect.", ["-bluetooth does not connect"]),
        ("Too many ads and no wifi.", ["-too many ads", "-no wifi"]),
        ("I had no problems with the charger.", ["+no charger problems"]),
        ("It is not worth the money.", ["-not worth the money"]),
        ("The zoom works well.", ["+zoom works well"]),
        ("I wanted a good camera.", []),
        ("If the food were great I would come back.", []),
        ("It has a hard drive. My first phone.", []),
    ],
)
def test_opinions_are_read_with_their_polarity(text, expected):
    assert listed(mine_phrases(corpus_of(text, "Great value.")).reviews[0]) == expected


def test_mined_phrases_are_flagged_and_authors_lists_are_kept():
    own = Review("own", "Rude staff.", (Keyphrase("cheap", "+"),))
    mined = mine_phrases(Corpus((own, Review("bare", "Rude staff."))))
    assert [listed(review) for review in mined] == [["+cheap"], ["-rude staff"]]
    assert mined.mined
    assert "1 of the 2 reviews list no pros or cons, so opinion phrases were" in mined.warnings[-1]


def test_only_a_corpus_with_hardly_any_lists_is_mined():
    corpus = samples.restaurants().split(shares=(0.2, 0.8))[0]
    assert with_phrases(corpus) is corpus
    one_list = corpus._with([*without_lists(corpus), Review("x", "", (Keyphrase("cheap", "+"),))])
    assert with_phrases(one_list).mined


def test_the_corpus_settles_the_polarity_of_a_neutral_adjective():
    texts = ["The soup was cold."] * 12 + ["The beer was cold."] * 12 + ["The wall was red."] * 12
    ratings = [1] * 12 + [5] * 12 + [1, 5] * 6
    mined = mine_phrases(corpus_of(*texts, ratings=ratings))
    assert [listed(mined.reviews[n]) for n in (0, 12, 24)] == [["-cold soup"], ["+cold beer"], []]


def test_a_thing_that_one_review_names_is_dropped_or_shortened():
    mined = mine_phrases(corpus_of("Great nokia battery. Nice zyx.", *["Good battery."] * 40))
    assert listed(mined.reviews[0]) == ["+great battery"]


def test_another_language_gives_recurring_terms_with_polarity_from_the_ratings():
    good, bad = "Das Personal war sehr freundlich.", "Leider ist das Zimmer schmutzig."
    mined = mine_phrases(corpus_of(*[good] * 12, *[bad] * 12, ratings=[5] * 12 + [1] * 12))
    assert "+freundlich" in listed(mined.reviews[0])
    assert "-zimmer schmutzig" in listed(mined.reviews[-1])
    assert "seems to be German" in mined.warnings[-1]


def test_a_script_without_spaces_gives_terms_without_spaces():
    mined = mine_phrases(corpus_of("电池，很棒", "屏幕，电池", "屏幕，一般"))
    assert sorted(listed(mined.reviews[1])) == ["屏幕", "电池"]
    assert "no term is a pro or a con" in mined.warnings[-1]


@pytest.mark.parametrize("texts", [["the of and", "it is"], [""], []])
def test_text_with_nothing_to_mine_is_refused(texts):
    with pytest.raises(InputError, match=r"columns=\{'pros': "):
        mine_phrases(corpus_of(*texts))


WORDS = "the not no too very is has good rude long easy to use room wait { } and , . with of love"


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=30))
def test_any_text_gives_tidy_phrases(words):
    for phrase in (
        mine_phrases(corpus_of(" ".join(words), *["It is a great value."] * 9))
        .reviews[0]
        .keyphrases
    ):
        assert phrase.text == " ".join(phrase.text.split()) != ""


def test_polarity_agrees_with_real_authors(real_data):
    """Each list is mined as if it were a body, and its heading is the answer."""
    corpus = reviews.read(real_data / "reviews" / "gps" / "train.jsonl")
    phrases = [phrase for review in corpus for phrase in review.keyphrases]
    mined = mine_phrases(corpus_of(*(phrase.text for phrase in phrases)))
    pairs = [
        (p.polarity, q.polarity) for p, r in zip(phrases, mined, strict=True) for q in r.keyphrases
    ]
    for side in "+-":
        agrees = [found == side for written, found in pairs if written == side]
        assert len(agrees) > 300
        assert sum(agrees) / len(agrees) > 0.85
