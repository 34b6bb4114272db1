"""Small inputs that need no download."""

from core import reviews
from core._locations import SAMPLE_DATA

__all__ = ["restaurant_clusters", "restaurants"]


def restaurants() -> "reviews.Corpus":
    """Synthetic reviews of ten invented restaurants, with twelve planted properties as gold."""
    return reviews.read(SAMPLE_DATA / "restaurants.jsonl", name="Restaurants (synthetic)")


def restaurant_clusters() -> "dict[reviews.Keyphrase, str]":
    """The planted property of each phrase of `restaurants`, in lower case."""
    return reviews.read_clusters(SAMPLE_DATA / "restaurants-clusters.tsv")
