"""One file as a tree: its format by its first bytes and then by its name, and its headings."""

import re
from dataclasses import replace

from core._errors import InputError
from core._files import MEGABYTE
from core.text.decoding import decode
from core.toc._document.node_json import too_deep
from core.toc._document.tree import Node
from core.toc._reading.blocks import Draft, File
from core.toc._reading.formats import FORMATS, MARKDOWN, PDF, PLAIN, ZIP, DocumentFormat
from core.toc._reading.outline import build_tree
from core.toc._reading.time_stamps import timed_text
from core.toc._reading.transcript import with_untimed_speakers
from core.toc._reading.unmarked_headings import with_inferred_headings

_REMEDY = "Save it as DOCX, PDF, HTML, Markdown or plain text."
_TABLES = (".xlsx", ".xls", ".ods")
_OTHER_MARKUP = (".xml", ".fb2", ".svg", ".mht", ".mhtml")
_OTHER_KINDS = {
    rb"\xd0\xcf\x11\xe0": "is an old Office file, or has a password. Save it as DOCX, without one.",
    rb"\{\\rtf|%!PS": f"is RTF or PostScript. {_REMEDY}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "is a picture. Run it through OCR first.",
    rb"ID3[\0-\4]|OggS\0|RIFF....(?:WAVE|AVI)|\0...ftyp|\x1aE\xdf\xa3": (
        "is a recording. Give its subtitles."
    ),
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "is compressed. Unpack it first.",
}
_MARKDOWN_HEADING = re.compile(r"(?:\A|\n\n)#{1,6} +[^\sa-z].*\n(?!#[^#])")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*m|.\x08|\x00")  # colour, overstrike and padding
_EMBEDDED = re.compile(rb";base64,[A-Za-z0-9+/=]+")
_LONGEST_TEXT = 50 * MEGABYTE  # some eight million words
_SNIFFED = 4096  # characters


def read_document(content: bytes, name: str, encoding: str | None, headings: bool) -> Node:
    file, warnings = File(name, headings, content), list[str]()
    format = _binary_format(file)
    if format is None:
        _refuse_too_long(file)
        text, warnings = decode(content, name, encoding)
        file = File(name, headings, text=_TERMINAL_CODES.sub("", text))
        format = _text_format(file)
    try:
        found = format.read(file)
        if not isinstance(found, Node):
            found = build_tree(_completed(found, file), name, headings)
    except RecursionError as error:
        raise too_deep(name) from error
    return replace(found, warnings=(*warnings, *found.warnings))


def _completed(draft: Draft, file: File) -> Draft:
    if draft.is_final:
        return draft
    if timed := timed_text(draft, file.name):
        return timed
    if not file.headings:
        return draft
    draft = with_inferred_headings(draft, file.name)
    return replace(draft, blocks=with_untimed_speakers(draft.blocks) or draft.blocks)


def _refuse_too_long(file: File) -> None:
    """Pictures within a page are no text, and cost little."""
    pictures = sum(found.end() - found.start() for found in _EMBEDDED.finditer(file.content))
    if len(file.content) - pictures > _LONGEST_TEXT:
        limit = _LONGEST_TEXT // MEGABYTE
        raise InputError(f"{file.name} holds more than {limit} MB of text. Split it into parts.")


def _claimed(name: str) -> DocumentFormat | None:
    """The format with the longest suffix that the name has."""
    claims = {s: format for format in FORMATS for s in format.suffixes if name.lower().endswith(s)}
    return claims[max(claims, key=len)] if claims else None


def _binary_format(file: File) -> DocumentFormat | None:
    name, content, claimed = file.name, file.content, _claimed(file.name)
    if content.startswith(PDF.signature) or (claimed is PDF and PDF.signature in content[:1024]):
        return PDF
    if name.lower().endswith(_TABLES):
        raise InputError(
            f"{name} is a table, not a document. If it holds reviews, read it as such."
        )
    if content.startswith(ZIP):
        return _zip_format(file)
    for signature, complaint in _OTHER_KINDS.items():
        if re.match(signature, content, re.DOTALL):
            raise InputError(f"{name} {complaint}")
    if claimed and claimed.signature:
        raise InputError(
            f"{name} is not the {claimed.name} that its name says. Fetch or save it again."
        )
    return None


def _zip_format(file: File) -> DocumentFormat:
    from core.toc._reading.formats.zipped_xml import unzipped

    with unzipped(file) as archive:
        members = archive.namelist()
    for format in FORMATS:
        if format.member and any(member.startswith(format.member) for member in members):
            return format
    raise InputError(
        f"{file.name} is a zip file, but neither DOCX nor EPUB. "
        "Unpack it, or save it as DOCX or PDF."
    )


def _text_format(file: File) -> DocumentFormat:
    name, opening = file.name, file.text[:_SNIFFED]
    if len(_CONTROL.findall(opening)) > len(opening) // 50 + 1:
        raise InputError(f"{name} is not text. {_REMEDY}")
    if name.lower().endswith(_OTHER_MARKUP) and not any(f.opens(opening) for f in FORMATS):
        raise InputError(f"{name} is in a format that cannot be read. {_REMEDY}")
    if not file.text.strip():
        raise InputError(f"{name} is empty but for white space. Check that it was saved whole.")
    if (claimed := _claimed(name)) and claimed is not PLAIN:
        return claimed
    is_markdown = file.headings and len(_MARKDOWN_HEADING.findall(file.text)) > 1
    return next((f for f in FORMATS if f.opens(opening)), MARKDOWN if is_markdown else PLAIN)
