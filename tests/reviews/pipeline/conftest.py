import pytest

from core import reviews, samples


@pytest.fixture(scope="package")
def corpus():
    return samples.restaurants()


@pytest.fixture(scope="package")
def quick():
    return reviews.Settings.preset("quick", chains=1)


@pytest.fixture(scope="module", autouse=True)
def _with_the_encoder(matcher):
    pass


@pytest.fixture(scope="module")
def model(restaurant_model):
    return restaurant_model


@pytest.fixture(scope="package")
def words_model(corpus, quick):
    return reviews.fit(corpus, quick, embeddings=False)


@pytest.fixture(scope="package")
def thesis_model(quick):
    return reviews.fit(samples.restaurants(), quick, method="dtm", chains=2, coupling=0.9)


@pytest.fixture(scope="module")
def home(model):
    return model.phrases().set_index("id")["cluster"].to_dict()


@pytest.fixture(scope="package")
def corpus_of():
    """A corpus from rows of a text and phrases such as "+hot soup"."""

    def phrase(written):
        signed = written[0] in "+-"
        return reviews.Keyphrase(written[signed:], written[0] if signed else None)

    def make(*rows):
        numbered = enumerate(rows, 1)
        made = (
            reviews.Review(str(n), text, tuple(map(phrase, rest))) for n, (text, *rest) in numbered
        )
        return reviews.Corpus(tuple(made), name="tiny.csv")

    return make
