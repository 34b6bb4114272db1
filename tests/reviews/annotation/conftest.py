"""The sample reviews under their planted clustering, so that each cluster is known by its name."""

import pytest

from core import reviews, samples


@pytest.fixture(scope="session")
def restaurants():
    return samples.restaurants()


@pytest.fixture(scope="session")
def fitted_as_planted(fit_restaurants):
    clustering = {phrase: name[:-1] for phrase, name in samples.restaurant_clusters().items()}
    return fit_restaurants(clustering=clustering)


@pytest.fixture(scope="module")
def planted(fitted_as_planted, matcher):
    return fitted_as_planted


@pytest.fixture(scope="module")
def ids(planted):
    """Cluster ids by names such as "food+"."""
    return {row.label + row.polarity: row.id for row in planted.clusters().itertuples()}


@pytest.fixture
def annotations(planted, restaurants):
    return reviews.Annotations(planted, restaurants)


@pytest.fixture
def ann(annotations):
    return annotations.annotator("Ann")


@pytest.fixture
def bob(annotations):
    return annotations.annotator("Bob", blind=True)


@pytest.fixture
def cluster_of():
    """Each phrase's cluster id in a model, or None."""

    def cluster_of(model):
        phrases = model.phrases().fillna({"cluster": ""})
        return {row.id: row.cluster or None for row in phrases.itertuples()}

    return cluster_of
