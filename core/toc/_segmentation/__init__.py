"""Topic segmentation: sections, and sections within them, for a text that has none."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Integral

import numpy as np

from core._errors import InputError
from core._limits import DEEPEST_TREE
from core._progress import Progress, resolve_progress
from core._remedies import Remedy
from core.text.embeddings import find_encoder
from core.toc._document.tree import Node, excerpt, flattened
from core.toc._segmentation.evidence import Content, Floats
from core.toc._segmentation.gap_model import shipped_model
from core.toc._segmentation.layout import layout_log_odds
from core.toc._segmentation.search import find_cuts
from core.toc._segmentation.units import Units, split_units

_SHORTEST_MEAN_SECTION, _SHORTEST_MEAN_SUBSECTION = 250, 450  # words
_LONGEST_UNDIVIDED = 1500
_SHORTEST_DIVIDED = 60  # even where a depth is asked for
_USUAL_DEPTH = 3
_STRETCH = 200  # stems over which a text's variety is measured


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
    whole = flattened(Node(text=document) if isinstance(document, str) else document, titles=True)
    units = _enough_units(whole, segments or 1)
    encoder, warnings = find_encoder(embeddings, progress)
    content = Content.of(units, units.embed(encoder, progress) if encoder else None)
    progress("Finding the sections", 0, 1)
    log_odds = shipped_model().log_odds(units, content) + layout_log_odds(units, whole._anchors)
    count = segments or usual_count(content, _SHORTEST_MEAN_SECTION)
    sections = _Divider(whole, units, content, log_odds, depth).divide(0, len(units), count, 1)
    progress("Finding the sections", 1, 1)
    warnings = [*whole.warnings, *warnings]
    return replace(whole, text="", children=sections, warnings=tuple(warnings), _anchors=())


def usual_count(content: Content, shortest_mean: int) -> int:
    """Topics grow with the vocabulary, and a speaker who repeats the same words has fewer."""
    stems = content.stems
    starts = range(0, max(len(stems) - _STRETCH, 1), _STRETCH // 2)
    distinct = np.mean([len(np.unique(stems[start : start + _STRETCH])) for start in starts])
    variety = distinct / min(max(len(stems), 1), _STRETCH)
    count = max(round(1.3 * variety**2 * math.sqrt(stems.max(initial=0) + 1)), 2)
    return max(min(count, int(content.words_before[-1]) // shortest_mean, len(content)), 1)


@dataclass(frozen=True)
class _Divider:
    whole: Node
    units: Units
    content: Content
    log_odds: Floats
    depth: int | None

    def divide(self, first: int, end: int, count: int, level: int) -> tuple[Node, ...]:
        cuts = find_cuts(self.content.part(first, end), self.log_odds[first:end], count)
        return tuple(self._section(first + a, first + b, level) for a, b in pairwise(cuts))

    def _section(self, first: int, end: int, level: int) -> Node:
        start = int(self.units.starts[first])
        stop = int(self.units.starts[end]) if end < len(self.units) else len(self.whole.text)
        section = excerpt(self.whole, start, start + len(self.whole.text[start:stop].rstrip()))
        words = self.content.words_before[end] - self.content.words_before[first]
        longest = _SHORTEST_DIVIDED if self.depth else _LONGEST_UNDIVIDED
        if level == (self.depth or _USUAL_DEPTH) or words <= longest or end - first < 2:
            return section
        count = max(usual_count(self.content.part(first, end), _SHORTEST_MEAN_SUBSECTION), 2)
        children = self.divide(first, end, count, level + 1)
        return replace(section, text="", children=children, _anchors=())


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


def _check(name: str, value: int | None, highest: float) -> None:
    if value is not None and not (isinstance(value, Integral) and 1 <= value <= highest):
        top = "up" if highest == math.inf else f"to {highest}"
        raise InputError(f"{name} is {value!r}. Choose a whole number from 1 {top} {Remedy(name)}.")
