import pytest

from core import samples


@pytest.fixture(scope="package")
def fitted_as_planted(fit_restaurants):
    return fit_restaurants(clustering=samples.restaurant_clusters())


@pytest.fixture(scope="module")
def model(fitted_as_planted, matcher):
    return fitted_as_planted
