"""Authors' headings as the titles to learn from and to score against."""

import zlib
from collections.abc import Iterable

from core.toc._document.tree import Node
from core.toc._reading.headings.numbering import find_label
from core.toc._rouge import rouge_words

_FEWEST_TELLING_WORDS = 3  # many books have an "Introduction" and "Further reading"


def reference_titles(document: Node) -> list[str]:
    """Each node's heading in reading order, less its number, which is no part of a title."""
    titles = {path: node.title.strip() for path, node in document.walk()}
    labels = {path: label for path, title in titles.items() if (label := find_label(title))}
    found = []
    for path, title in titles.items():
        label = labels.get(path)
        # "12 angry men" opens with a number too, but no section near it goes on counting.
        beside = [(*path[:-1], path[-1] + step) for step in (-1, 1)] if path else []
        counts_on = any(other in labels for other in (*beside, (*path, 0), path[:-1]))
        found.append(label.title if label and (label.is_named or counts_on) else title)
    return found


def heading_hashes(titles: Iterable[str]) -> frozenset[int]:
    """Enough to know a book again in any file format, and too little to read a heading back."""
    telling = (words for words in map(rouge_words, titles) if len(words) >= _FEWEST_TELLING_WORDS)
    return frozenset(zlib.crc32(" ".join(words).encode()) for words in telling)
