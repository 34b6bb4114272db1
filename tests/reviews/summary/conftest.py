import pytest

from core import reviews, samples


@pytest.fixture(scope="package")
def corpus():
    return samples.restaurants()


@pytest.fixture(scope="package")
def model(corpus):
    return reviews.fit(corpus, reviews.Settings.preset("quick", chains=1, method="phrases"))


@pytest.fixture(scope="package")
def summary(model, corpus):
    return model.summarize(corpus)


@pytest.fixture(scope="package")
def cluster_of(model):
    return model.phrases().set_index("id")["cluster"].to_dict()
