"""PDFs: lines into paragraphs, with the bookmarks as headings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from core._errors import InputError
from core.toc._reading.blocks import Block, Draft, File
from core.toc._reading.formats.pdf.lines import Bookmark, Line, Pdf, extract
from core.toc._reading.formats.pdf.margins import without_margins
from core.toc._reading.headings.inference import body_prominence, title_above
from core.toc._reading.headings.numbering import find_label, is_split_label, spelled_out_in
from core.toc._reading.headings.printed_contents import has_leader
from core.toc._reading.headings.wording import ends_sentence

_NO_TITLE = re.compile(
    r"(?:page|slide|scan|image)?[ _]?\d*|_\w+|OLE_LINK\d+|.*\.(?:pdf|tiff?|jpe?g|docx?)", re.I
)
_BULLET = re.compile(r"[•▪◦‣●○■]|[–*-] ")
_UNREADABLE = re.compile(r"[\ue000-\uf8ff\ufffd\ufffe\x80-\x9f]")
_WORD = re.compile(r"[\w-]+")
_HEADING_LINES = 4


def read(file: File) -> Draft:
    name, headings = file.name, file.headings
    pdf = extract(file.content, name)
    body = body_prominence([line for lines in pdf.pages for line in lines])
    pages = without_margins(pdf.pages, body)
    warnings = _check_text(pdf, pages, name)
    marks = _usable(pdf.bookmarks, len(pages)) if headings else {}
    layout = _Layout([line for lines in pages for line in lines])
    blocks: list[Block] = []
    for number, lines in enumerate(pages, 1):
        for part in _with_bookmarks(lines, marks.get(number, []), number):
            blocks += [part] if isinstance(part, Block) else layout.paragraphs(part, blocks[-1:])
    cover = [block for block in blocks if block.page == 1 and block.level is None]
    return Draft(blocks, title_above(cover, body + 2) if marks or not headings else "", warnings)


def _check_text(pdf: Pdf, pages: list[list[Line]], name: str) -> list[str]:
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


def _usable(bookmarks: list[Bookmark], page_count: int) -> dict[int, list[Bookmark]]:
    """By page. One that leads nowhere, as a part's may, stands where the next one does."""
    titled = [mark for mark in bookmarks if not _NO_TITLE.fullmatch(mark.title)]
    by_page: dict[int, list[Bookmark]] = defaultdict(list)
    after: Bookmark | None = None
    for mark in reversed(titled if len(titled) > 1 else []):
        if mark.page is None and after and after.level > mark.level:
            mark = mark._replace(page=after.page, y=after.y)
        if mark.page is not None and mark.page <= page_count:
            by_page[mark.page].insert(0, mark)
            after = mark
    return by_page


def _with_bookmarks(
    lines: list[Line], marks: list[Bookmark], page: int
) -> Iterator[Block | list[Line]]:
    """Each bookmark as a heading, in place of the lines that spell it, between runs of lines."""
    start = 0
    for index, mark in enumerate(marks):
        first, count = _find(mark, lines, start)
        if not count:  # a guess must not pass the next heading
            later = (_find(other, lines, start) for other in marks[index + 1 : index + 2])
            first = min([first, *(place for place, found in later if found)])
        yield lines[start:first]
        yield Block(mark.title, mark.level, page)
        start = first + count
    yield lines[start:]


def _find(mark: Bookmark, lines: list[Line], start: int) -> tuple[int, int]:
    """The heading's first line and its number of lines, or the line that the bookmark points at."""
    texts = [line.text for line in lines]
    places = range(start, len(lines))
    below = [i for i in places if mark.y is None or lines[i].y <= mark.y + 2]
    pointed = min(below, key=lambda i: -lines[i].y) if below and mark.y else start
    for i in sorted(places, key=lambda i: (-lines[i].prominence, abs(i - pointed))):
        if count := spelled_out_in(mark.title, texts[i : i + _HEADING_LINES]):
            above = _label_lines(texts[max(start, i - 2) : i])
            return i - above, count + above
    return pointed if below else len(lines), 0


def _label_lines(above: list[str]) -> int:
    """How many of the lines just above a title are its label."""
    if len(above) == 2 and is_split_label(*above):
        return 2
    label = find_label(above[-1]) if above else None
    return int(label is not None and not label.title)


class _Layout:
    """A document's habits, by which its lines are joined into paragraphs."""

    def __init__(self, lines: list[Line]) -> None:
        steps = Counter(
            round((line.y - after.y) / line.prominence, 1)
            for line, after in pairwise(lines)
            if line.y > after.y
            and line.prominence == after.prominence > 0
            and after.text[0].islower()
        )
        self._leading = max(steps, key=steps.__getitem__, default=1.2)
        self._body = body_prominence(lines)
        self._words = {word for line in lines for word in _WORD.findall(line.text.lower())}

    def paragraphs(self, lines: list[Line], before: list[Block]) -> Iterator[Block]:
        """`before` is the block before these lines, if there is one."""
        starts = [i for i in range(len(lines)) if i == 0 or self._breaks(lines, i)]
        for start, end in pairwise([*starts, len(lines)]):
            own = lines[start:end]
            continues = start == 0 and any(_runs_on(block, own[0]) for block in before)
            least = min(line.prominence for line in own) if len(own) < 3 else body_prominence(own)
            yield Block(self._text(own), page=own[0].page, continues=continues, prominence=least)

    def _breaks(self, lines: list[Line], index: int) -> bool:
        line, after = lines[index - 1], lines[index]
        size, drop = max(line.prominence, after.prominence), line.y - after.y
        if line.is_hyphenated:
            return False
        if (
            has_leader(line.text)
            or _BULLET.match(after.text)
            or abs(line.prominence - after.prominence) > 0.75
        ):
            return True
        if after.text[0].islower() and not ends_sentence(line.text):
            return drop > 2 * self._leading * size
        if drop > 1.2 * self._leading * size or drop < 0 or line.prominence != after.prominence:
            return True
        if line.prominence > self._body:
            return find_label(after.text) is not None
        widest = max(other.right - other.left for other in lines[max(index - 4, 0) : index + 3])
        has_room = widest - (line.right - line.left) > (len(after.text.split()[0]) / 2 + 3) * size
        return has_room or (after.left > line.left + size / 2 and ends_sentence(line.text))

    def _text(self, lines: list[Line]) -> str:
        pieces: list[str] = []
        for line, after in pairwise(lines):
            pieces += line.text, self._hyphen(line, after) if line.is_hyphenated else " "
        return "".join([*pieces, lines[-1].text, "-" if lines[-1].is_hyphenated else ""])

    def _hyphen(self, line: Line, after: Line) -> str:
        """It stays if the document writes the same word with one inside a line."""
        halves = _WORD.findall(line.text)[-1:] + _WORD.findall(after.text)[:1]
        is_compound = "-".join(halves).lower() in self._words
        return (
            "-" if is_compound or (not after.text[0].islower() and not line.text.isupper()) else ""
        )


def _runs_on(block: Block, line: Line) -> bool:
    """Whether a sentence runs from the foot of one page on to the next."""
    is_open = block.level is None and not ends_sentence(block.text)
    is_prose = line.text[0].islower() or (len(block.text) > 160 and not find_label(line.text))
    return is_open and is_prose and block.prominence == line.prominence
