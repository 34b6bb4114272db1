"""Which format a file is in, by its first bytes and then by its name."""

import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import PurePath

from core._errors import InputError
from core._files import open_zip
from core.text.decoding import decode
from core.toc._node_json import parse_nodes, too_deep
from core.toc._reading.blocks import Draft
from core.toc._reading.captions import TIMING, read_captions
from core.toc._reading.charset import declared_encoding
from core.toc._reading.inference import with_inferred_headings
from core.toc._reading.outline import build_tree
from core.toc._reading.plain import read_plain, read_verbatim
from core.toc._tree import Node, flattened

_FORMATS = {
    "Markdown": (".md", ".markdown", ".mdx", ".qmd", ".rmd"),
    "text": (".txt", ".text"),
    "HTML": (".html", ".htm", ".xhtml"),
    "DOCX": (".docx",),
    "EPUB": (".epub",),
    "PDF": (".pdf",),
    "reStructuredText": (".rst", ".rest"),
    "LaTeX": (".tex", ".latex", ".ltx"),
    "subtitles": (".srt", ".vtt"),
    "JSON": (".json",),
}
_FORMAT_OF = {suffix: name for name, suffixes in _FORMATS.items() for suffix in suffixes}
SUFFIXES = tuple(_FORMAT_OF)

_REMEDY = "Save it as DOCX, PDF, HTML, Markdown or plain text."
_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".xls")
_OTHER_MARKUP = (".xml", ".ipynb", ".fb2", ".ass", ".ssa", ".ttml", ".svg", ".mht", ".mhtml")
_OTHER_KINDS = {
    rb"\xd0\xcf\x11\xe0": "is an old Office file, or has a password. Save it as DOCX, without one.",
    rb"\{\\rtf|%!PS": f"is RTF or PostScript. {_REMEDY}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "is a picture. Run it through OCR first.",
    rb"ID3[\0-\4]|OggS\0|RIFF....(?:WAVE|AVI)|\0...ftyp|\x1aE\xdf\xa3": (
        "is a recording. Give its subtitles."
    ),
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "is compressed. Unpack it first.",
}
_OPENINGS = {
    "subtitles": re.compile(r"\s*WEBVTT\b"),
    "HTML": re.compile(
        r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html)\b", re.I | re.S
    ),
    "LaTeX": re.compile(r"(?:[ \t]*(?:%.*)?\n)*\\documentclass\b"),
    "JSON": re.compile(r'\s*(?:\[\s*)?\{\s*"(?:title|text|children)"\s*:'),
}
_MARKDOWN_HEADING = re.compile(r"(?:\A|\n\n)#{1,6} +[^\sa-z].*\n(?!#[^#])")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*m|.\x08|\x00")  # colour, overstrike and padding
_SNIFFED = 4096  # characters


def read_document(content: bytes, name: str, encoding: str | None, headings: bool) -> Node:
    suffix = PurePath(name).suffix.lower()
    try:
        draft = _read_binary(content, name, suffix, headings)
        if draft is not None:
            draft = with_inferred_headings(draft, name) if headings else draft
            return build_tree(draft, name, headings)
        text, warnings = decode(content, name, encoding or declared_encoding(content))
        text = _TERMINAL_CODES.sub("", text)
        document = _read_text(text, name, _text_format(text, name, suffix, headings), headings)
    except RecursionError as error:
        raise too_deep(name) from error
    return replace(document, warnings=(*warnings, *document.warnings))


def _read_binary(content: bytes, name: str, suffix: str, headings: bool) -> Draft | None:
    """Readers are imported when they are needed, as their libraries are slow to load."""
    if content.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in content[:1024]):
        from core.toc._reading.pdf import read_pdf

        return read_pdf(content, name, headings)
    if suffix in _TABLES:
        raise InputError(
            f"{name} is a table, not a document. If it holds reviews, read it as such."
        )
    if content.startswith(b"PK\x03\x04"):
        return _read_zip(content, name, headings)
    for signature, complaint in _OTHER_KINDS.items():
        if re.match(signature, content, re.DOTALL):
            raise InputError(f"{name} {complaint}")
    if (claimed := _FORMAT_OF.get(suffix)) in ("PDF", "DOCX", "EPUB"):
        raise InputError(f"{name} is not the {claimed} that its name says. Fetch or save it again.")
    return None


def _read_zip(content: bytes, name: str, headings: bool) -> Draft:
    from lxml.etree import XMLSyntaxError

    from core.toc._reading.docx import read_docx
    from core.toc._reading.epub import CONTAINER, read_epub

    try:
        archive = open_zip(content, name)
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError(f"{name} is encrypted. Save a copy without the password.")
        if CONTAINER in archive.namelist():
            return read_epub(archive, name, headings)
        if any(member.startswith("word/") for member in archive.namelist()):
            return read_docx(archive)
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        XMLSyntaxError,
        KeyError,
        EOFError,
        ValueError,
        NotImplementedError,
    ) as error:
        raise InputError(f"{name} is damaged. Fetch or save it again.") from error
    raise InputError(
        f"{name} is a zip file, but neither DOCX nor EPUB. Unpack it, or save it as DOCX or PDF."
    )


def _text_format(text: str, name: str, suffix: str, headings: bool) -> str:
    opening = text[:_SNIFFED]
    if len(_CONTROL.findall(opening)) > len(opening) // 50 + 1:
        raise InputError(f"{name} is not text. {_REMEDY}")
    if suffix in _OTHER_MARKUP and not _OPENINGS["HTML"].match(opening):
        raise InputError(f"{name} is in a format that cannot be read. {_REMEDY}")
    claimed = _FORMAT_OF.get(suffix)
    if name.lower().endswith(".rst.txt"):  # as Sphinx publishes its sources
        return "reStructuredText"
    if claimed not in (None, "text"):
        return claimed
    if TIMING.search("\n".join(opening.lstrip().split("\n")[:3])):
        return "subtitles"
    for kind, pattern in _OPENINGS.items():
        if pattern.match(opening):
            return kind
    return "Markdown" if headings and len(_MARKDOWN_HEADING.findall(text)) > 1 else "text"


def _read_text(text: str, name: str, kind: str, headings: bool) -> Node:
    if not text.strip():
        raise InputError(f"{name} is empty but for white space. Check that it was saved whole.")
    if kind == "JSON":
        tree = parse_nodes(text, name)
        return tree if headings else flattened(tree, titles=True)
    if kind == "subtitles":
        draft = read_captions(text, name)
    elif kind == "text":
        draft = read_plain(text, name) if headings else read_verbatim(text)
    else:
        draft = _read_markup(text, name, kind)
        draft = with_inferred_headings(draft, name) if headings else draft
    return build_tree(draft, name, headings)


def _read_markup(text: str, name: str, kind: str) -> Draft:
    if kind == "LaTeX":
        from core.toc._reading.latex import read_latex

        return read_latex(text, name)
    if kind == "reStructuredText":
        from core.toc._reading.rst import read_rst

        return read_rst(text, name)
    from core.toc._reading.html import read_html
    from core.toc._reading.markdown import read_markdown

    return read_html(text, name) if kind == "HTML" else read_markdown(text, name)
