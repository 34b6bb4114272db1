"""What every method is asked: does this review support this phrase?

The questions come from the data alone, never from a method's clusters.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.reviews._data.arrays import Flags, Floats, Integers, dense
from core.reviews._data.corpus import Corpus
from core.reviews._data.phrases import Phrases
from core.reviews._evaluation.gold import listed_properties


@dataclass(frozen=True, eq=False)
class Questions:
    """Every one of some phrases, asked of every one of some reviews."""

    reviews: Integers
    phrases: Integers
    truth: Flags  # (reviews, phrases)
    weights: Floats

    def __bool__(self) -> bool:
        return bool(self.truth.any() and not self.truth.all())

    def among(self, table: Floats) -> Floats:
        """The cells that these questions concern, of a table of all reviews and phrases."""
        return np.asarray(table[np.ix_(self.reviews, self.phrases)])


def on_listed_phrases(corpus: Corpus, phrases: Phrases, asked: Integers) -> Questions:
    """Table 3.2, against the authors: the phrases that each review lists."""
    return _balanced(dense(phrases.listings(corpus)[:, asked]) > 0, asked)


def on_listed_properties(
    corpus: Corpus, phrases: Phrases, asked: Integers, properties: Mapping[str, str]
) -> Questions:
    """Table 3.3, against the authors: every paraphrase of the phrases that each review lists."""
    listed = (listed_properties(review.keyphrases, properties) for review in corpus)
    return _balanced(_supported(listed, [properties[phrases.ids[row]] for row in asked]), asked)


def on_labels(corpus: Corpus, stand_ins: Sequence[tuple[int, str]]) -> Questions:
    """Against gold labels, which are complete. Each phrase stands in for the named property."""
    rows = [row for row, review in enumerate(corpus) if review.gold is not None]
    labels = (corpus.reviews[row].gold or () for row in rows)
    truth = _supported(labels, [name for _, name in stand_ins])
    asked = np.array([phrase for phrase, _ in stand_ins], dtype=np.intp)
    return Questions(np.array(rows, dtype=np.intp), asked, truth, np.ones(truth.shape))


def likeliest_stand_ins(
    corpus: Corpus, phrases: Phrases, asked: Integers, names: Sequence[str]
) -> dict[str, int]:
    """For properties that no gold cluster names: the phrase that correlates best with the label."""
    both = [review for review in corpus if review.gold is not None and review.keyphrases]
    if not (both and len(asked)):
        return {}
    listed = dense(phrases.listings(both)[:, asked])
    labels = _supported((review.gold or () for review in both), names)
    covariance = (labels - labels.mean(axis=0)).T @ listed
    strength = covariance / np.maximum(listed.std(axis=0), 1e-9)
    return {
        name: int(asked[row.argmax()])
        for name, row, shared in zip(names, strength, covariance, strict=True)
        if shared[row.argmax()] > 1  # which one review alone cannot reach
    }


def _supported(by_review: Iterable[Collection[str]], names: Sequence[str]) -> Flags:
    rows = [[name in supported for name in names] for supported in by_review]
    return np.array(rows, dtype=bool).reshape(len(rows), len(names))


def _balanced(listed: Flags, asked: Integers) -> Questions:
    """Authors name no negatives. A review's unlisted phrases weigh as much as its listed ones.

    They share that weight by how often other reviews list them, so little is to be gained from
    knowing which phrases are common.
    """
    used = listed.any(axis=0)
    rows = np.flatnonzero(listed.any(axis=1) & ~listed[:, used].all(axis=1))
    truth = listed[np.ix_(rows, used)]
    unlisted = ~truth * listed[:, used].sum(axis=0)
    shares = unlisted / unlisted.sum(axis=1, keepdims=True)
    return Questions(rows, asked[used], truth, truth + shares * truth.sum(axis=1, keepdims=True))
