"""Authors' headings as the titles to learn from and to score against."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping

from core.toc._document.tree import Node, NodePath
from core.toc._reading.heading_text import Ordinal, find_label, find_ordinal
from core.toc._rouge import rouge_words

_FEWEST_TELLING_WORDS = 3  # many books have an "Introduction" and "Further reading"


def reference_titles(document: Node) -> list[str]:
    """Each node's heading in reading order, less its number, which is no part of a title."""
    titles = {path: node.title.strip() for path, node in document.walk()}
    labels = {path: label for path, title in titles.items() if (label := find_label(title))}
    found, counted = [], _counted(titles)
    for path, title in titles.items():
        label = labels.get(path)
        # "12 angry men" opens with a number too, but no section near it goes on counting.
        beside = [(*path[:-1], path[-1] + step) for step in (-1, 1)] if path else []
        counts_on = any(other in labels for other in (*beside, (*path, 0), path[:-1]))
        is_label = label and (label.is_named or counts_on)
        found.append(label.title if label and is_label else counted.get(path, title))
    return found


def _counted(titles: Mapping[NodePath, str]) -> dict[NodePath, str]:
    """The rest of each heading that opens as others of its depth do, but for a number."""
    series = defaultdict[tuple[int, str, bool], dict[NodePath, Ordinal]](dict)
    for path, title in titles.items():
        if ordinal := find_ordinal(title):
            series[len(path), ordinal.stem, ordinal.is_set_off][path] = ordinal
    return {
        path: ordinal.title
        for members in series.values()
        if _is_numbering(list(members.values()))
        for path, ordinal in members.items()
    }


def _is_numbering(series: list[Ordinal]) -> bool:
    """Whether these are numbered headings. "Windows 10 setup" and "Vitamin C:" are not."""
    first, in_figures = series[0], all(each.number[0].isdigit() for each in series)
    numbers = len({each.number for each in series})
    if first.is_set_off:
        return numbers > 1 and (in_figures or first.is_first)
    differ = len({each.title for each in series}) >= numbers  # unlike two types of diabetes
    return in_figures and differ and numbers > (1 if first.is_first else 2)


def heading_hashes(titles: Iterable[str]) -> frozenset[int]:
    """Enough to know a book again in any file format, and too little to read a heading back."""
    telling = (words for words in map(rouge_words, titles) if len(words) >= _FEWEST_TELLING_WORDS)
    return frozenset(zlib.crc32(" ".join(words).encode()) for words in telling)
