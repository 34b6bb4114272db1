"""A table of contents in the forms that other programs take."""

import io
import json
import logging
import re
from collections import Counter
from collections.abc import Collection, Iterator
from html import escape
from importlib.resources import files
from itertools import pairwise
from math import inf
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal, NamedTuple

import regex

from core._errors import InputError, Remedy
from core._files import FilePath, Source, name_of, read_source, write_file
from core.text.formatting import escape_markdown
from core.toc._document.tree import (
    CONTROL,
    SECONDS_A_WORD,
    Node,
    NodePath,
    Paragraph,
    clock,
    section_number,
)

if TYPE_CHECKING:
    from pypdf import PdfWriter
    from pypdf.generic import IndirectObject

    from core.toc._contents import Contents

_log = logging.getLogger(__name__)


class ExportFormat(NamedTuple):
    label: str
    suffix: str
    media_type: str
    needs: Literal["time", "page"] | None = None

    def suits(self, document: Node) -> bool:
        return not self.needs or any(
            getattr(section, self.needs) is not None for section in document.children
        )


EXPORT_FORMATS = {
    "markdown": ExportFormat("Markdown: linked contents and the text", ".md", "text/markdown"),
    "outline": ExportFormat("Markdown: the contents alone", ".md", "text/markdown"),
    "document": ExportFormat("Markdown: the text with its headings", ".md", "text/markdown"),
    "html": ExportFormat("HTML reader", ".html", "text/html"),
    "json": ExportFormat("JSON", ".json", "application/json"),
    "youtube": ExportFormat("YouTube chapters", ".txt", "text/plain", "time"),
    "vtt": ExportFormat("WebVTT chapters", ".vtt", "text/vtt", "time"),
    "pdf": ExportFormat("PDF with bookmarks", ".pdf", "application/pdf", "page"),
}


def export(
    document: "Node | Contents",
    format: str | None = None,
    *,
    out: FilePath | None = None,
    source: Source | None = None,
) -> bytes:
    """The content of a file: markdown, outline, document, html, json, youtube, vtt or pdf.

    With `out` the file is written too, and its suffix can stand for `format`. `source` is the
    file that the document was read from, or its bytes: pdf is a copy of it.
    """
    tree = document if isinstance(document, Node) else document.tree
    format = export_format(format, out)
    if marks := _marks(document, format):
        content = marks.text.encode()
        for warning in marks.warnings:
            _log.warning(warning)
    else:
        content = _content(tree, format, source)
    if out is not None:
        write_file(out, content)
    return content


def export_warnings(document: "Node | Contents", format: str) -> tuple[str, ...]:
    """What the format would leave out, which `export` also logs."""
    marks = _marks(document, export_format(format))
    return marks.warnings if marks else ()


def export_format(format: str | None, out: FilePath | None = None) -> str:
    """The format that is named, or else the first that has the file's suffix."""
    suffix = PurePath(out or "").suffix.lower()
    chosen = format or next(
        (name for name in EXPORT_FORMATS if EXPORT_FORMATS[name].suffix == suffix), None
    )
    if chosen is None or chosen not in EXPORT_FORMATS:
        cause = f"{format!r} is no export format" if format else "No export format was named"
        raise InputError(
            f"{cause}. Choose one {Remedy('format')} from {', '.join(EXPORT_FORMATS)}."
        )
    return chosen


def _marks(document: "Node | Contents", format: str) -> "ChapterMarks | None":
    write = {"youtube": youtube, "vtt": webvtt}.get(format)
    if write is None:
        return None
    return write(document) if isinstance(document, Node) else write(document.tree, document.pinned)


def _content(document: Node, format: str, source: Source | None) -> bytes:
    if format == "pdf":
        return with_bookmarks(document, source)
    if format == "json":
        return f"{json.dumps(document.to_dict(), ensure_ascii=False, indent=2)}\n".encode()
    markdown = {"markdown": linked_contents, "outline": outline, "document": headed_text}
    return markdown.get(format, reader_page)(document).encode()


def title_of(path: NodePath, node: Node) -> str:
    """The title, or the section's number where it has none."""
    title = " ".join(CONTROL.sub("", node.title).split())
    if any(map(str.isalnum, title)):
        return title
    return f"Section {section_number(path)} {title}".rstrip() if path else "Contents"


