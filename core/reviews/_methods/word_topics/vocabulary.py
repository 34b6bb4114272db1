"""The words that a model knows, and text as their numbers."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from core._archive import require, saved
from core.reviews._data.arrays import NOWHERE, Flags, Floats, Integers, Sparse, count_pairs, owners
from core.text.lang.en.opinion_words import BLAME, FILLERS, NEGATIONS, PRAISE
from core.text.lang.en.stopwords import STOP_WORDS
from core.text.tokens import stem, words

_MOST_TERMS = 30_000
_MOST_TOPICAL = 8_000
_TOKENS_FOR_EACH_REQUIRED_USE = 20_000  # a topical term needs one use for so many in the corpus,
_MOST_REQUIRED_USES = 8  # up to this number
_UNSTEMMED = PRAISE | BLAME | NEGATIONS | FILLERS  # or "positive" and "position" would be one


def term(word: str) -> str:
    return word if word in _UNSTEMMED else stem(word)


@saved("Vocabulary")
@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A term is a stem. The first `topical` terms are those that the topics are made of."""

    terms: Sequence[str]
    spellings: Sequence[str]  # the most frequent word with each stem
    uses: Integers  # in the training text
    topical: int

    @classmethod
    def of(
        cls,
        texts: Iterable[str],
        other_words: Iterable[str],
        stop_words: Collection[str] = STOP_WORDS,
    ) -> "Vocabulary":
        """`other_words` get a number whether or not the texts use them."""
        in_texts = Counter(chain.from_iterable(map(words, texts)))
        others = Counter(other_words)
        uses: Counter[str] = Counter()
        everywhere: Counter[str] = Counter()
        spellings: dict[str, str] = {}
        for word, count in (in_texts + others).most_common():
            name = term(word)
            spellings.setdefault(name, word)
            uses[name] += in_texts[word]
            everywhere[name] += count + others[word]
        fewest = min(1 + uses.total() // _TOKENS_FOR_EACH_REQUIRED_USE, _MOST_REQUIRED_USES)
        frequent = [name for name, count in uses.most_common() if count >= fewest]
        topical = [name for name in frequent if spellings[name] not in stop_words][:_MOST_TOPICAL]
        common = [name for name, _ in everywhere.most_common(_MOST_TERMS)]
        terms = list(dict.fromkeys(topical + common))
        counts = np.array([uses[name] for name in terms], dtype=np.int32)
        return cls(terms, [spellings[name] for name in terms], counts, len(topical))

    def __post_init__(self) -> None:
        require(self.topical <= len(self.terms) == len(self.spellings) == len(self.uses), "sizes")

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.terms)}

    @cached_property
    def specificity(self) -> Floats:
        """How much each term says of a text's subject: most if rare, least if it only judges."""
        rarity = np.log((2 + self.uses.sum()) / (1 + self.uses))
        return np.asarray(np.where(self.among(_UNSTEMMED), rarity / 5, rarity), dtype=np.float32)

    def counts(self, texts: Sequence[str], block: int = 2000) -> Sparse:
        """(texts, terms). Words take far more memory than their counts, so they go by blocks."""
        blocks = (texts[start : start + block] for start in range(0, max(len(texts), 1), block))
        counts = [self.of_words(list(map(words, texts))) for texts in blocks]
        return sparse.vstack(counts, format="csr")

    def of_words(self, texts: Sequence[Sequence[str]]) -> Sparse:
        """As `counts`, of texts that are split into lower-case words."""
        flat = list(chain.from_iterable(texts))
        numbers = {word: self._numbers.get(term(word), NOWHERE) for word in set(flat)}
        terms = np.fromiter(map(numbers.__getitem__, flat), dtype=np.int32, count=len(flat))
        return count_pairs(owners(list(map(len, texts))), terms, (len(texts), len(self)))

    def among(self, chosen: Collection[str]) -> Flags:
        """For each term, whether it is that of one of the chosen words."""
        names = set(map(term, chosen))
        return np.array([name in names for name in self.terms], dtype=bool)
