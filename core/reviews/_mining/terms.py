"""Recurring terms, for text in any language and for text that holds no opinions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from core.reviews._data.corpus import Keyphrase, Polarity
from core.reviews._mining.pruning import leaning, standard_scores
from core.text.lang import ENGLISH, Language
from core.text.lang.en.opinion_words import FILLERS
from core.text.tokens import words

_Term = tuple[str, ...]

_PAUSE = re.compile(r"[.,;:!?()\[\]\"«»“”\n…，。、；：！？]|\s[-–—]\s")
_UNSPACED = re.compile(r"(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])")
_ELISION = re.compile(r"\b(?:[cdjlmnst]|qu|dell|all|nell|un)['’](?=\w\w)", re.IGNORECASE)
_LONGEST = 3  # words, or characters where there are no spaces
_MOST_FOR_A_REVIEW = 8
_COMMONEST = 0.5  # of the reviews: a term in more of them tells none apart
_POLARITIES: dict[int, Polarity] = {1: "+", -1: "-", 0: None}


def recurring_terms(
    texts: Sequence[str], ratings: Sequence[float | None], language: Language
) -> list[tuple[Keyphrase, ...]]:
    """A term is a pro or a con only where the ratings of its reviews are surely high or low."""
    skipped = FILLERS if language == ENGLISH else language.stop_words
    found = [dict.fromkeys(_terms(text, skipped)) for text in texts]
    counts = Counter(term for terms in found for term in terms)
    fewest, most = max(2, len(texts) // 400), max(3, _COMMONEST * len(texts))
    votes = defaultdict(list)
    for terms, score in zip(found, standard_scores(ratings), strict=True):
        for term in terms if score is not None else ():
            if counts[term] >= fewest:
                votes[term].append(score or 0.0)
    signs = {term: leaning(scores) for term, scores in votes.items()}

    def chosen(terms: Sequence[_Term]) -> Iterator[Keyphrase]:
        recurring = [term for term in terms if fewest <= counts[term] <= most]
        covered: set[str] = set()
        for term in sorted(recurring, key=lambda term: -counts[term] * len(term) ** 3):
            if covered.isdisjoint(term):
                covered.update(term)
                text = _UNSPACED.sub("", " ".join(term))
                yield Keyphrase(text, _POLARITIES[signs.get(term, 0)])

    return [tuple(chosen(list(terms)))[:_MOST_FOR_A_REVIEW] for terms in found]


def _terms(text: str, skipped: frozenset[str]) -> Iterator[_Term]:
    """Runs of words that neither start nor end with a function word."""
    for stretch in map(words, _PAUSE.split(_ELISION.sub("", text))):
        usable = [word not in skipped and not word.isdigit() for word in stretch]
        for start in range(len(stretch)):
            for end in range(start + 1, min(start + _LONGEST, len(stretch)) + 1):
                if usable[start] and usable[end - 1] and (end - start > 1 or stretch[start][1:]):
                    yield tuple(stretch[start:end])
