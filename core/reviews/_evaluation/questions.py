"""What every method is asked, for each of the thesis's tables: does this review support a phrase?

The questions come from the data alone, never from a method's clusters.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core._errors import InputError
from core.reviews._data.arrays import Flags, Floats, Integers, dense
from core.reviews._data.corpus import Corpus, Keyphrase
from core.reviews._data.phrases import Phrases
from core.reviews._evaluation.parts import NO_PROPERTY, Parts, listed_properties, properties_by_id
from core.reviews._methods.thesis.preparation import MOST_SAMPLED

MOST_ASKED = 300  # each has a classifier of its own

_FEWEST_FOR_STEADY_FIGURES = 50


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


class QuestionSets:
    """`tables` has the questions by table and reference. `asked` are the first of `phrases`."""

    def __init__(
        self, corpus: Corpus, parts: Parts, gold_clusters: Mapping[Keyphrase, str], min_count: int
    ) -> None:
        self.phrases = phrases = Phrases.of(parts.training)
        self.warnings: list[str] = []
        recurring = phrases.ids[: int((phrases.counts >= min_count).sum())][:MOST_SAMPLED]
        self.asked = recurring[:MOST_ASKED]
        if not self.asked:
            raise InputError(
                _too_few(corpus, f"no phrase is listed in {min_count} training reviews")
            )

        properties = properties_by_id(gold_clusters)
        self.gold_cluster_of = {name: properties[name] for name in recurring if name in properties}
        if gold_clusters and not self.gold_cluster_of:
            raise InputError(
                f"The gold clustering has none of the recurring phrases of {corpus.name}. "
                "Check that its phrases and their polarities are the corpus's."
            )
        rows = np.arange(len(self.asked))
        covered = np.flatnonzero([name in self.gold_cluster_of for name in self.asked])
        labels = {name for review in parts.test for name in review.gold or ()} - {NO_PROPERTY}
        paraphrases = [(row, properties[self.asked[row]]) for row in covered.tolist()]
        paraphrases = [(row, name) for row, name in paraphrases if name in labels]
        stand_ins = self._stand_ins(corpus._with((*corpus, *parts.test)), labels, paraphrases)

        self.development = on_listed_phrases(parts.development, phrases, rows)
        tables = {
            ("3.2", "gold"): on_labels(parts.test, stand_ins),
            ("3.2", "authors"): on_listed_phrases(parts.test, phrases, rows),
            ("3.3", "gold"): on_labels(parts.test, paraphrases),
            ("3.3", "authors"): on_listed_properties(parts.test, phrases, covered, properties),
            ("3.4", "gold"): on_labels(parts.test, _commonest(paraphrases)),
            ("3.4", "authors"): on_listed_phrases(parts.test, phrases, covered),
        }
        self.tables: dict[tuple[str, str], Questions] = {
            key: asked for key, asked in tables.items() if asked
        }
        if not self.tables:
            reason = (
                "the test reviews with a body have no gold labels and too few recurring phrases"
            )
            raise InputError(_too_few(corpus, reason))
        if (
            fewest := min(len(q.reviews) for q in self.tables.values())
        ) < _FEWEST_FOR_STEADY_FIGURES:
            self.warnings.append(
                f"A table rests on only {fewest} test reviews, so its figures are rough. "
                "Try another seed to see how much they move."
            )

    def _stand_ins(
        self, corpus: Corpus, labels: set[str], paraphrases: list[tuple[int, str]]
    ) -> list[tuple[int, str]]:
        """One phrase for each gold property: its commonest, or else a guess."""
        known = _commonest(paraphrases)
        unknown = sorted(labels - {name for _, name in known})
        distinct = corpus._with({(review.id, review.text): review for review in corpus}.values())
        free = np.flatnonzero([name not in self.gold_cluster_of for name in self.asked])
        guessed = likeliest_stand_ins(distinct, self.phrases, free, unknown)
        if guessed:
            pairs = ", ".join(
                f"“{self.phrases.texts[r]}” for {name}" for name, r in guessed.items()
            )
            self.warnings.append(
                "No gold cluster says which phrases mean these gold labels, so each is asked "
                f"about through the phrase that goes with it most: {pairs}."
            )
        if left_out := [name for name in unknown if name not in guessed]:
            self.warnings.append(
                f"These gold labels are left out, as no recurring phrase is known to mean them: "
                f"{', '.join(left_out)}. A gold clustering that uses these names would settle it."
            )
        return [*known, *((row, name) for name, row in guessed.items())]


def _commonest(paraphrases: list[tuple[int, str]]) -> list[tuple[int, str]]:
    return [(row, name) for name, row in {name: row for row, name in paraphrases[::-1]}.items()]


def _too_few(corpus: Corpus, reason: str) -> str:
    if not any(review.keyphrases for review in corpus):
        return (
            f"{corpus.name} has no pros, cons or keyphrases, and the methods are tested on those. "
            "Choose reviews that have them, or say which columns they are in."
        )
    return f"{corpus.name} is too small to evaluate: {reason}. Add more reviews."
