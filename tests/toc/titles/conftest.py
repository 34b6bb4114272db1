import pytest

from core import samples, toc


@pytest.fixture(scope="session")
def book():
    return samples.book()


@pytest.fixture(scope="session")
def model(book):
    return toc.train(book, method=["hd", "hg"], iterations=10)
