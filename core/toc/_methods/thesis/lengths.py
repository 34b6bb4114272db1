"""How long a title should be when nobody says: the median of the training titles like it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median_high

from core.toc._document.analysis import Section, title_length
from core.toc._training_task import Book

_DEEPEST = 3
_FEWEST_TITLES = 10
ANY = "any"


def learn_lengths(books: Sequence[Book]) -> dict[str, int]:
    lengths = defaultdict(list)
    for book in books:
        for section, title in zip(book.analysis.sections, book.titles, strict=True):
            for kind in (ANY, _kind(section)) if title else ():
                lengths[kind].append(title_length(title))
    return {
        kind: median_high(found)
        for kind, found in lengths.items()
        if kind == ANY or len(found) >= _FEWEST_TITLES
    }


def usual_length(rule: Mapping[str, int], section: Section) -> int:
    return rule.get(_kind(section), rule[ANY])


def _kind(section: Section) -> str:
    return f"{'inner' if section.children else 'leaf'} at depth {min(len(section.path), _DEEPEST)}"
