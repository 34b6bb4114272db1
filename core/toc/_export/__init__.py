"""A table of contents in the forms that other programs take."""

import json
import logging
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal, NamedTuple

from core._errors import InputError
from core._files import FilePath, Source, write_file
from core._remedies import Remedy
from core.toc._document.tree import Node
from core.toc._export import chapters, markdown

if TYPE_CHECKING:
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


def _marks(document: "Node | Contents", format: str) -> chapters.Marks | None:
    write = {"youtube": chapters.youtube, "vtt": chapters.webvtt}.get(format)
    if write is None:
        return None
    return write(document) if isinstance(document, Node) else write(document.tree, document.pinned)


def _content(document: Node, format: str, source: Source | None) -> bytes:
    if format == "pdf":
        from core.toc._export.pdf import with_bookmarks

        return with_bookmarks(document, source)
    if format == "html":
        from core.toc._export.html import reader_page

        return reader_page(document).encode()
    writers = {
        "markdown": markdown.linked_contents,
        "outline": markdown.outline,
        "document": markdown.headed_text,
        "json": _json,
    }
    return writers[format](document).encode()


def _json(document: Node) -> str:
    return json.dumps(document.to_dict(), ensure_ascii=False, indent=2) + "\n"
