"""Three off-the-shelf ways to put short texts into about `count` groups."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize
from stop_words import get_stop_words

Array = NDArray[Any]
Grouping = Callable[[Sequence[str], Array, int, str], Array]
"""From texts, their vectors, a count and a language, how well each text fits each group.

That is above 0 for the groups that it may belong to.
"""


def k_means(texts: Sequence[str], vectors: Array, count: int, language: str) -> Array:
    return _by_centres(vectors, KMeans(count, n_init=3, random_state=0).fit_predict(vectors))


def nmf(texts: Sequence[str], vectors: Array, count: int, language: str) -> Array:
    words = TfidfVectorizer(stop_words=_stop_words(language), min_df=2, sublinear_tf=True)
    uses = words.fit_transform(texts)
    topics = NMF(min(count, *uses.shape), init="nndsvda", max_iter=500, tol=1e-3, random_state=0)
    return np.asarray(topics.fit_transform(uses) * np.linalg.norm(topics.components_, axis=1))


def bertopic(texts: Sequence[str], vectors: Array, count: int, language: str) -> Array:
    """With its outliers given to the nearest topic, as its manual advises."""
    topics, _ = new_bertopic(count, language, seed=0).fit_transform(list(texts), vectors)
    return _by_centres(vectors, np.array(topics))


def new_bertopic(count: int | None, language: str, seed: int | None) -> Any:
    """BERTopic's defaults, with stop words. A seed holds UMAP to one thread."""
    from bertopic import BERTopic
    from umap import UMAP

    return BERTopic(
        language="multilingual",  # which only stops it from dropping accented letters
        nr_topics=count and count + 1,  # one of them is the outliers
        umap_model=UMAP(n_components=5, min_dist=0, metric="cosine", random_state=seed),
        vectorizer_model=CountVectorizer(stop_words=_stop_words(language)),
    )


GROUPINGS: dict[str, Grouping] = {"k-means": k_means, "nmf": nmf, "bertopic": bertopic}


def _by_centres(vectors: Array, members: Array) -> Array:
    """A text in no group, at -1, joins the nearest."""
    groups = np.arange(max(members.max(), 0) + 1)
    likeness = vectors @ normalize((members == groups[:, None]) @ vectors).T
    members = np.where(members < 0, likeness.argmax(axis=1), members)
    return np.asarray((1 + likeness) * (members[:, None] == groups))


def _stop_words(language: str) -> list[str]:
    if language == "en":
        return sorted(TfidfVectorizer(stop_words="english").get_stop_words())
    split = CountVectorizer().build_analyzer()
    return sorted({word for entry in get_stop_words(language) for word in split(entry)})
