"""Small inputs that need no download."""

from core import reviews, toc
from core._files import SAMPLE_DATA

__all__ = [
    "book",
    "lecture",
    "python_reference",
    "restaurant_clusters",
    "restaurants",
    "restaurants_next_month",
]


def restaurants() -> "reviews.Corpus":
    """Synthetic reviews of ten invented restaurants, with twelve planted properties as gold.

    One trend is planted too: complaints of the service become commoner from July 2024.
    """
    return reviews.read(SAMPLE_DATA / "restaurants.jsonl", name="Restaurants (synthetic)")


def restaurants_next_month() -> "reviews.Corpus":
    """The export of January 2025, with a new subject: the app for ordering crashes."""
    return reviews.read(SAMPLE_DATA / "restaurants-next-month.jsonl", name="January 2025")


def restaurant_clusters() -> "dict[reviews.Keyphrase, str]":
    """The planted property of each phrase of `restaurants`, in lower case."""
    return reviews.read_clusters(SAMPLE_DATA / "restaurants-clusters.tsv")


def book() -> "toc.Node":
    """*How a Bicycle Works*, a short book that was written for the project."""
    return toc.read(SAMPLE_DATA / "book.md")


def lecture() -> "toc.Node":
    """The subtitles of a synthetic lecture on the science of cooking, with no sections."""
    return toc.read(SAMPLE_DATA / "lecture.vtt")


def python_reference() -> "toc.Node":
    """The Python language reference, as this interpreter's `help()` has it."""
    from core.toc._reading.python_reference import read_python_reference

    return read_python_reference()
