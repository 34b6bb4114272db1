"""Three off-the-shelf ways to put short texts into about `count` groups."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize
from stop_words import get_stop_words

from benchmarks.reviews.vectors import embed

_WORDS_A_LABEL = 3


class Groups(NamedTuple):
    """`fits` has a row for each text, and is above 0 for the groups that it may belong to."""

    fits: NDArray[Any]
    labels: Sequence[str]


Grouping = Callable[[Sequence[str], int, str], Groups]


def k_means(texts: Sequence[str], count: int, language: str) -> Groups:
    vectors = embed(texts, language)
    members = KMeans(count, n_init=3, random_state=0).fit_predict(vectors)
    words = TfidfVectorizer(stop_words=_stop_words(language))
    weights = np.eye(count)[members].T @ words.fit_transform(texts)
    return _by_nearest_centre(vectors, members, _top_words(weights, words))


def nmf(texts: Sequence[str], count: int, language: str) -> Groups:
    words = TfidfVectorizer(stop_words=_stop_words(language), min_df=2, sublinear_tf=True)
    topics = NMF(count, init="nndsvda", max_iter=500, tol=1e-3, random_state=0)
    weights = topics.fit_transform(words.fit_transform(texts))
    weights *= np.linalg.norm(topics.components_, axis=1)
    return Groups(weights, _top_words(topics.components_, words))


def bertopic(texts: Sequence[str], count: int, language: str) -> Groups:
    """With its outliers given to the nearest topic, as its manual advises."""
    vectors = embed(texts, language)
    model = new_bertopic(count, language, seed=0)
    members = np.array(model.fit_transform(list(texts), vectors)[0])
    topics = [model.get_topic(topic)[:_WORDS_A_LABEL] for topic in range(members.max() + 1)]
    return _by_nearest_centre(vectors, members, [" ".join(w for w, _ in t) for t in topics])


def new_bertopic(count: int, language: str, seed: int | None) -> Any:
    """BERTopic's defaults, with stop words. A seed holds UMAP to one thread."""
    from bertopic import BERTopic
    from umap import UMAP

    return BERTopic(
        language="multilingual",  # which only stops it from dropping accented letters
        nr_topics=count + 1,  # one of them is the outliers
        umap_model=UMAP(n_components=5, min_dist=0, metric="cosine", random_state=seed),
        vectorizer_model=CountVectorizer(stop_words=_stop_words(language)),
    )


GROUPINGS: dict[str, Grouping] = {"k-means": k_means, "nmf": nmf, "bertopic": bertopic}


def _by_nearest_centre(
    vectors: NDArray[Any], members: NDArray[np.intp], labels: Sequence[str]
) -> Groups:
    if not labels:
        return Groups(np.zeros((len(members), 1)), [""])
    centres = normalize((members == np.arange(len(labels))[:, None]) @ vectors)
    likeness = vectors @ centres.T
    members = np.where(members < 0, likeness.argmax(axis=1), members)
    return Groups((1 + likeness) * (members[:, None] == np.arange(len(labels))), labels)


def _top_words(weights: NDArray[Any], words: TfidfVectorizer) -> list[str]:
    names = words.get_feature_names_out()
    return [" ".join(names[np.argsort(-row)[:_WORDS_A_LABEL]]) for row in weights]


def _stop_words(language: str) -> list[str]:
    if language == "en":
        return sorted(TfidfVectorizer(stop_words="english").get_stop_words())
    split = CountVectorizer().build_analyzer()
    return sorted({word for entry in get_stop_words(language) for word in split(entry)})
