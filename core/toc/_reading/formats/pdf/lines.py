"""What PDFium finds in a PDF: lines of text with their place and type, and bookmarks."""

import ctypes
import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core._errors import InputError
from core._limits import DEEPEST_TREE
from core.toc._reading.blocks import one_line, prominence

_PDFIUM = threading.Lock()  # the library is not safe on two threads, even with two documents
_WORD_BREAK = "\x02"  # PDFium's sign for a hyphen that ends a line
_LINE = re.compile(
    rf"[^\s{_WORD_BREAK}](?:[^\r\n{_WORD_BREAK}]*[^\s{_WORD_BREAK}])?({_WORD_BREAK})?"
)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# TeX's bitmap fonts name no letters, and keep their ligatures where ASCII has control codes.
_TEX_LIGATURES = dict(zip("\x1b\x1c\x1d\x1e\x1f\x0b\x0c\x0e\x0f", "ﬀﬁﬂﬃﬄﬀﬁﬃﬄ", strict=True))
_TEX_LIGATURE = re.compile("[{0}](?=[a-z])|(?<=[a-z])[{0}]".format("".join(_TEX_LIGATURES)))
_SYMBOL_BULLET = re.compile("[\uf0a7\uf0b7]")  # as Word's symbol fonts number them
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|medi\b|(?:cm|sf|ec)\w*bx|cmb\d", re.IGNORECASE)
_ENCRYPTED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)


class Line(NamedTuple):
    """`y` is the baseline, in points up from the foot of the page."""

    text: str
    page: int
    left: float
    right: float
    y: float
    prominence: float
    is_hyphenated: bool


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int | None
    y: float | None


class Pdf(NamedTuple):
    pages: list[list[Line]]
    bookmarks: list[Bookmark]
    scanned_pages: int


def extract(content: bytes, name: str) -> Pdf:
    with _PDFIUM:
        try:
            with pdfium.PdfDocument(content) as document:
                pages = [_page(document, index) for index in range(len(document))]
                marks = [_bookmark(item) for item in document.get_toc(DEEPEST_TREE + 1)]
        except pdfium.PdfiumError as error:
            if error.err_code in _ENCRYPTED:
                raise InputError(
                    f"{name} is encrypted. Save a copy without the password."
                ) from error
            raise InputError(f"{name} is a damaged PDF. Fetch or save it again.") from error
    return Pdf([lines for lines, _ in pages], marks, sum(is_scanned for _, is_scanned in pages))


def _bookmark(item: Any) -> Bookmark:
    destination = item.get_dest()
    index = destination.get_index() if destination else None
    title = one_line(item.get_title())
    if index is None:
        return Bookmark(title, item.level, None, None)
    mode, view = destination.get_view()
    place = {raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0}.get(mode, len(view))
    return Bookmark(
        title, item.level, index + 1, view[place] or None if place < len(view) else None
    )


def _page(document: Any, index: int) -> tuple[list[Line], bool]:
    """The page's lines, and whether it is a picture with next to none."""
    page = document[index]
    try:
        lines = list(_joined(_lines(page.get_textpage(), index + 1)))
        is_bare = sum(len(line.text) for line in lines) < 40
        return lines, is_bare and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    finally:
        page.close()


def _lines(characters: Any, page: int) -> Iterator[Line]:
    handle, count = characters.raw, characters.count_chars()
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
    text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    text = _SYMBOL_BULLET.sub("•", text)
    text = _TEX_LIGATURE.sub(lambda match: _TEX_LIGATURES[match[0]], text)
    for match in _LINE.finditer(text):
        first, last = match.start(), match.end() - 1
        letters = [i for i in range(first, last + 1) if text[i].isalnum()] or [first]
        probes = (letters[0], letters[len(letters) // 2], letters[-1])
        sizes = sorted(_size(handle, index) for index in probes)
        words = match[0].encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        words = one_line(_LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), words))
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(handle, probes[1], x, y)
        left, right = characters.get_charbox(first)[0], characters.get_charbox(last)[2]
        is_bold = _is_bold(handle, probes[0]) and all(_is_bold(handle, i) for i in probes[1:])
        if words:
            yield Line(
                words, page, left, right, y.value, prominence(sizes[1], is_bold), bool(match[1])
            )


def _size(handle: Any, index: int) -> float:
    """Many programs set type at one point and scale it up."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    return abs(float(raw.FPDFText_GetFontSize(handle, index))) * math.hypot(matrix.c, matrix.d)


def _is_bold(handle: Any, index: int) -> bool:
    font = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
    return _BOLD_FONT.search(font.value) is not None


def _joined(lines: Iterator[Line]) -> Iterator[Line]:
    """PDFium also starts a line at a superscript, and after a wide space."""
    current: Line | None = None
    for line in lines:
        if (
            current
            and abs(line.y - current.y) < current.prominence / 2
            and line.left > current.left
        ):
            longer = max(current, line, key=lambda part: len(part.text))
            text = f"{current.text} {line.text}"
            current = longer._replace(
                text=text, left=current.left, right=line.right, is_hyphenated=line.is_hyphenated
            )
            continue
        if current:
            yield current
        current = line
    if current:
        yield current
