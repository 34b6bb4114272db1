"""How well a clause reads as the proof of a property."""

import string

from core.text.lang.en import word_classes as english
from core.text.lang.en.opinion_words import BLAME, NEGATIONS, PRAISE, aspect_words
from core.text.tokens import words

_SHORTEST, _LONGEST = 18, 70  # characters, of a clause that reads well
_ROOT_LETTERS = 5
_PRAISING = (PRAISE | english.GOOD) - {"like", "well", "better"}
_BLAMING = BLAME | english.BAD | english.FAILING
_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation.replace("'", ""), " "))


class Quotability:
    def __init__(self, label: str, polarity: object) -> None:
        said = words(label)
        self._roots = [word[:_ROOT_LETTERS] for word in aspect_words(said) or said] or [label]
        self._side = {"+": 1, "-": -1}.get(str(polarity))

    def of(self, clause: str) -> float:
        """Up to a point each for naming the property, plainly taking its side, and being short."""
        lowered = clause.lower()
        names_it = sum(map(lowered.__contains__, self._roots)) / len(self._roots)
        said = set(lowered.translate(_PUNCTUATION).split())
        tone = _BLAMING.isdisjoint(said) - _PRAISING.isdisjoint(said)
        if not NEGATIONS.isdisjoint(said):
            tone = -1 if tone > 0 else 0  # "not bad" and "no better" make poor proof
        fits = min(len(clause) / _SHORTEST, _LONGEST / max(len(clause), _LONGEST))
        return names_it + (tone == self._side) + fits
