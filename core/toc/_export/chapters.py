"""Chapter marks for a recording."""

import re
from html import escape
from itertools import pairwise
from typing import NamedTuple

from core._errors import InputError
from core._remedies import Remedy
from core.toc._document.tree import Node, clock
from core.toc._export.sections import title_of

# YouTube's rules. It ignores the whole list if one is broken.
_FEWEST_CHAPTERS = 3
_SHORTEST_CHAPTER = 10  # seconds
_LONGEST_DESCRIPTION = 5000  # bytes

_SECONDS_A_WORD = 0.4


class _Chapter(NamedTuple):
    start: float
    title: str


def youtube(document: Node) -> str:
    """The top level, or the first level below it that gives enough chapters."""
    deepest = max(len(path) for path, _ in document.walk())
    for depth in range(1, deepest + 2):
        chapters = _long_enough(_chapters(document, depth), _end(document))
        if len(chapters) >= _FEWEST_CHAPTERS:
            break
    else:
        raise InputError(
            f"YouTube needs {_FEWEST_CHAPTERS} chapters of at least {_SHORTEST_CHAPTER} seconds, "
            f"and this recording has {len(chapters)}. Ask for more sections {Remedy('segments')}."
        )
    text = "".join(f"{clock(start):0>5} {_for_youtube(title)}\n" for start, title in chapters)
    if len(text.encode()) > _LONGEST_DESCRIPTION:
        raise InputError(
            f"{len(chapters)} chapters do not fit in a YouTube description of "
            f"{_LONGEST_DESCRIPTION:,} characters. Ask for fewer sections {Remedy('segments')}."
        )
    return text


def webvtt(document: Node) -> str:
    """The top level, end to end: players do not show chapters within chapters."""
    chapters = _chapters(document, 1)
    end = max(_end(document), chapters[-1].start + 1)
    spans = pairwise([0.0, *(chapter.start for chapter in chapters[1:]), end])
    cues = [
        f"{_timestamp(start)} --> {_timestamp(stop)}\n{escape(chapter.title, quote=False)}\n"
        for chapter, (start, stop) in zip(chapters, spans, strict=True)
        if _timestamp(start) != _timestamp(stop)
    ]
    return "\n".join(["WEBVTT\n", *(f"{number}\n{cue}" for number, cue in enumerate(cues, 1))])


def _chapters(document: Node, depth: int) -> list[_Chapter]:
    chapters = [
        _Chapter(node.time, title_of(path, node))
        for path, node in document.walk()
        if node.time is not None and 0 < len(path) <= depth
        if len(path) == depth or not node.children
    ]
    if not chapters:
        raise InputError(
            "Chapters need sections with times, and this document has none. "
            "Generate its contents from subtitles (SRT or WebVTT), or choose another format."
        )
    if any(after.start < chapter.start for chapter, after in pairwise(chapters)):
        raise InputError("The sections' times go backwards. Export one recording at a time.")
    return chapters


def _end(document: Node) -> float:
    """When the last cue ends. The node JSON does not say, and then the pace of speech does."""
    ends = [a.end_time for _, node in document.walk() for a in node._anchors if a.end_time]
    guesses = (
        (node.time or 0) + _SECONDS_A_WORD * len(node.text.split()) for _, node in document.walk()
    )
    return max(ends or guesses)


def _long_enough(chapters: list[_Chapter], end: float) -> list[_Chapter]:
    """From 0:00, in whole seconds. A chapter that is too short becomes part of the one before."""
    starts = [0, *(int(chapter.start) for chapter in chapters[1:])]
    kept = [
        _Chapter(start, chapter.title)
        for chapter, (start, stop) in zip(chapters, pairwise([*starts, end]), strict=True)
        if stop - start >= _SHORTEST_CHAPTER
    ]
    return [chapter._replace(start=0) for chapter in kept[:1]] + kept[1:]


def _for_youtube(title: str) -> str:
    """A description may hold no angle bracket, and a time in a title would start a chapter."""
    return re.sub(r"(?<=\d):(?=\d\d)", ".", title.replace("<", "‹").replace(">", "›"))


def _timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
