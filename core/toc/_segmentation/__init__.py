"""Topic segmentation: sections, and sections within them, for a text that has none."""

import math
from dataclasses import replace
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple

import numpy as np

from core._errors import InputError
from core._limits import DEEPEST_TREE
from core._progress import Progress, resolve_progress
from core._remedies import Remedy
from core.toc._document.tree import Node, excerpt
from core.toc._segmentation.count import count_support, likeliest_count
from core.toc._segmentation.search import MOST_AT_ONCE, cuts_within, find_cuts
from core.toc._segmentation.spans import Spans, most_sections
from core.toc._segmentation.text import WeighedText, weigh

_SHORTEST_MEAN_SECTION, _SHORTEST_MEAN_SUBSECTION = 80, 400  # words
_SHORTEST_MEAN_CHAPTER = 60  # seconds
_FEWEST_CHAPTERS = 3  # YouTube takes no fewer
_LONGEST_LIST = 30  # sections at one level, unless there is to be no level below
_LONGEST_UNDIVIDED = 1500  # words
_SHORTEST_DIVIDED = 60  # even where a depth is asked for
_USUAL_DEPTH = 3
_LARGEST_SHARE_OF_PART = 0.8  # a larger one is the text, and the others are its appendices
_NEAREST_FINENESS, _NEXT_FINENESS = 1.5, 2.2  # times as many sections


class Fineness(NamedTuple):
    """A number of `segments` that the text supports, and their mean length in `words`."""

    name: str  # coarse, medium or fine
    segments: int
    words: int


def segment(
    document: Node | str,
    *,
    segments: int | None = None,
    depth: int | None = None,
    embeddings: bool = True,
    progress: Progress | None = None,
) -> Node:
    """Divide a text into untitled sections where its topic changes. No word is lost.

    `segments` is the number of sections at the top level, and `depth` the number of levels. Each
    is chosen from the text if it is None. Headings that `document` has become lines of its text.
    """
    progress = resolve_progress(progress)
    _check("segments", segments, math.inf)
    _check("depth", depth, DEEPEST_TREE)
    text = weigh(document, segments or 1, embeddings, progress)
    progress("Finding the sections", 0, 1)
    count = segments or _supported_counts(text, depth)["medium"]
    sections = _divide(text, 0, len(text.units), count, depth, 1)
    progress("Finding the sections", 1, 1)
    return replace(text.whole, text="", children=sections, warnings=text.warnings, _anchors=())


def finenesses(
    document: Node | str,
    *,
    depth: int | None = None,
    embeddings: bool = True,
    progress: Progress | None = None,
) -> tuple[Fineness, ...]:
    """Up to three numbers of sections that the text supports, fewest first.

    `segment` takes the medium one by itself, and any other as its `segments`.
    """
    _check("depth", depth, DEEPEST_TREE)
    text = weigh(document, 1, embeddings, resolve_progress(progress))
    words, counts = text.words(0, len(text.units)), _supported_counts(text, depth)
    return tuple(Fineness(name, count, round(words / count)) for name, count in counts.items())


def _supported_counts(text: WeighedText, depth: int | None) -> dict[str, int]:
    units = len(text.units)
    fewest, most = 2, max(text.words(0, units) // _SHORTEST_MEAN_SECTION, 1)
    most = min(most, most_sections(text.log_odds))
    if text.times is not None:
        minutes = int(text.times[-1] - text.times[0]) // _SHORTEST_MEAN_CHAPTER
        fewest, most = _FEWEST_CHAPTERS, min(most, max(minutes, _FEWEST_CHAPTERS))
    parts = np.diff(text.content.words_before[text.fixed_cuts(0, units)])
    fewest = max(min(fewest, most), len(parts))
    most = max(most, fewest)
    # An advert interrupts the topics, and stands for none of them.
    expected = text.expected_count(0, units) + len(text.adverts)
    expected = min(max(min(expected, math.inf if depth == 1 else _LONGEST_LIST), fewest), most)
    most = min(most, math.ceil(3 * expected))
    support = np.ones(most)
    if expected <= MOST_AT_ONCE:
        spans = Spans.of(text.content, text.log_odds, round(expected))
        # Some way past `most`, as the last count has no next one to stand out from.
        support = count_support(spans, round(expected), min(most + 5, len(spans.cuts) - 1))
    is_collection = text.joins and parts.max() <= _LARGEST_SHARE_OF_PART * parts.sum()
    medium = len(parts) if is_collection else likeliest_count(support, expected, fewest, most)
    others = {
        "coarse": (medium / _NEXT_FINENESS, fewest, math.floor(medium / _NEAREST_FINENESS)),
        "fine": (medium * _NEXT_FINENESS, math.ceil(medium * _NEAREST_FINENESS), most),
    }
    counts = {n: likeliest_count(support, c, a, b) for n, (c, a, b) in others.items() if a <= b}
    return dict(sorted((counts | {"medium": medium}).items(), key=lambda item: item[1]))


def _divide(
    text: WeighedText, first: int, end: int, count: int, depth: int | None, level: int
) -> tuple[Node, ...]:
    times = None if text.times is None else text.times[first : end + 1]
    content, log_odds = text.content.part(first, end), text.log_odds[first:end]
    fixed = text.fixed_cuts(first, end)
    if count >= len(fixed) - 1:
        cuts = cuts_within(fixed, content, log_odds, count, times)
    else:
        cuts = find_cuts(content, log_odds, count, times)
    return tuple(_section(text, first + a, first + b, depth, level) for a, b in pairwise(cuts))


def _section(text: WeighedText, first: int, end: int, depth: int | None, level: int) -> Node:
    start = int(text.units.starts[first])
    stop = int(text.units.starts[end]) if end < len(text.units) else len(text.whole.text)
    section = excerpt(text.whole, start, start + len(text.whole.text[start:stop].rstrip()))
    words, longest = text.words(first, end), _SHORTEST_DIVIDED if depth else _LONGEST_UNDIVIDED
    possible = most_sections(text.log_odds[first:end])
    if level == (depth or _USUAL_DEPTH) or words <= longest or possible < 2:
        return section
    most = min(words // _SHORTEST_MEAN_SUBSECTION, _LONGEST_LIST, possible)
    count = max(min(round(text.expected_count(first, end)), most), 2)
    children = _divide(text, first, end, count, depth, level + 1)
    return replace(section, text="", children=children, _anchors=())


def _check(name: str, value: int | None, highest: float) -> None:
    if value is not None and not (isinstance(value, Integral) and 1 <= value <= highest):
        top = "up" if highest == math.inf else f"to {highest}"
        raise InputError(f"{name} is {value!r}. Choose a whole number from 1 {top} {Remedy(name)}.")
