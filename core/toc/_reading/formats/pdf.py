"""PDFs: lines into paragraphs, without running heads and with the footnotes in their places."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from core._errors import InputError
from core.toc._reading.blocks import Block, Draft, File, prominence
from core.toc._reading.formats.pdf_headings import are_slides, titled_slides, usable, with_bookmarks
from core.toc._reading.formats.pdf_lines import RAISED, Bookmark, Pdf, PrintedLine, extract
from core.toc._reading.heading_text import ends_sentence, find_label, heading_key
from core.toc._reading.printed_contents import has_leader
from core.toc._reading.unmarked_headings import body_prominence, title_above

_UNREADABLE = re.compile(r"[\ue000-\uf8ff\ufffd\ufffe\x80-\x9f]")


def read(file: File) -> Draft:
    pdf = extract(file.content, file.name)
    warnings = _check_text(pdf, file.name)
    body = body_prominence([line for lines in pdf.pages for line in lines])
    title, slides, pages = (
        titled_slides(pdf.pages) if are_slides(pdf, body) else ("", [], pdf.pages)
    )
    if len(slides) < 2:
        title, slides, pages = "", [], _with_run_ins_apart(pdf.pages)
    pages = _without_margins(pages, body)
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
        if all(heading_key(mark.title) != heading_key(slide.title) for mark in by_page[slide.page]):
            by_page[slide.page].append(slide)
    return by_page


def _blocks(
    pages: list[list[PrintedLine]],
    marks: dict[int | None, list[Bookmark]],
    body: float,
    on_slides: bool,
) -> list[Block]:
    layout = _Layout([line for lines in pages for line in lines], on_slides)
    blocks: list[Block] = []
    notes: list[tuple[str, Block]] = []
    for page, all_lines in enumerate(pages, 1):
        lines, own = _split_footnotes(all_lines, body)
        notes += ((note.mark, Block(layout.text(note.lines), page=page)) for note in own)
        for part in with_bookmarks(lines, marks[page], page):
            blocks += [part] if isinstance(part, Block) else layout.paragraphs(part, blocks[-1:])
    return list(_with_footnotes(blocks, notes))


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


# Paragraphs

_BULLET = re.compile(r"[•▪◦‣●○■]|[–*-] ")
_WORD = re.compile(r"[\w-]+")
_CAPTION = re.compile(
    r"(?:fig(?:ure)?|table|listing|algorithm|theorem|lemma|corollary|proposition|definition|remark"
    r"|example|exercise|problem|step)s?\.? [\dA-Z]|(?:proof|note|warning|tip|key ?words)\W*$",
    re.IGNORECASE,
)


def _with_run_ins_apart(pages: list[list[PrintedLine]]) -> list[list[PrintedLine]]:
    """The bold words that open a paragraph on a line of their own, as they may be its heading."""
    uses = Counter(line.bold_opening for lines in pages for line in lines)

    def parts(before: PrintedLine | None, line: PrintedLine) -> tuple[PrintedLine, ...]:
        opening = line.bold_opening
        rest = line.text.removeprefix(opening).lstrip()
        if (
            not opening
            or uses[opening] > 2
            or not rest
            or rest[0].islower()
            or _CAPTION.match(opening)
        ):
            return (line,)
        label = find_label(opening)
        is_set_off = bool(label.title) if label else ends_sentence(opening, ".:?—")
        opens = not before or ends_sentence(before.text) or before.prominence > line.prominence
        if not (is_set_off and opens) or opening[0].islower():
            return (line,)
        size = line.prominence // 0.5 * 0.5
        heading = line._replace(
            text=opening, prominence=prominence(size, True), is_hyphenated=False
        )
        return heading, line._replace(text=rest, prominence=size, runs_in=True)

    return [
        [part for pair in zip([None, *lines], lines, strict=False) for part in parts(*pair)]
        for lines in pages
    ]


class _Layout:
    """A document's usual spacing and type, by which its lines are joined into paragraphs."""

    def __init__(self, lines: list[PrintedLine], on_slides: bool) -> None:
        self._on_slides = on_slides
        self._right = max((line.right for line in lines), default=0.0)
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

    def paragraphs(self, lines: list[PrintedLine], before: list[Block]) -> Iterator[Block]:
        """`before` is the block before these lines, if there is one."""
        starts = [i for i in range(len(lines)) if i == 0 or self._breaks(lines, i)]
        for start, end in pairwise([*starts, len(lines)]):
            own = lines[start:end]
            runs_on = (
                start == 0
                and not self._on_slides
                and any(_runs_on(block, own[0]) for block in before)
            )
            least = min(line.prominence for line in own) if len(own) < 3 else body_prominence(own)
            lines_of_own = tuple(line.text for line in own) if len(own) > 1 else ()
            yield Block(
                self.text(own),
                page=own[0].page,
                continues=runs_on or own[0].runs_in,
                prominence=least,
                lines=() if any(line.is_hyphenated for line in own) else lines_of_own,
            )

    def _breaks(self, lines: list[PrintedLine], index: int) -> bool:
        line, after = lines[index - 1], lines[index]
        size, drop = max(line.prominence, after.prominence), line.y - after.y
        if line.is_hyphenated or after.runs_in:
            return after.runs_in
        if (
            has_leader(line.text)
            or _BULLET.match(after.text)
            or abs(line.prominence - after.prominence) > 0.75
        ):
            return True
        if self._on_slides and (
            drop > 1.4 * size or self._right - line.right > _room_for(after, size)
        ):
            return True  # bullets are often drawn, not written
        if after.text[0].islower() and not ends_sentence(line.text):
            return drop > 2 * self._leading * size
        if drop > 1.2 * self._leading * size or drop < 0 or line.prominence != after.prominence:
            return True
        if line.prominence > self._body:
            return find_label(after.text) is not None
        widest = max(other.right - other.left for other in lines[max(index - 4, 0) : index + 3])
        has_room = widest - (line.right - line.left) > _room_for(after, size)
        return has_room or (after.left > line.left + size / 2 and ends_sentence(line.text))

    def text(self, lines: list[PrintedLine]) -> str:
        pieces: list[str] = []
        for line, after in pairwise(lines):
            pieces += line.text, self._hyphen(line, after) if line.is_hyphenated else " "
        return "".join([*pieces, lines[-1].text, "-" if lines[-1].is_hyphenated else ""])

    def _hyphen(self, line: PrintedLine, after: PrintedLine) -> str:
        """It stays if the document writes the same word with one inside a line."""
        halves = _WORD.findall(line.text)[-1:] + _WORD.findall(after.text)[:1]
        is_compound = "-".join(halves).lower() in self._words
        return (
            "-" if is_compound or (not after.text[0].islower() and not line.text.isupper()) else ""
        )


