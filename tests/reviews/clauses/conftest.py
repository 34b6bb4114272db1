import itertools
import random

import pytest

from core import reviews
from core.text import embeddings

# What a made-up bank's customers say, with the rating that goes with it.
SAID = {
    "declined": (
        1,
        [
            "my card was declined at the shop",
            "the card got declined again",
            "card declined twice today",
        ],
    ),
    "statement": (
        2,
        [
            "the statement never arrives",
            "my statement did not arrive",
            "no statement arrived this month",
        ],
    ),
    "interest": (
        5,
        ["the interest rate is great", "very good interest rate", "I love the high interest rate"],
    ),
    "dark": (
        4,
        ["please add a dark theme", "I wish there was a dark theme", "a dark theme would be nice"],
    ),
    "praise": (5, ["great app", "love it", "the best"]),
    "blame": (1, ["worst app ever", "terrible", "awful app"]),
}


@pytest.fixture(scope="session")
def bank():
    draw = random.Random(0)
    rows = [
        (kind, rating, draw.choice(wordings))
        for kind, (rating, wordings) in SAID.items()
        for _ in range(30)
    ]
    numbers = map(str, itertools.count())
    return reviews.Corpus(
        tuple(
            reviews.Review(next(numbers), text, rating=rating, fields={"kind": kind})
            for kind, rating, text in rows
        ),
        name="bank.csv",
    )


@pytest.fixture(scope="session")
def words_model(bank):
    return reviews.fit(bank, method="clauses", embeddings=False, sweeps=60)


@pytest.fixture
def multilingual(encoder):
    found, warnings = embeddings.find_encoder(True, model=embeddings.MULTILINGUAL)
    if found is None:
        pytest.skip(warnings[0])


@pytest.fixture
def english(encoder):
    found, warnings = embeddings.find_encoder(True, model=embeddings.ENGLISH_OPINION)
    if found is None:
        pytest.skip(warnings[0])


@pytest.fixture(params=["words", "embeddings"])
def model(request, bank, words_model):
    if request.param == "words":
        return words_model
    request.getfixturevalue("english")
    return reviews.fit(bank, method="clauses", sweeps=60)