def reader_page(document: Node) -> str:
    """One HTML file with the contents beside the text. It loads nothing and runs nothing."""
    from jinja2 import Environment

    source = (files(__package__) / "_shipped" / "reader.html.jinja").read_text(encoding="utf-8")
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        source
    )
    return template.render(document=document, title_of=title_of)


# Markdown


_DEEPEST_HEADING = 6
_NOT_IN_ANCHORS = regex.compile(r"[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc} -]")  # so ² and ½ go


def outline(document: Node) -> str:
    return _joined([_heading((), document), _contents(document, {})])


def linked_contents(document: Node) -> str:
    heading, *text = _parts(document)
    return _joined([heading, _contents(document, _anchors(document)), "---", *text])


def headed_text(document: Node) -> str:
    return _joined(_parts(document)[0 if document.title else 1 :])


def _joined(parts: list[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def _contents(document: Node, anchors: dict[NodePath, str]) -> str:
    lines = []
    for path, node in list(document.walk())[1:]:
        title, place = escape_markdown(title_of(path, node)), node.place
        entry = f"[{title}](#{anchors[path]})" if anchors else title
        lines.append("  " * (len(path) - 1) + f"- {entry}" + (f" ({place})" if place else ""))
    return "\n".join(lines)


def _anchors(document: Node) -> dict[NodePath, str]:
    """The ids that GitHub gives to headings. Most other viewers follow it."""
    anchors: dict[str, NodePath] = {}
    repeats: Counter[str] = Counter()
    for path, node in document.walk():
        anchor = stem = _NOT_IN_ANCHORS.sub("", title_of(path, node).lower()).replace(" ", "-")
        while anchor in anchors:
            repeats[stem] += 1
            anchor = f"{stem}-{repeats[stem]}"
        anchors[anchor] = path
    return {path: anchor for anchor, path in anchors.items()}


def _parts(document: Node) -> list[str]:
    return [
        part
        for path, node in document.walk()
        for part in (_heading(path, node), *map(_paragraph, node.paragraphs()))
    ]


def _heading(path: NodePath, node: Node) -> str:
    return f"{'#' * min(len(path) + 1, _DEEPEST_HEADING)} {escape_markdown(title_of(path, node))}"


def _paragraph(paragraph: Paragraph) -> str:
    if not paragraph.is_code:
        speaker = f"**{escape_markdown(paragraph.speaker)}:** " if paragraph.speaker else ""
        return speaker + escape_markdown(paragraph.text)
    fence = "```" + max(re.findall("`+", paragraph.text), key=len, default="")
    return f"{fence}\n{paragraph.text}\n{fence}"


# Chapter marks for a recording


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


# PDF bookmarks


logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it remarks on each flaw it mends


def with_bookmarks(document: Node, source: Source | None) -> bytes:
    sections = list(document.walk())[1:]
    pages = [node.page for _, node in sections if node.page]
    if not sections or len(pages) < len(sections):
        raise InputError(
            "Bookmarks need sections with pages, and this document has none. "
            "Generate its contents from one PDF, or choose another format."
        )
    if pages != sorted(pages):
        raise InputError("The sections' pages go backwards. Export one PDF at a time.")
    if source is None:
        raise InputError("Bookmarks go into a copy of the PDF that was read. Give it as `source`.")
    name = name_of(source)
    writer = _copy(read_source(source, name), name)
    if max(pages) > len(writer.pages):
        raise InputError(f"{name} has no page {max(pages)}. Give the PDF that was read.")
    writer.root_object.pop("/Outlines", None)
    parents: dict[NodePath, IndirectObject] = {}
    for (path, node), page in zip(sections, pages, strict=True):
        parent = parents.get(path[:-1])
        parents[path] = writer.add_outline_item(
            title=title_of(path, node), page_number=page - 1, parent=parent
        )
    writer.page_mode = "/UseOutlines"
    copy = io.BytesIO()
    writer.write(copy)
    return copy.getvalue()


def _copy(content: bytes, name: str) -> "PdfWriter":
    from pypdf import PdfReader, PdfWriter
    from pypdf.errors import DependencyError, PyPdfError

    encrypted = InputError(f"{name} is encrypted against changes. Save a copy without a password.")
    try:
        reader = PdfReader(io.BytesIO(content))
        if not reader.is_encrypted:
            return PdfWriter(clone_from=reader)
    except DependencyError as error:
        raise encrypted from error
    except (PyPdfError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or not a PDF. Give the PDF that was read.") from error
    raise encrypted
