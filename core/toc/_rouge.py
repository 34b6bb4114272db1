"""ROUGE F-scores of one title against one reference (Lin 2004): no stemming, any script."""

from collections import Counter
from collections.abc import Sequence

from core.text.tokens import word_tokens, words

_RUN_EXPONENT = 1.2  # the usual ROUGE-W-1.2


def rouge_words(title: str) -> list[str]:
    return [word.replace("'", "") for word in words(title)]


def rouge_1(title: str, reference: str) -> float:
    ours, theirs = rouge_words(title), rouge_words(reference)
    shared = (Counter(ours) & Counter(theirs)).total()
    return 2 * shared / (len(ours) + len(theirs)) if shared else 0.0


def rouge_l(title: str, reference: str) -> float:
    ours, theirs = rouge_words(title), rouge_words(reference)
    shared = len(_common_subsequence(theirs, ours, 1.0))
    return 2 * shared / (len(ours) + len(theirs)) if shared else 0.0


def rouge_w(title: str, reference: str) -> float:
    """As ROUGE-1.5.5 computes it, and so the thesis.

    That program weights the reference's length twice, so that even a perfect title scores below 1.
    """
    ours, theirs = rouge_words(title), rouge_words(reference)
    places = _common_subsequence(theirs, ours, _RUN_EXPONENT)
    if not places:
        return 0.0
    runs = Counter(place - order for order, place in enumerate(places)).values()
    shared = sum(run**_RUN_EXPONENT for run in runs) ** (1 / _RUN_EXPONENT)
    return float(2 * shared / (len(ours) + len(theirs) ** _RUN_EXPONENT))


def shared_words(title: str, reference: str) -> tuple[tuple[int, int], ...]:
    """The start and end of each word of `title` that the reference has."""
    theirs = set(rouge_words(reference))
    return tuple((a, b) for word, a, b in word_tokens(title) if theirs >= set(rouge_words(word)))


def is_full_match(title: str, reference: str) -> bool:
    return rouge_words(title) == rouge_words(reference)


def _common_subsequence(first: Sequence[str], second: Sequence[str], exponent: float) -> list[int]:
    """The places in `first` of the best common subsequence, a run of n words scoring n^e."""
    nothing: tuple[float, int, list[int]] = (0.0, 0, [])  # score, current run, places
    above = [nothing] * (len(second) + 1)
    for place, word in enumerate(first):
        row = [nothing]
        for column, other in enumerate(second):
            if word == other:
                score, run, places = above[column]
                score += (run + 1) ** exponent - run**exponent
                row.append((score, run + 1, [*places, place]))
            else:
                score, _, places = max(above[column + 1], row[column], key=lambda cell: cell[0])
                row.append((score, 0, places))
        above = row
    return above[-1][2]