def _room_for(line: PrintedLine, size: float) -> float:
    """The width in which its first word would surely have fitted."""
    return (len(line.text.split()[0]) / 2 + 3) * size


def _runs_on(block: Block, line: PrintedLine) -> bool:
    """Whether a sentence runs from the foot of one page on to the next."""
    is_open = block.level is None and not ends_sentence(block.text)
    is_prose = line.text[0].islower() or (len(block.text) > 160 and not find_label(line.text))
    return is_open and is_prose and block.prominence == line.prominence


# Running heads, running feet and page numbers

_NUMBER = re.compile(r"\d+|\b[ivxlc]+\b")
_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?0(?: ?(?:of|/) ?0)?\W*")
_MOST_ROWS = 3
_COMPARED_LENGTH = 20  # characters
_SET_APART = 1.6  # times the size of the type: more than the space between lines


def _without_margins(pages: list[list[PrintedLine]], body: float) -> list[list[PrintedLine]]:
    """Drop lines at a page's edge that come back, page after page, at the same height."""
    bands: dict[int, list[PrintedLine]] = defaultdict(list)
    for lines in pages:
        for line in _outer_lines(lines):
            bands[round(line.y / 4)].append(line)
    running = {line for band in bands.values() for line in _running(band, len(pages), body)}
    return [[line for line in lines if line not in running] for lines in pages]


