"""The nested list of chapters that a book keeps beside them, in Markdown or in YAML."""

import fnmatch
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

import yaml

from core._errors import InputError
from core.toc._reading.formats.markdown import events

# Of mdBook and GitBook, Docsify, Quarto, Jupyter Book 1 and 2, and bookdown.
SUMMARIES = (
    *("SUMMARY.md", "_sidebar.md", "_quarto.yml", "_quarto.yaml", "_toc.yml", "myst.yml"),
    "_bookdown.yml",
)
_LISTS = (
    *("book", "project", "website", "sidebar", "toc", "root", "parts", "chapters", "appendices"),
    *("sections", "subtrees", "entries", "contents", "children", "rmd_files", "html"),
)


@dataclass
class Entry:
    """A part, or a chapter that is not yet written, has no `file`."""

    label: str = ""
    file: str = ""
    children: list["Entry"] = field(default_factory=list)


def read_summary(text: str, name: str, files: Sequence[str]) -> list[Entry]:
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


def _listed(value: Any, files: Sequence[str], seen: set[int]) -> Iterator[Entry]:
    if isinstance(value, str):
        yield Entry(file=posixpath.normpath(value))
    if not isinstance(value, list | dict) or id(value) in seen:  # an alias may lead in a circle
        return
    seen.add(id(value))
    below = value if isinstance(value, list) else [value.get(key) for key in _LISTS]
    children = [entry for each in below for entry in _listed(each, files, seen)]
    own = {k: v for k, v in value.items() if isinstance(v, str)} if isinstance(value, dict) else {}
    if pattern := own.get("glob") or own.get("pattern"):
        children += [Entry(file=file) for file in fnmatch.filter(files, f"{pattern}*")]
    part = own.get("part") or own.get("caption") or own.get("section") or ""
    file = own.get("file") or own.get("href") or (part if part in files else "")
    # The title beside a book's own list is the book's, and that of no part.
    if file or part or ("title" in own and "children" in value):
        label = ("" if part == file else part) or own.get("title") or own.get("text") or ""
        yield Entry(label, posixpath.normpath(file) if file else "", children)
    else:
        yield from children


def _linked(text: str) -> list[Entry]:
    """A heading opens a part, which ends at a rule or a link outside the list."""
    root = Entry()
    above = [root]  # the root, a part if one is open, and the open items
    items, part, labelled = 0, None, None
    for kind, tag, value in events(text):
        if kind == "Rule" or (kind == "Start" and tag in ("Heading", "Link") and not items):
            part = None
        if kind == "Start" and (tag == "Item" or (tag in ("Heading", "Link") and not items)):
            labelled = Entry()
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
