"""One way in for documents."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from core._errors import InputError
from core._files import Source, name_of, read_source
from core.toc._document.tree import Node
from core.toc._reading.document import read_document
from core.toc._reading.folders import Named, as_book, read_folder
from core.toc._reading.formats import SUFFIXES

__all__ = ["SUFFIXES", "read"]

_logger = logging.getLogger(__name__)


def read(
    source: Source | Sequence[Source | Named],
    *,
    name: str | None = None,
    encoding: str | None = None,
    headings: bool = True,
) -> Node:
    """Read a document as a tree of sections.

    `source` is a file, its bytes, a folder, or a list of files or of `(name, bytes)` pairs, which
    become the chapters of one book. `name` stands for the file's name, whose suffix says the
    format. With `headings=False`, headings are text like the rest, and the tree is its root alone.
    """
    is_list = isinstance(source, Sequence) and not isinstance(source, str | bytes)
    sources: Sequence[Source | Named] = source if is_list else [source]  # type: ignore[assignment,list-item]
    if not sources:
        raise InputError("No document was given. Choose a file or a folder.")
    parts = [
        _read_part(part, name if len(sources) == 1 else None, encoding, headings)
        for part in sources
    ]
    document = parts[0][1] if len(parts) == 1 else as_book(parts, name or "the book", headings)
    if not any(node.text.strip() or node.children for _, node in document.walk()):
        hint = document.warnings[-1] if document.warnings else "Check that it is the right file."
        raise InputError(f"{name or parts[0][0]} holds no text. {hint}")
    for warning in document.warnings:
        _logger.warning(warning)
    return document


def _read_part(
    part: Source | Named, name: str | None, encoding: str | None, headings: bool
) -> tuple[str, Node]:
    name, source = part if isinstance(part, tuple) else (name_of(part, name), part)
    if isinstance(source, bytes) or not os.path.isdir(source):  # noqa: PTH112 - Path raises on a long name
        return name, read_document(read_source(source, name), name, encoding, headings)
    return name, read_folder(Path(source), encoding, headings)