def _outer_lines(lines: list[PrintedLine]) -> set[PrintedLine]:
    """The few lines at the top and at the foot that a gap parts from the rest."""
    outer: set[PrintedLine] = set()
    downwards = sorted(lines, key=lambda line: -line.y)
    for ordered in (downwards, downwards[::-1]):
        for count, line in enumerate(ordered[: min(_MOST_ROWS, len(lines) // 2 or 1)], 1):
            rest = ordered[count : count + 1]
            if not rest or abs(line.y - rest[0].y) > _SET_APART * line.prominence:
                outer.update(ordered[:count])
    return outer


def _pattern(line: PrintedLine) -> str:
    return _NUMBER.sub("0", line.text.lower())


def _running(band: list[PrintedLine], page_count: int, body: float) -> list[PrintedLine]:
    least = 2 if page_count < 6 else 3
    # Of a line's numbers only the page's may change, and it keeps in step with the pages.
    steps = Counter((i, n - line.page) for line in band for i, n in _numbers(line))

    def key(line: PrintedLine) -> tuple[str, tuple[int, ...]]:
        # "Chapter 3" in large type is a heading, however often its pattern comes back.
        if line.prominence > body + 1:
            return line.text, ()
        fixed = (n for i, n in _numbers(line) if steps[i, n - line.page] < least)
        return _pattern(line), tuple(fixed)

    counts = Counter(map(key, band))
    # A head may name the chapter and then the section, which changes on every page.
    openings = Counter(line.text[:_COMPARED_LENGTH] for line in band if line.prominence <= body)
    numbers = [
        line
        for line in band
        if line.prominence <= body + 3 and _PAGE_NUMBER.fullmatch(_pattern(line))
    ]
    repeated = {
        line
        for line in band
        if max(counts[key(line)], openings[line.text[:_COMPARED_LENGTH]]) >= least
    }.union(numbers)
    if 2 * len(repeated) <= len(band) or 3 * len(band) <= page_count:
        return [line for line in numbers if line.prominence <= body + 1]
    # A short chapter's head does not repeat, but it stands where the others do.
    sizes = {line.prominence for line in repeated}
    return [line for line in band if line.prominence in sizes]


def _numbers(line: PrintedLine) -> Iterator[tuple[int, int]]:
    return enumerate(map(int, re.findall(r"\d{1,6}", line.text)))


# Footnotes, moved from the middle of a sentence to after the paragraph that cites them

_NOTE_MARK = re.compile(r"([⁰¹²³⁴-⁹]{1,3}|\d{1,3}(?![\d.]\d)|[*†‡])\.? ?(?=\S)")
_CITATION = re.compile(r" ?([⁰¹²³⁴-⁹]+)")


class _Footnote(NamedTuple):
    mark: str
    lines: list[PrintedLine]


def _split_footnotes(
    lines: list[PrintedLine], body: float
) -> tuple[list[PrintedLine], list[_Footnote]]:
    """A page's text, and the notes in small type below all of it."""
    foot = min((line.y for line in lines if line.prominence >= body - 0.5), default=0.0)
    small = [line for line in lines if line.y < foot and line.prominence < body - 0.5]
    cited = {mark for line in lines if line.y >= foot for mark in _CITATION.findall(line.text)}
    notes: list[_Footnote] = []
    for line in small:
        opening = _NOTE_MARK.match(line.text)
        mark = opening[1].translate(RAISED) if opening else ""
        # A line inside a note may start with a number too.
        if opening and (mark in cited or mark == opening[1] or not (notes or cited)):
            notes.append(_Footnote(mark, [line]))
        elif notes:
            notes[-1].lines.append(line)
    moved = {line for note in notes for line in note.lines}
    return [line for line in lines if line not in moved], notes


def _with_footnotes(blocks: list[Block], notes: list[tuple[str, Block]]) -> Iterator[Block]:
    """`notes` have their marks. One that nothing cites follows its page's last paragraph."""
    waiting: dict[int | None, list[tuple[str, Block]]] = defaultdict(list)
    for mark, note in notes:
        waiting[note.page].append((mark, note))
    due: list[Block] = []
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        own = waiting[block.page]
        for mark, note in [pair for pair in own if pair[0] in _CITATION.findall(block.text)]:
            own.remove((mark, note))
            uncited = re.sub(rf" ?(?<![⁰¹²³⁴-⁹]){mark}(?![⁰¹²³⁴-⁹])", "", block.text, count=1)
            block = replace(block, text=uncited, lines=())
            due.append(replace(note, text=_NOTE_MARK.sub("", note.text, count=1)))
        if after is None or after.page != block.page:
            due += (note for _, note in waiting.pop(block.page))
        yield block
        if after is None or not after.continues:
            yield from due
            due = []
    yield from (note for own in waiting.values() for _, note in own)
