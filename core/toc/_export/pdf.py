"""A copy of a PDF with the contents as its bookmarks."""

import io
import logging

from pypdf import PdfReader, PdfWriter
from pypdf.errors import DependencyError, PyPdfError
from pypdf.generic import IndirectObject

from core._errors import InputError
from core._files import Source, name_of, read_source
from core.toc._document.tree import Node, NodePath
from core.toc._export.sections import title_of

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


def _copy(content: bytes, name: str) -> PdfWriter:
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
