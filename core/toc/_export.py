"""A table of contents in the forms that other programs take."""

import io
import json
import logging
import re
from collections import Counter
from importlib.resources import files
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal, NamedTuple

import regex

from core._errors import InputError, Remedy
from core._files import FilePath, Source, name_of, read_source, write_file
from core.text.formatting import escape_markdown
from core.toc._chapter_marks import ChapterMarks, webvtt, youtube
from core.toc._document.tree import (
    Node,
    NodePath,
    Paragraph,
    title_of,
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


def _marks(document: "Node | Contents", format: str) -> ChapterMarks | None:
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
