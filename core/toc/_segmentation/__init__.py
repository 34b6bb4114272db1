"""Topic segmentation: sections, and sections within them, for a text that has none.

`weigh` gathers the evidence for every boundary once, and any division is then made from that.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple

import numpy as np

from core._errors import InputError, Remedy
from core._files import DEEPEST_TREE
from core._progress import Progress, resolve_progress
from core.text.embeddings import ENGLISH_MEANING, MULTILINGUAL, find_encoder
from core.text.languages import ENGLISH, Language, language_of
from core.toc._document.tree import Node, excerpt, flattened
from core.toc._segmentation.evidence import UnitContent
from core.toc._segmentation.fixed_cuts import find_adverts, find_joins
from core.toc._segmentation.model import Gaps, count_features, shipped_model
from core.toc._segmentation.search import (
    MOST_AT_ONCE,
    Spans,
    count_support,
    cuts_within,
    find_cuts,
    likeliest_count,
    most_sections,
)
from core.toc._segmentation.units import (
    BARRED,
    Floats,
    Units,
    layout_log_odds,
    split_units,
    unit_times,
)

_TEXTS_REMEMBERED = 2  # a document, and a section of it that is being split
_remembered: dict[object, tuple[UnitContent, Gaps]] = {}

_SHORTEST_MEAN_SECTION, _SHORTEST_MEAN_SUBSECTION = 80, 400  # words
_SHORTEST_MEAN_CHAPTER = 60  # seconds
_FEWEST_CHAPTERS = 3  # YouTube takes no fewer
_LONGEST_LIST = 30  # sections at one level, unless there is to be no level below
_LONGEST_UNDIVIDED = 1500  # words
_SHORTEST_DIVIDED = 60  # even where a depth is asked for
_USUAL_DEPTH = 3
_LARGEST_SHARE_OF_PART = 0.8  # a larger one is the text, and the others are its appendices
_NEAREST_FINENESS, _NEXT_FINENESS = 1.5, 2.2  # times as many sections


@dataclass(frozen=True)
class WeighedText:
    whole: Node
    language: Language
    units: Units
    content: UnitContent
    gaps: Gaps
    log_odds: Floats  # those of the gaps, with what the layout adds
    times: Floats | None  # of each unit of a recording, and of its end
    warnings: tuple[str, ...]
    adverts: Sequence[tuple[int, int]] = ()  # the first unit and the end of each
    joins: Sequence[int] = ()  # the units at which an unrelated text starts

    def words(self, first: int, end: int) -> int:
        return int(self.content.words_before[end] - self.content.words_before[first])

    def fixed_cuts(self, first: int, end: int) -> list[int]:
        """The joins and the adverts' edges, with the two ends, counted from `first`."""
        edges = {*self.joins, *(edge for advert in self.adverts for edge in advert)}
        return [0, *sorted(edge - first for edge in edges if first < edge < end), end - first]

    def expected_count(self, first: int, end: int) -> float:
        log_odds, words = self.gaps.log_odds[first:end], self.units.words[first:end]
        features = count_features(log_odds, words, is_english=self.language == ENGLISH)
        return self.gaps.count_model.expected(features)


def weigh(document: Node | str, count: int, embeddings: bool, progress: Progress) -> WeighedText:
    """`count` is the most sections that it must be possible to make."""
    whole = flattened(Node(text=document) if isinstance(document, str) else document, titles=True)
    units, language = _enough_units(whole, count), language_of(whole.text)
    model = ENGLISH_MEANING if language == ENGLISH else MULTILINGUAL
    encoder, warnings = find_encoder(embeddings, progress, model)
    # Embedding takes nearly all the time, and a user tries one text at several finenesses.
    key = (tuple(units.texts), encoder)
    if (known := _remembered.pop(key, None)) is None:
        content = UnitContent.of(
            units, units.embed(encoder, progress) if encoder else None, language
        )
        known = content, shipped_model().gaps(units, content, is_english=language == ENGLISH)
    _remembered[key] = content, gaps = known
    for old in list(_remembered)[:-_TEXTS_REMEMBERED]:
        _remembered.pop(old, None)
    log_odds = np.asarray(gaps.log_odds + layout_log_odds(units, whole))
    times = unit_times(units, whole)
    text = WeighedText(
        whole, language, units, content, gaps, log_odds, times, (*whole.warnings, *warnings)
    )
    return _with_adverts_and_joins(text) if language == ENGLISH else text


def _with_adverts_and_joins(text: WeighedText) -> WeighedText:
    model, log_odds = shipped_model(), text.log_odds.copy()
    adverts, joins = find_adverts(text.units, log_odds, model), []
    for first, end in adverts:
        log_odds[first + 1 : end] = BARRED
    # A recording is one text, however far it wanders, and an advert is unrelated to any.
    if text.times is None and not adverts:
        embeds = text.content.embeddings is not None
        weights = model.join_weights_embeddings if embeds else model.join_weights_words
        joins = find_joins(text.content, log_odds, weights)
    return replace(text, log_odds=log_odds, adverts=adverts, joins=joins)


def _enough_units(whole: Node, count: int) -> Units:
    """Sentences, unless more sections are asked for than there are sentences."""
    name = whole.title or "The document"
    for run in (None, 8, 1):
        units = split_units(whole.text, whole._anchors, run=run)
        if not units.words[0]:
            raise InputError(f"{name} has no words to divide. Check that it is the right text.")
        if len(units) >= count:
            return units
    raise InputError(
        f"{name} is too short for {count:,} sections. "
        f"Ask for at most {len(units):,} {Remedy('segments')}."
    )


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
