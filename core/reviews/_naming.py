"""Names that people can read: a label for each cluster, and one aspect for opposite clusters."""

from collections.abc import Collection, Sequence

import numpy as np

from core.reviews._arrays import Floats, Integers, dense, unit_rows
from core.reviews._grouping.forms import gist
from core.reviews._grouping.plan import Space
from core.reviews._opinion_words import BLAME, FILLERS, NEGATIONS, PRAISE
from core.reviews._phrases import Phrases
from core.reviews._vocabulary import term
from core.text.tokens import word_tokens

GENERAL_ASPECT = "overall"

_CANDIDATES = 200  # of a cluster's phrases, which come most used first
_CENTRALITY = 5.0
_LONGEST_ACRONYM = 4
_COMMON = (PRAISE | BLAME | NEGATIONS | FILLERS) - {"it", "us"}
_SHORT_LABEL = 3  # words
_OPPOSITE = 0.5  # the cosine from which a pro and a con are about one thing


class Names:
    def __init__(
        self, phrases: Phrases, space: Space, homes: Integers, subjects: Collection[str]
    ) -> None:
        self._phrases, self._space, self._subjects = phrases, space, subjects
        self._form_counts = np.bincount(space.forms, phrases.counts)
        self._members = [np.flatnonzero(homes == n)[:_CANDIDATES] for n in range(homes.max() + 1)]
        self.tones = space.tones[[space.forms[rows[0]] for rows in self._members]]
        self._centres = np.vstack([self._centre(rows) for rows in self._members])

    def labels(self) -> list[str]:
        """Each cluster's most typical short phrase."""
        best = map(self._typical, self._members, self._centres)
        return [_tidy(self._phrases.texts[row]) for row in best]

    def aspects(self) -> list[str]:
        """What each cluster is about. Opposites that are each other's nearest share a name."""
        opposed = self.tones[:, None] * self.tones == -1
        likeness = np.where(opposed, self._centres @ self._centres.T, 0)
        nearest = likeness.argmax(axis=1)
        names: dict[int, str] = {}
        for cluster, other in enumerate(nearest.tolist()):
            if cluster not in names:
                is_pair = nearest[other] == cluster and likeness[cluster, other] >= _OPPOSITE
                group = [cluster, other] if is_pair else [cluster]
                names |= dict.fromkeys(group, self._aspect(group, set(names.values())))
        return [names[cluster] for cluster in range(len(nearest))]

    def _aspect(self, group: Sequence[int], taken: Collection[str]) -> str:
        rows = np.concatenate([self._members[cluster] for cluster in group])
        merits = self._merits(rows, self._centres[group].mean(axis=0))
        if len(group) > 1:  # "price" is said by both sides, and "cheap" by one
            sides = [{self._about(row) for row in self._members[cluster]} for cluster in group]
            merits += [all(self._about(row) in side for side in sides) for row in rows]
        names = [self._core(self._phrases.texts[row]) for row in rows[np.argsort(-merits)]]
        numbered = (f"{names[0]} ({number})" for number in range(2, len(taken) + 3))
        return next(name for name in (*names, *numbered) if name not in taken)

    def _about(self, row: int) -> frozenset[str]:
        return frozenset(map(term, gist(self._phrases.texts[row], self._subjects)))

    def _core(self, phrase: str) -> str:
        """Of "very easy to use", `easy to use`."""
        about = gist(phrase, self._subjects)
        kept = [token for token in word_tokens(phrase) if token.text.lower() in about]
        if not kept:
            return _tidy(phrase) if about else GENERAL_ASPECT
        return _tidy(phrase[kept[0].start : kept[-1].end])

    def _typical(self, rows: Integers, centre: Floats) -> int:
        return int(rows[self._merits(rows, centre).argmax()])

    def _merits(self, rows: Integers, centre: Floats) -> Floats:
        forms = self._space.forms[rows]
        lengths = np.array([len(word_tokens(self._phrases.texts[row])) for row in rows])
        return np.asarray(
            np.log(self._form_counts[forms] * self._phrases.counts[rows]) / 2
            + _CENTRALITY * (self._space.of_forms(forms) @ centre)
            - (lengths - _SHORT_LABEL).clip(0) / 2
        )

    def _centre(self, rows: Integers) -> Floats:
        vectors = self._space.of_forms(self._space.forms[rows])
        return dense(unit_rows((self._phrases.counts[None, rows] @ vectors).astype(np.float32)))


def _tidy(phrase: str) -> str:
    """With no opening article, and in lower case but for words such as GPS and iPod."""

    def is_ordinary(word: str) -> bool:
        shouted = word.isupper() and (len(word) > _LONGEST_ACRONYM or word.lower() in _COMMON)
        return word.istitle() or shouted

    spelled = [word.lower() if is_ordinary(word) else word for word in phrase.split()]
    return " ".join(spelled[1:] if len(spelled) > 1 and spelled[0] == "the" else spelled)
