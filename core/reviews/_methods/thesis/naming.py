"""A label for each cluster, and one aspect for opposite clusters, from their phrases' subjects."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from core.reviews._data.arrays import Floats, Integers, Sparse, dense, unit_rows
from core.reviews._data.phrases import Phrases
from core.text.english import BLAME, FILLERS, NEGATIONS, PRAISE, VAGUE, aspect_words, is_noun
from core.text.tokens import word_tokens, words

_SPECIFIC_ALONE = frozenset(["big", "time"])
_LONGEST_FORM = 12  # words
_REVIEWS_FOR_SUBJECTS = 3000
_SUBJECT_STRENGTH = 0.003
_INNER_AMPERSAND = re.compile(r"(?<=\b\w)&(?=\w\b)|(?<=\b\w\w)&(?=\w\b)")  # AT&T, B&B

_GENERAL_ASPECT = "overall"

_CANDIDATES = 200  # a cluster's most used phrases, of which one becomes its label
_CENTRALITY = 5.0
_LONGEST_ACRONYM = 4
_COMMON = (PRAISE | BLAME | NEGATIONS | FILLERS) - {"it", "us"}
_SHORT_LABEL = 3  # words
_OFTEN = 0.25  # as a share of the mentions
_WORDINGS = 60
_NOUN_WEIGHT = 2.0
_OPPOSITE = 0.55  # the cosine from which a pro and a con are about one thing


def find_subjects(texts: Sequence[str]) -> list[str]:
    """The nouns for the thing under review: those that many reviews put after "this"."""
    texts = texts[:_REVIEWS_FOR_SUBJECTS]
    uses: Counter[str] = Counter()
    pointed_at: Counter[str] = Counter()
    for text in map(words, texts):
        uses.update(text)
        pointed_at.update(word for before, word in pairwise(text) if before == "this")
    strengths = {
        word: (pointed_at[word] / len(texts)) * (pointed_at[word] / uses[word])
        for word in aspect_words(sorted(pointed_at.keys() - VAGUE))
        if pointed_at[word] >= 3
    }
    strongest_first = sorted(strengths, key=strengths.__getitem__, reverse=True)
    return [word for word in strongest_first if strengths[word] >= _SUBJECT_STRENGTH]


def gist(phrase: str, subjects: Collection[str]) -> list[str]:
    """The words that say what a phrase is about. General praise or blame has none."""
    kept = [
        word
        for word in aspect_words(words(_INNER_AMPERSAND.sub("", phrase)))
        if not (word in subjects or word.isdigit() or (len(word) == 1 and word.isascii()))
    ]
    is_vague = VAGUE.issuperset(kept) and not (len(kept) == 1 and kept[0] in _SPECIFIC_ALONE)
    return [] if is_vague else kept[:_LONGEST_FORM]


class Names:
    def __init__(
        self, phrases: Phrases, vectors: Sparse, cluster_of: Integers, subjects: Collection[str]
    ) -> None:
        self._phrases, self._vectors, self._subjects = phrases, vectors, subjects
        self._members = [
            np.flatnonzero(cluster_of == n)[:_CANDIDATES] for n in range(cluster_of.max() + 1)
        ]
        self._tones = phrases.signs[[rows[0] for rows in self._members]]
        self._centres = np.vstack([self._centre(rows) for rows in self._members])

    def labels(self) -> list[str]:
        """Each cluster's most typical short phrase."""
        best = map(self._typical, self._members, self._centres)
        return [_tidy(self._phrases.texts[row]) for row in best]

    def aspects(self, labels: Sequence[str]) -> list[str]:
        """What each cluster is about. Opposites that are each other's nearest share a name."""
        opposed = self._tones[:, None] * self._tones == -1
        similarity = np.where(opposed, self._centres @ self._centres.T, 0)
        nearest = similarity.argmax(axis=1)
        names: dict[int, str] = {}
        for cluster, other in enumerate(nearest.tolist()):
            if cluster in names:
                continue
            group, choices = [cluster], [labels[cluster]]
            if nearest[other] == cluster and similarity[cluster, other] >= _OPPOSITE:
                group = sorted([cluster, other], key=lambda side: -self._tones[side])
                choices = [*self._shared(cluster, other), " / ".join(labels[n] for n in group)]
            numbered = f"{choices[-1]} ({cluster + 1})"
            name = next((name for name in choices if name not in names.values()), numbered)
            names |= dict.fromkeys(group, name)
        return [names[cluster] for cluster in range(len(nearest))]

    def _shared(self, first: int, second: int) -> list[str]:
        """What both sides often say, if anything: "price", and neither "cheap" nor "expensive"."""
        ours, theirs = self._wordings(first), self._wordings(second)
        shares = {name: (ours[name] * theirs[name]) ** 0.5 for name in ours if name in theirs}

        def weight(name: str) -> float:
            parts = name.split()
            return float(shares[name] * len(parts) ** 2 * _NOUN_WEIGHT ** is_noun(parts[-1]))

        often = [name for name in shares if shares[name] >= _OFTEN]
        return [max(often, key=weight)] if often else []

    def _wordings(self, cluster: int) -> dict[str, float]:
        """The share of the cluster's mentions that have each core, and each word of one."""
        rows, uses = self._members[cluster][:_WORDINGS], defaultdict[str, float](float)
        for row, share in zip(
            rows, self._phrases.counts[rows] / self._phrases.counts[rows].sum(), strict=True
        ):
            core = self._core(self._phrases.texts[row])
            parts = [word for word in core.split() if gist(word, self._subjects)]
            for wording in dict.fromkeys([core, *parts]):
                uses[wording] += share
        return uses

    def _core(self, phrase: str) -> str:
        """Of "very easy to use", `easy to use`."""
        about = gist(phrase, self._subjects)
        kept = [token for token in word_tokens(phrase) if token.text.lower() in about]
        if not kept:
            return _tidy(phrase) if about else _GENERAL_ASPECT
        return _tidy(phrase[kept[0].start : kept[-1].end])

    def _typical(self, rows: Integers, centre: Floats) -> int:
        lengths = np.array([len(word_tokens(self._phrases.texts[row])) for row in rows])
        scores = (
            np.log(self._phrases.counts[rows])
            + _CENTRALITY * (self._vectors[rows] @ centre)
            - (lengths - _SHORT_LABEL).clip(0) / 2
        )
        return int(rows[scores.argmax()])

    def _centre(self, rows: Integers) -> Floats:
        vectors = self._vectors[rows]
        return dense(unit_rows((self._phrases.counts[None, rows] @ vectors).astype(np.float32)))


def _tidy(phrase: str) -> str:
    """With no opening article, and in lower case but for words such as GPS and iPod."""

    def is_ordinary(word: str) -> bool:
        shouted = word.isupper() and (len(word) > _LONGEST_ACRONYM or word.lower() in _COMMON)
        return word.istitle() or shouted

    spelled = [word.lower() if is_ordinary(word) else word for word in phrase.split()]
    return " ".join(spelled[1:] if len(spelled) > 1 and spelled[0] == "the" else spelled)
