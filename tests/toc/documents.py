"""Builds the files that the tests of reading and exporting use."""

import io
import re
import zipfile

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from core import toc

PROSE = (
    "The river carries silt down from the hills, and leaves it on the plain when it floods "
    "in the spring of each year."
)


def read(text, suffix, **options):
    return toc.read(text.encode(), name=f"file{suffix}", **options)


def outline(document):
    """The titles, each with a ">" for every level below the top."""
    return [">" * (len(path) - 1) + node.title for path, node in document.walk() if path]


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def line(text, size=10, *, bold=False, y=None):
    return text, size, bold, y


def prose(about="silt"):
    return [
        line(f"The river carries {about} down from the hills and leaves it on the wide plain when"),
        line("it floods in the spring of each year."),
    ]


def pdf(pages, bookmarks=(), password=None, width=612):
    """Pages of `line`s. A bookmark is a title, a page from 1 and the title of its parent."""
    writer = PdfWriter()
    for lines in pages:
        page = writer.add_blank_page(width, 792)
        fonts = _names(F0=_font("Helvetica"), F1=_font("Helvetica-Bold"))
        page[NameObject("/Resources")] = _names(Font=fonts)
        content = StreamObject()
        content.set_data("\n".join(_drawn(lines)).encode("latin-1"))
        page.replace_contents(content)
    made = {}
    for title, page, parent in bookmarks:
        made[title] = writer.add_outline_item(
            title=title, page_number=page and page - 1, parent=made.get(parent)
        )
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    packed = io.BytesIO()
    writer.write(packed)
    return packed.getvalue()


def _drawn(lines):
    next_y, last_size = 700, 10
    for text, size, bold, y in lines:
        if y is None:
            y = next_y = next_y - (12 if size == last_size == 10 and not bold else 28)
            last_size = size + bold
        # "Lead|rest" opens in bold, and "word^1^" has a raised number.
        lead, _, text = text.rpartition("|")
        text = re.sub(r"\^(\d+)\^", rf") Tj /F0 6 Tf 4 Ts (\1) Tj /F0 {size} Tf 0 Ts (", text)
        yield f"BT 72 {y} Td /F1 {size} Tf ({lead}) Tj /F{int(bold)} {size} Tf ({text}) Tj ET"


def _font(name):
    kinds = {"Type": "/Font", "Subtype": "/Type1", "BaseFont": f"/{name}"}
    return _names(**{key: NameObject(value) for key, value in kinds.items()})


def _names(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def subtitles(*cues):
    """WebVTT from (start, end, text), in seconds."""

    def stamp(seconds):
        return f"{int(seconds // 3600):02}:{int(seconds // 60 % 60):02}:{seconds % 60:06.3f}"

    return "WEBVTT\n\n" + "".join(f"{stamp(a)} --> {stamp(b)}\n{text}\n\n" for a, b, text in cues)
