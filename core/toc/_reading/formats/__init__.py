"""The formats of documents. To add one, write a module with `read(file)` and give it a row here."""

import re
from importlib import import_module
from typing import NamedTuple

from core.toc._document.tree import Node
from core.toc._reading.blocks import Draft, File


class Format(NamedTuple):
    """A binary format is known by its `signature`, and a zip also by a `member` that starts so.

    Text whose suffix says nothing is known by its `opening`.
    """

    name: str
    module: str
    suffixes: tuple[str, ...]
    signature: bytes = b""
    member: str = ""
    opening: str = ""

    def opens(self, text: str) -> bool:
        return bool(self.opening and re.match(self.opening, text))

    def read(self, file: File) -> Draft | Node:
        # Imported only now, as the readers' libraries are slow to load.
        found: Draft | Node = import_module(f"{__name__}.{self.module}").read(file)
        return found


ZIP = b"PK\x03\x04"

MARKDOWN = Format("Markdown", "markdown", (".md", ".markdown", ".mdx", ".qmd", ".rmd"))
PLAIN = Format("text", "plain", (".txt", ".text", ".sbv"))
PDF = Format("PDF", "pdf", (".pdf",), signature=b"%PDF-")
HTML = Format(
    "HTML",
    "html",
    (".html", ".htm", ".xhtml"),
    opening=r"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html)\b",
)
FORMATS = (
    MARKDOWN,
    PLAIN,
    Format(
        "subtitles",
        "captions",
        (".srt", ".vtt", ".ass", ".ssa", ".ttml", ".dfxp", ".itt", ".smi", ".sami"),
        opening=r"\s*(?:WEBVTT\b|\[Script Info\]|(?i:<sami>)|(?:<[?!][^>]*>\s*)*<(?:\w+:)?tt\s+xml"
        r"|(?:.*\n){0,2}[ \t]*\d+:[\d:.,]+[ \t]*--?>[ \t]*\d+:\d)",
    ),
    Format("notebook", "notebook", (".ipynb",), opening=r'\s*\{\s*"cells"\s*:'),
    HTML,
    Format("EPUB", "epub", (".epub",), signature=ZIP, member="META-INF/container.xml"),
    Format("DOCX", "docx", (".docx",), signature=ZIP, member="word/"),
    PDF,
    Format("reStructuredText", "rst", (".rst", ".rest", ".rst.txt")),  # the last is Sphinx's
    Format(
        "LaTeX",
        "latex",
        (".tex", ".latex", ".ltx"),
        opening=r"(?:[ \t]*(?:%.*)?\n)*\\documentclass\b",
    ),
    Format(
        "JSON",
        "json",
        (".json", ".jsonl", ".ndjson"),
        opening=r"""\s*(?:\[\s*)?\{\s*["'](?:title|text|children|start|segments)["']\s*:""",
    ),
    Format(
        "table",
        "table",
        (".tsv", ".csv"),
        opening=r"(?i)(?=[\w\t,]*\bstart\b)(?=[\w\t,]*\btext\b)\w+(?:[\t,]\w+)+\n",
    ),
)
SUFFIXES = tuple(s for format in FORMATS for s in format.suffixes if s.count(".") == 1)
