"""The formats of documents. To add one, write a module with `read(file)` and give it a row here."""

import re
from importlib import import_module
from typing import NamedTuple

from core.toc._document.tree import Node
from core.toc._reading.blocks import Draft, File


class DocumentFormat(NamedTuple):
    """A binary format is known by its `signature`, and a zip also by a `member` that starts so.

    Text whose suffix says nothing is known by its `opening`.
    """

    name: str
    reader: str  # a module here, with its function unless that is `read`
    suffixes: tuple[str, ...]
    signature: bytes = b""
    member: str = ""
    opening: str = ""

    def opens(self, text: str) -> bool:
        return bool(self.opening and re.match(self.opening, text))

    def read(self, file: File) -> Draft | Node:
        # Imported only now, as the readers' libraries are slow to load.
        name, _, function = self.reader.partition(".")
        found: Draft | Node = getattr(import_module(f"{__name__}.{name}"), function or "read")(file)
        return found


ZIP = b"PK\x03\x04"

MARKDOWN = DocumentFormat("Markdown", "markdown", (".md", ".markdown", ".mdx", ".qmd", ".rmd"))
PLAIN = DocumentFormat("text", "plain", (".txt", ".text", ".sbv"))
PDF = DocumentFormat("PDF", "pdf", (".pdf",), signature=b"%PDF-")
HTML = DocumentFormat(
    "HTML",
    "html",
    (".html", ".htm", ".xhtml"),
    opening=r"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html)\b",
)
FORMATS = (
    MARKDOWN,
    PLAIN,
    DocumentFormat(
        "subtitles",
        "captions",
        (".srt", ".vtt", ".ass", ".ssa", ".ttml", ".dfxp", ".itt", ".smi", ".sami"),
        opening=r"\s*(?:WEBVTT\b|\[Script Info\]|(?i:<sami>)|(?:<[?!][^>]*>\s*)*<(?:\w+:)?tt\s+xml"
        r"|(?:.*\n){0,2}[ \t]*\d+:[\d:.,]+[ \t]*--?>[ \t]*\d+:\d)",
    ),
    DocumentFormat(
        "notebook", "markdown.read_notebook", (".ipynb",), opening=r'\s*\{\s*"cells"\s*:'
    ),
    HTML,
    DocumentFormat("EPUB", "epub", (".epub",), signature=ZIP, member="META-INF/container.xml"),
    DocumentFormat("DOCX", "docx", (".docx",), signature=ZIP, member="word/"),
    PDF,
    DocumentFormat(
        "reStructuredText", "rst", (".rst", ".rest", ".rst.txt")
    ),  # the last is Sphinx's
    DocumentFormat(
        "LaTeX",
        "latex",
        (".tex", ".latex", ".ltx"),
        opening=r"(?:[ \t]*(?:%.*)?\n)*\\documentclass\b",
    ),
    DocumentFormat(
        "JSON",
        "records.read_json",
        (".json", ".jsonl", ".ndjson"),
        opening=r"""\s*(?:\[\s*)?\{\s*["'](?:title|text|children|start|segments)["']\s*:""",
    ),
    DocumentFormat(
        "table",
        "records.read_table",
        (".tsv", ".csv"),
        opening=r"(?i)(?=[\w\t,]*\bstart\b)(?=[\w\t,]*\btext\b)\w+(?:[\t,]\w+)+\n",
    ),
)
SUFFIXES = tuple(s for format in FORMATS for s in format.suffixes if s.count(".") == 1)
