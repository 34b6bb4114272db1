"""A folder, or several files, as one book with a chapter for each file."""

import fnmatch
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import unquote

import yaml

from core._errors import InputError
from core._files import DEEPEST_TREE, LARGEST_UNPACKED, MEGABYTE, read_source
from core._tables import in_natural_order
from core.toc._document.node_json import too_deep
from core.toc._document.tree import Node, flattened
from core.toc._reading.blocks import one_line
from core.toc._reading.document import read_document
from core.toc._reading.formats import SUFFIXES
from core.toc._reading.formats.markdown import events

Named = tuple[str, bytes]

_SUFFIXES = tuple(s for s in SUFFIXES if s not in (".csv", ".tsv", ".jsonl", ".ndjson"))  # data
# Of mdBook and GitBook, Docsify, Quarto, Jupyter Book 1 and 2, and bookdown.
_SUMMARIES = (
    *("SUMMARY.md", "_sidebar.md", "_quarto.yml", "_quarto.yaml", "_toc.yml", "myst.yml"),
    "_bookdown.yml",
)
_NOT_CHAPTERS = (*_SUMMARIES, "genindex.html", "search.html", "requirements.txt")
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
        entries = _in_reading_order(list(folder.iterdir()))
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
    paths = (folder / name for name in _SUMMARIES)
    summary = next((path for path in paths if path.is_file() and not path.is_symlink()), None)
    if summary is None:
        return None
    # The list's links are only compared with the files that were found, never opened.
    unread = {file.relative_to(folder).as_posix(): file for file in files}

    def part(entry: _Chapter, depth: int) -> tuple[str, Node]:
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
        entries = _read_summary(file.read(MEGABYTE), summary.name, list(unread))
    parts = [part(entry, 1) for entry in entries]
    if len(unread) == len(files):
        return None
    # A web page with the name of a listed chapter was made from it.
    made = {f"{file.stem}.html" for file in set(files) - set(unread.values())}
    others = (file for file in unread.values() if file.name not in made)
    parts += [(file.name, _read_file(file, encoding, headings)) for file in others]
    return as_book(parts, str(folder), headings)


# The order of a folder's files

_OPENING_FILES = ("index", "readme", "_index", "main")
_INDEX_FILES = ("toc", "contents", *_OPENING_FILES)
_LINKING_SUFFIXES = (".md", ".html", ".htm", ".xhtml", ".rst", ".tex", ".txt")
# A link in Markdown or HTML, a LaTeX input, or a line of a Sphinx toctree.
_MENTION = re.compile(
    r"""(?:\]\(|<a [^<>]*?href=["']|\\in(?:put|clude)\{|^[ \t]+(?=[\w./-]+$))(?:\./)?([\w.-]+)""",
    re.MULTILINE,
)


def _in_reading_order(entries: list[Path]) -> list[Path]:
    """As the folder's own index lists them, if it lists most. Else by name, with 2 before 10."""
    ranks = {stem: n for n, stem in enumerate(in_natural_order(entry.stem for entry in entries))}
    by_name = sorted(entries, key=lambda entry: (ranks[entry.stem], entry.name))
    stems = {_stem(entry.name) for entry in entries if entry.suffix.lower() in _LINKING_SUFFIXES}
    places: dict[str, int] = {}
    for entry in by_name:
        if _stem(entry.name) in _INDEX_FILES and entry.suffix.lower() in _LINKING_SUFFIXES:
            mentions = _mentions(entry)
            if 2 * len(stems & mentions.keys()) >= len(stems) > 1 and len(mentions) > len(places):
                places = mentions
    return sorted(
        by_name,
        key=lambda entry: (
            _stem(entry.name) not in _OPENING_FILES,
            places.get(_stem(entry.name), len(places)),
        ),
    )


def _stem(name: str) -> str:
    return name.lower().partition(".")[0]


def _mentions(index: Path) -> dict[str, int]:
    """The place of each name in the index. The names are only compared, never opened."""
    if index.is_symlink() or not index.is_file():
        return {}
    with index.open(encoding="utf-8", errors="replace") as file:
        names = dict.fromkeys(map(_stem, _MENTION.findall(file.read(MEGABYTE))))
    return {name: place for place, name in enumerate(names)}


# The nested list of chapters that a book keeps beside them, in Markdown or in YAML

_LISTS = (
    *("book", "project", "website", "sidebar", "toc", "root", "parts", "chapters", "appendices"),
    *("sections", "subtrees", "entries", "contents", "children", "rmd_files", "html"),
)


@dataclass
class _Chapter:
    """A part, or a chapter that is not yet written, has no `file`."""

    label: str = ""
    file: str = ""
    children: list["_Chapter"] = field(default_factory=list)


def _read_summary(text: str, name: str, files: Sequence[str]) -> list[_Chapter]:
    """`files` are those in the book's folder, which a pattern in the list may stand for."""
    if name.endswith(".md"):
        return _linked(text)
    try:  # this loader makes nothing but strings, lists and dictionaries
        return list(_listed(yaml.load(text, yaml.BaseLoader), files, set()))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise InputError(
            f"{name}, which gives the chapters' order, is not valid YAML{where}. Correct it, or "
            "give the files in their order."
        ) from error


def _listed(value: Any, files: Sequence[str], seen: set[int]) -> Iterator[_Chapter]:
    if isinstance(value, str):
        yield _Chapter(file=posixpath.normpath(value))
    if not isinstance(value, list | dict) or id(value) in seen:  # an alias may lead in a circle
        return
    seen.add(id(value))
    below = value if isinstance(value, list) else [value.get(key) for key in _LISTS]
    children = [entry for each in below for entry in _listed(each, files, seen)]
    own = {k: v for k, v in value.items() if isinstance(v, str)} if isinstance(value, dict) else {}
    if pattern := own.get("glob") or own.get("pattern"):
        children += [_Chapter(file=file) for file in fnmatch.filter(files, f"{pattern}*")]
    part = own.get("part") or own.get("caption") or own.get("section") or ""
    file = own.get("file") or own.get("href") or (part if part in files else "")
    # The title beside a book's own list is the book's, and that of no part.
    if file or part or ("title" in own and "children" in value):
        label = ("" if part == file else part) or own.get("title") or own.get("text") or ""
        yield _Chapter(label, posixpath.normpath(file) if file else "", children)
    else:
        yield from children


def _linked(text: str) -> list[_Chapter]:
    """A heading opens a part, which ends at a rule or a link outside the list."""
    root = _Chapter()
    above = [root]  # the root, a part if one is open, and the open items
    items, part, labelled = 0, None, None
    for kind, tag, value in events(text):
        if kind == "Rule" or (kind == "Start" and tag in ("Heading", "Link") and not items):
            part = None
        if kind == "Start" and (tag == "Item" or (tag in ("Heading", "Link") and not items)):
            labelled = _Chapter()
            is_title = tag == "Heading" and not root.children and not root.label
            if is_title:
                labelled = root
            else:
                (above[-1] if items else part or root).children.append(labelled)
            part = labelled if tag == "Heading" and not is_title else part
        if tag == "Item":
            items += 1 if kind == "Start" else -1
            above = [*above, labelled] if kind == "Start" and labelled else above[:-1]
        elif kind == "Start" and tag == "Link" and labelled and not labelled.file:
            file = unquote(value["dest_url"].partition("#")[0])
            labelled.file = posixpath.normpath(file).lstrip("/") if file else ""
        elif kind in ("Text", "Code") and labelled:
            labelled.label += value
        elif kind == "End" and tag in ("Link", "Heading"):
            labelled = None
    return root.children
