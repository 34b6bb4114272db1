"""Several files as one book, with a chapter for each."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from core._errors import InputError
from core._files import read_source
from core._limits import DEEPEST_TREE, LARGEST_UNPACKED, MEGABYTE
from core.toc._document.node_json import too_deep
from core.toc._document.tree import Node, flattened
from core.toc._reading.blocks import one_line
from core.toc._reading.document import read_document
from core.toc._reading.file_order import in_reading_order
from core.toc._reading.formats import SUFFIXES
from core.toc._reading.summary_file import SUMMARIES, Entry, read_summary

Named = tuple[str, bytes]

_SUFFIXES = tuple(s for s in SUFFIXES if s not in (".csv", ".tsv", ".jsonl", ".ndjson"))  # data
_NOT_CHAPTERS = (*SUMMARIES, "genindex.html", "search.html", "requirements.txt")
_NOT_PARTS = (
    *("node_modules", "_build", "_static", "_sources", "__MACOSX"),
    *("_book", "_site", "_freeze", "_extensions", "site_libs"),
)
_MOST_FILES = 10_000


def read_folder(folder: Path, encoding: str | None, headings: bool) -> Node:
    """A chapter for each file, and a part for each subfolder."""
    files, size = [], 0
    for file in documents_in(folder):
        files.append(file)
        size += file.stat().st_size
        if len(files) > _MOST_FILES or size > LARGEST_UNPACKED:
            raise InputError(
                f"{folder} holds more than {_MOST_FILES:,} documents or "
                f"{LARGEST_UNPACKED // MEGABYTE} MB. Choose a smaller folder."
            )
    if not files:
        raise InputError(f"{folder} holds no documents. They end in {', '.join(_SUFFIXES)}.")
    return _read_files(folder, files, encoding, headings)


def as_book(parts: Sequence[tuple[str, Node]], name: str, headings: bool) -> Node:
    chapters = tuple(
        replace(node, title=node.title or PurePath(file).stem, warnings=())
        for file, node in parts
        if node.text or node.children or node.title
    )
    warnings = tuple(dict.fromkeys(warning for _, node in parts for warning in node.warnings))
    book = Node(children=chapters, warnings=warnings)
    if any(len(path) > DEEPEST_TREE for path, _ in book.walk()):
        raise too_deep(name)
    return book if headings else flattened(book, titles=False)


def documents_in(folder: Path, depth: int = 1) -> Iterator[Path]:
    if depth > DEEPEST_TREE:
        raise too_deep(str(folder))
    try:
        entries = in_reading_order(list(folder.iterdir()))
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}. Check the path.") from error
    for entry in entries:
        # A link could lead out of the folder, or round in a circle.
        if entry.name.startswith((".", "~$")) or entry.is_symlink():
            continue
        if entry.is_dir() and entry.name not in _NOT_PARTS:
            yield from documents_in(entry, depth + 1)
        elif (
            entry.is_file()
            and entry.suffix.lower() in _SUFFIXES
            and entry.name not in _NOT_CHAPTERS
        ):
            yield entry


def _read_files(folder: Path, files: list[Path], encoding: str | None, headings: bool) -> Node:
    if book := _as_summarized(folder, files, encoding, headings):
        return book
    entries: dict[str, list[Path]] = {}
    for file in files:
        entries.setdefault(file.relative_to(folder).parts[0], []).append(file)
    parts = []
    for name, below in entries.items():
        if below == [folder / name]:
            parts.append((name, _read_file(below[0], encoding, headings)))
        else:
            parts.append((name, _read_files(folder / name, below, encoding, headings)))
    return parts[0][1] if len(parts) == 1 else as_book(parts, str(folder), headings)


def _read_file(file: Path, encoding: str | None, headings: bool) -> Node:
    try:
        return read_document(read_source(file, file.name), file.name, encoding, headings)
    except InputError as error:  # folders hold strays, and nobody chose this file
        return Node(warnings=(f"Left out: {error}",))


def _as_summarized(
    folder: Path, files: list[Path], encoding: str | None, headings: bool
) -> Node | None:
    """Nested as the folder's own list of chapters is. Files that it omits come last."""
    paths = (folder / name for name in SUMMARIES)
    summary = next((path for path in paths if path.is_file() and not path.is_symlink()), None)
    if summary is None:
        return None
    # The list's links are only compared with the files that were found, never opened.
    unread = {file.relative_to(folder).as_posix(): file for file in files}

    def part(entry: Entry, depth: int) -> tuple[str, Node]:
        if depth > DEEPEST_TREE:
            raise too_deep(str(summary))
        endings = ("", *_SUFFIXES, ".Rmd", "/README.md")
        names = (posixpath.normpath(entry.file + ending) for ending in endings)
        file = next((unread.pop(name) for name in names if entry.file and name in unread), None)
        own = _read_file(file, encoding, headings) if file else Node()
        below = as_book([part(child, depth + 1) for child in entry.children], summary.name, True)
        children = own.children + below.children
        title = (own.title or one_line(entry.label)) if own.text or children else own.title
        warnings = own.warnings + below.warnings
        return entry.file, replace(own, title=title, children=children, warnings=warnings)

    with summary.open(encoding="utf-8-sig", errors="replace") as file:
        entries = read_summary(file.read(MEGABYTE), summary.name, list(unread))
    parts = [part(entry, 1) for entry in entries]
    if len(unread) == len(files):
        return None
    # A web page with the name of a listed chapter was made from it.
    made = {f"{file.stem}.html" for file in set(files) - set(unread.values())}
    others = (file for file in unread.values() if file.name not in made)
    parts += [(file.name, _read_file(file, encoding, headings)) for file in others]
    return as_book(parts, str(folder), headings)
