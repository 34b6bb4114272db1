import pytest

from core import samples


@pytest.fixture(scope="package")
def corpus():
    return samples.restaurants()


@pytest.fixture(scope="module")
def model(restaurant_model):
    return restaurant_model


@pytest.fixture(scope="package")
def summary(fitted_to_restaurants, embeddings_on, corpus):
    with embeddings_on():
        return fitted_to_restaurants.summarize(corpus)


@pytest.fixture(scope="module")
def cluster_of(model):
    return model.phrases().set_index("id")["cluster"].to_dict()
