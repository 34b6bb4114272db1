"""PDFs: lines into paragraphs, with the bookmarks as headings."""

import re
from collections import defaultdict

from core._errors import InputError
from core.toc._reading.blocks import Block, Draft, File
from core.toc._reading.formats.pdf.bookmarks import usable, with_bookmarks
from core.toc._reading.formats.pdf.footnotes import split_footnotes, with_footnotes
from core.toc._reading.formats.pdf.lines import Bookmark, Line, Pdf, extract
from core.toc._reading.formats.pdf.margins import without_margins
from core.toc._reading.formats.pdf.paragraphs import Layout, with_run_ins_apart
from core.toc._reading.formats.pdf.slides import are_slides, titled_slides
from core.toc._reading.headings.inference import body_prominence, title_above
from core.toc._reading.headings.numbering import title_key

_UNREADABLE = re.compile(r"[\ue000-\uf8ff\ufffd\ufffe\x80-\x9f]")


def read(file: File) -> Draft:
    pdf = extract(file.content, file.name)
    warnings = _check_text(pdf, file.name)
    body = body_prominence([line for lines in pdf.pages for line in lines])
    title, slides, pages = (
        titled_slides(pdf.pages) if are_slides(pdf, body) else ("", [], pdf.pages)
    )
    if len(slides) < 2:
        title, slides, pages = "", [], with_run_ins_apart(pdf.pages)
    pages = without_margins(pages, body)
    marks, lost = usable(pdf.bookmarks, pages, file.name) if file.headings else ([], [])
    blocks = _blocks(pages, _by_page(marks, slides), body, bool(slides))
    if not title and (marks or not file.headings):
        title = title_above([b for b in blocks if b.page == 1 and b.level is None], body + 2)
    return Draft(blocks, title, warnings + lost)


def _by_page(marks: list[Bookmark], slides: list[Bookmark]) -> dict[int | None, list[Bookmark]]:
    """A slide's title goes below its page's bookmarks, unless one of them says the same."""
    by_page: dict[int | None, list[Bookmark]] = defaultdict(list)
    for mark in marks:
        by_page[mark.page].append(mark)
    for slide in slides:
        if all(title_key(mark.title) != title_key(slide.title) for mark in by_page[slide.page]):
            by_page[slide.page].append(slide)
    return by_page


def _blocks(
    pages: list[list[Line]], marks: dict[int | None, list[Bookmark]], body: float, on_slides: bool
) -> list[Block]:
    layout = Layout([line for lines in pages for line in lines], on_slides)
    blocks: list[Block] = []
    notes: list[tuple[str, Block]] = []
    for page, all_lines in enumerate(pages, 1):
        lines, own = split_footnotes(all_lines, body)
        notes += ((note.mark, Block(layout.text(note.lines), page=page)) for note in own)
        for part in with_bookmarks(lines, marks[page], page):
            blocks += [part] if isinstance(part, Block) else layout.paragraphs(part, blocks[-1:])
    return list(with_footnotes(blocks, notes))


def _check_text(pdf: Pdf, name: str) -> list[str]:
    pages = pdf.pages
    text = "".join(line.text for lines in pages for line in lines)
    if not text or pdf.scanned_pages == len(pages):
        raise InputError(
            f"{name} has no text in it, so it may be scanned. Run it through OCR first."
        )
    if 4 * len(_UNREADABLE.findall(text)) > len(text) or 4 * sum(map(str.isalnum, text)) < len(
        text
    ):
        raise InputError(
            f"The fonts of {name} do not say which letters they draw. Run it through OCR first."
        )
    if 10 * pdf.scanned_pages > len(pages):
        return [
            f"{pdf.scanned_pages} of the {len(pages)} pages of {name} are pictures with no text. "
            "If they are scanned, run it through OCR."
        ]
    return []
