"""A recording's table of contents as a flat list of chapters, for YouTube and for WebVTT."""

import re
from collections.abc import Collection, Iterator
from html import escape
from itertools import pairwise
from math import inf
from typing import NamedTuple

from core._errors import InputError, Remedy
from core.toc._document.tree import (
    SECONDS_A_WORD,
    Node,
    NodePath,
    clock,
    title_of,
)

# YouTube's rules. It ignores the whole list if one is broken.
_FEWEST_CHAPTERS = 3
_SHORTEST_CHAPTER = 10  # seconds
_LONGEST_DESCRIPTION = 5000  # bytes

_LONG_CHAPTER = 600  # seconds; a viewer would have to hunt through a longer one


class _VideoChapter(NamedTuple):
    start: float
    title: str
    paths: tuple[NodePath, ...]  # the sections whose titles it shows


class ChapterMarks(NamedTuple):
    text: str
    warnings: tuple[str, ...]


def youtube(document: Node, pinned: Collection[NodePath] = ()) -> ChapterMarks:
    """The top level, with subsections in place of a long chapter or of too few chapters."""
    most = 0
    for longest, wanted in (
        *((_LONG_CHAPTER * times, pinned) for times in (1, 2, 4, inf)),
        (inf, ()),
        *((_LONG_CHAPTER / times, pinned) for times in (2, 4, inf)),
    ):
        chapters = _chapters(document, longest, wanted, pinned)
        kept = _long_enough(chapters, _end(document))
        text = "".join(f"{clock(start):0>5} {_for_youtube(title)}\n" for start, title, _ in kept)
        if len(kept) >= _FEWEST_CHAPTERS and len(text.encode()) <= _LONGEST_DESCRIPTION:
            why = f"YouTube takes no chapter under {_SHORTEST_CHAPTER} seconds"
            return ChapterMarks(text, _left_out(document, chapters, kept, pinned, why))
        most = max(most, len(kept))
    if most < _FEWEST_CHAPTERS:
        raise InputError(
            f"YouTube needs {_FEWEST_CHAPTERS} chapters of at least {_SHORTEST_CHAPTER} seconds, "
            f"and this recording has {most}. Ask for more sections {Remedy('segments')}."
        )
    raise InputError(
        f"The chapters do not fit in a YouTube description of {_LONGEST_DESCRIPTION:,} "
        f"characters. Ask for fewer sections {Remedy('segments')}."
    )


def webvtt(document: Node, pinned: Collection[NodePath] = ()) -> ChapterMarks:
    """The same chapters, end to end: players do not show chapters within chapters."""
    chapters = _chapters(document, _LONG_CHAPTER, pinned, pinned)
    end = max(_end(document), chapters[-1].start + 1)
    spans = pairwise(map(_timestamp, [0.0, *(chapter.start for chapter in chapters[1:]), end]))
    kept = {
        chapter: span for chapter, span in zip(chapters, spans, strict=True) if len({*span}) > 1
    }
    cues = (
        f"{number}\n{start} --> {stop}\n{escape(chapter.title, quote=False)}\n"
        for number, (chapter, (start, stop)) in enumerate(kept.items(), 1)
    )
    warnings = _left_out(document, chapters, kept, pinned, "A chapter needs a time of its own")
    return ChapterMarks("\n".join(["WEBVTT\n", *cues]), warnings)


def _chapters(
    document: Node, longest: float, wanted: Collection[NodePath], pinned: Collection[NodePath]
) -> list[_VideoChapter]:
    """A section gives way to its subsections if it is over `longest`, or one is `wanted`."""
    opened = {path[:depth] for path in wanted for depth in range(len(path))}

    def below(above: NodePath, parent: Node, end: float) -> Iterator[_VideoChapter]:
        timed = [((*above, i), n.time) for i, n in enumerate(parent.children) if n.time is not None]
        for (path, start), (_, stop) in pairwise([*timed, ((), end)]):
            node = document.at(path)
            own = _VideoChapter(start, title_of(path, node), (path,))
            parts = (
                list(below(path, node, stop)) if stop - start > longest or path in opened else []
            )
            if not parts or parts[0].start - start >= _SHORTEST_CHAPTER:
                parts.insert(0, own)
            elif path in pinned:
                parts[0] = _VideoChapter(
                    start, f"{own.title}: {parts[0].title}", (path, *parts[0].paths)
                )
            yield from parts

    chapters = list(below((), document, _end(document)))
    if not chapters:
        raise InputError(
            "Chapters need sections with times, and this document has none. "
            "Generate its contents from subtitles or a timed transcript, or choose another format."
        )
    if any(after.start < chapter.start for chapter, after in pairwise(chapters)):
        raise InputError("The sections' times go backwards. Export one recording at a time.")
    return chapters


def _left_out(
    document: Node,
    chapters: list[_VideoChapter],
    kept: Collection[_VideoChapter],
    pinned: Collection[NodePath],
    why: str,
) -> tuple[str, ...]:
    shown = {path for chapter in kept for path in chapter.paths}
    short = [path for chapter in chapters for path in chapter.paths if path not in shown]
    causes = {
        f"{why}. Merge or lengthen": short,
        "The list has no room or no time for some pinned titles. Add by hand": sorted(
            set(pinned) - shown - set(short)
        ),
    }
    return tuple(
        f"{cause} what is left out: "
        + ", ".join(f"“{title_of(path, document.at(path))}”" for path in paths)
        + "."
        for cause, paths in causes.items()
        if paths
    )


def _end(document: Node) -> float:
    """When the last cue ends. The node JSON does not say, and then the pace of speech does."""
    ends = [a.end_time for _, node in document.walk() for a in node._anchors if a.end_time]
    guesses = (
        (node.time or 0) + SECONDS_A_WORD * len(node.text.split()) for _, node in document.walk()
    )
    return max(ends or guesses)


def _long_enough(chapters: list[_VideoChapter], end: float) -> list[_VideoChapter]:
    """From 0:00, in whole seconds. A chapter that is too short becomes part of the one before."""
    starts = [0, *(int(chapter.start) for chapter in chapters[1:])]
    kept = [
        chapter._replace(start=start)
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
