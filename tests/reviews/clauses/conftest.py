import itertools
import random

import pytest

from core import reviews
from core.reviews._methods.clauses.matcher import find_matcher


def wordings(*parts):
    return [" ".join(words) for words in itertools.product(*(part.split("|") for part in parts))]


# What a made-up hotel's guests say, with the rating that goes with it.
SAID = {
    "small": (2, wordings("The room|Our room|My room", "was", "tiny|too small|far too small")),
    "noisy": (2, wordings("The room|Our room|My room", "was", "noisy|too noisy|very noisy")),
    "declined": (
        1,
        wordings("My card|Our credit card", "was|got", "declined|rejected|declined at the desk"),
    ),
    "kettle": (
        4,
        wordings(
            "Please add|I wish there was|Add|Rooms should have|Rooms need", "a kettle|a tea kettle"
        ),
    ),
    "staff": (
        5,
        wordings("The staff|All the staff", "were|are", "friendly|very friendly|kind and friendly"),
    ),
    "breakfast": (
        5,
        wordings("The breakfast|Breakfast", "was|is", "delicious|very tasty|really delicious"),
    ),
    "praise": (5, ["Great hotel", "Loved it", "The best"]),
    "blame": (1, ["Worst hotel ever", "Terrible", "Awful place"]),
}
OPENINGS = ["", "We stayed for two nights. ", "We came by train. ", "I was there in May. "]


@pytest.fixture(scope="session")
def hotel():
    draw = random.Random(0)
    rows = [
        (kind, rating, f"{draw.choice(OPENINGS)}{said[number % len(said)]}.")
        for kind, (rating, said) in SAID.items()
        for number in range(24)
    ]
    return reviews.Corpus(
        tuple(
            reviews.Review(str(number), text, rating=rating, fields={"kind": kind})
            for number, (kind, rating, text) in enumerate(rows)
        ),
        name="hotel.csv",
    )


@pytest.fixture
def english(embeddings_on):
    with embeddings_on() as found:
        yield found


@pytest.fixture
def multilingual(english):
    found, warnings = find_matcher("multilingual")
    if found is None:
        pytest.skip(warnings[0])


@pytest.fixture(scope="session")
def words_model(hotel):
    return reviews.fit(hotel, embeddings=False, sweeps=40)


@pytest.fixture(scope="session")
def encoder_model(hotel, embeddings_on):
    with embeddings_on():
        return reviews.fit(hotel, sweeps=40)


@pytest.fixture(params=["words_model", "encoder_model"])
def model(request):
    if request.param == "encoder_model":
        request.getfixturevalue("english")
    return request.getfixturevalue(request.param)
