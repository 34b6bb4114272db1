"""What PDFium finds in a PDF: lines of text with their place and type, and bookmarks."""

import ctypes
import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core._errors import InputError
from core._files import DEEPEST_TREE
from core.toc._reading.blocks import one_line, prominence

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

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
_SHORT_NUMBER = re.compile(r"(?<!\d)\d{1,3}(?!\d)")
_ENCRYPTED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)


class PrintedLine(NamedTuple):
    """`y` is the baseline, in points up from the foot of the page.

    A line that `runs_in` is what follows a bold opening, where that was set apart.
    """

    text: str
    page: int
    left: float
    right: float
    y: float
    prominence: float
    is_hyphenated: bool
    bold_opening: str = ""
    runs_in: bool = False


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int | None
    y: float | None


class Pdf(NamedTuple):
    pages: list[list[PrintedLine]]
    bookmarks: list[Bookmark]
    scanned_pages: int
    is_landscape: bool


def extract(content: bytes, name: str) -> Pdf:
    with _PDFIUM:
        try:
            with pdfium.PdfDocument(content) as document:
                pages = [_page(document, index) for index in range(len(document))]
                sizes = [document.get_page_size(index) for index in range(len(document))]
                marks = [_bookmark(item) for item in document.get_toc(DEEPEST_TREE + 1)]
        except pdfium.PdfiumError as error:
            if error.err_code in _ENCRYPTED:
                raise InputError(
                    f"{name} is encrypted. Save a copy without the password."
                ) from error
            raise InputError(f"{name} is a damaged PDF. Fetch or save it again.") from error
    scanned = sum(is_scanned for _, is_scanned in pages)
    is_landscape = 2 * sum(width > height for width, height in sizes) > len(sizes)
    return Pdf([lines for lines, _ in pages], marks, scanned, is_landscape)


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


def _page(document: Any, index: int) -> tuple[list[PrintedLine], bool]:
    """The page's lines, and whether it is a picture with next to none."""
    page = document[index]
    try:
        lines = list(_joined(_lines(page.get_textpage(), index + 1)))
        is_bare = sum(len(line.text) for line in lines) < 40
        return lines, is_bare and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    finally:
        page.close()


def _lines(characters: Any, page: int) -> Iterator[PrintedLine]:
    handle, count = characters.raw, characters.count_chars()
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
    text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    text = _SYMBOL_BULLET.sub("•", text)
    text = _TEX_LIGATURE.sub(lambda match: _TEX_LIGATURES[match[0]], text)
    for match in _LINE.finditer(text):
        first, last = match.start(), match.end() - 1
        letters = [i for i in range(first, last + 1) if text[i].isalnum()] or [first]
        probes = (letters[0], letters[len(letters) // 2], letters[-1])
        size = sorted(_size(handle, index) for index in probes)[1]
        y = sorted(_baseline(handle, index) for index in probes)[1]
        raw_text = _with_raised_numbers(handle, match, y + size / 5)
        left, right = characters.get_charbox(first)[0], characters.get_charbox(last)[2]
        bold = len(list(takewhile(partial(_is_bold, handle), probes)))
        plain = (
            next((i for i in letters if not _is_bold(handle, i)), first) if 0 < bold < 3 else first
        )
        opening = _tidy(raw_text[: plain - first].rstrip("([“\"'"))
        if words := _tidy(raw_text):
            yield PrintedLine(
                words, page, left, right, y, prominence(size, bold == 3), bool(match[1]), opening
            )


def _tidy(text: str) -> str:
    words = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return one_line(_LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), words))


def _with_raised_numbers(handle: Any, line: re.Match[str], height: float) -> str:
    def written(number: re.Match[str]) -> str:
        is_raised = _baseline(handle, line.start() + number.start()) > height
        return number[0].translate(RAISED) if is_raised else number[0]

    return _SHORT_NUMBER.sub(written, line[0])


def _baseline(handle: Any, index: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(handle, index, x, y)
    return y.value


def _size(handle: Any, index: int) -> float:
    """Many programs set type at one point and scale it up."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    return abs(float(raw.FPDFText_GetFontSize(handle, index))) * math.hypot(matrix.c, matrix.d)


def _is_bold(handle: Any, index: int) -> bool:
    font = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
    return _BOLD_FONT.search(font.value) is not None


def _joined(lines: Iterator[PrintedLine]) -> Iterator[PrintedLine]:
    """PDFium also starts a line at a superscript, and after a wide space."""
    current: PrintedLine | None = None
    for line in lines:
        if (
            current
            and abs(line.y - current.y) < max(current.prominence, line.prominence) * 0.6
            and line.left > current.left
        ):
            longer = max(current, line, key=lambda part: len(part.text))
            text = (
                _raised(current, longer) + " " * _is_spaced(current, line) + _raised(line, longer)
            )
            current = longer._replace(
                bold_opening=_bold_opening(current, line),
                text=text,
                left=current.left,
                right=line.right,
                is_hyphenated=line.is_hyphenated,
            )
            continue
        if current:
            yield current
        current = line
    if current:
        yield current


def _raised(part: PrintedLine, line: PrintedLine) -> str:
    is_raised = part.text.isdecimal() and part.y > line.y + line.prominence / 5
    return part.text.translate(RAISED) if is_raised else part.text


def _is_spaced(part: PrintedLine, after: PrintedLine) -> bool:
    return after.text[0] not in ".,;:)" or after.left - part.right > part.prominence / 2


def _bold_opening(part: PrintedLine, after: PrintedLine) -> str:
    if part.bold_opening or not part.prominence % 0.5:
        return part.bold_opening
    return "" if after.prominence % 0.5 else f"{part.text} {after.bold_opening}".rstrip()
