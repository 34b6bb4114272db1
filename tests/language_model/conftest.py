import pytest

from core import reviews, samples


@pytest.fixture(scope="package")
def model():
    """Its clusters are the planted ones."""
    settings = reviews.Settings(
        method="phrases", sweeps=5, phrase_sweeps=5, text_sweeps=10, chains=1
    )
    return reviews.fit(samples.restaurants(), settings, clustering=samples.restaurant_clusters())
