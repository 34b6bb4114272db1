"""The headings that a PDF marks: its bookmarks, and the titles of its slides."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median

from core.toc._reading.blocks import Block
from core.toc._reading.formats.pdf_lines import Bookmark, Pdf, PrintedLine
from core.toc._reading.heading_text import (
    find_label,
    heading_key,
    is_split_label,
    spelled_out_in,
)

# Which bookmarks are headings, and where in the text each stands

# What programs name a page or the target of a link.
_ANCHOR = re.compile(
    r"(?:page|slide(?: number)?|scan|image|folie|diapositiv[ae])[ _]?\d*|blank page|OLE_LINK\d+|"
    r"_(?:GoBack|top|heading=.*|(?=\w*\d)[^\W_]{4,})|bookmark\d+",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(
    r".*\.(?:pdf|tiff?|jpe?g|png|docx?|odt|rtf|pptx?|xlsx?|indd|qx[dp]|fm|dvi|e?ps|tex)"
    r"|Microsoft (?:Word|PowerPoint) - .*",
    re.IGNORECASE,
)
# As "ch01", "02-intro" and "Bees_final" are. A function's name may be one too.
_FILE_STEM = re.compile(r"[a-z]\S*|[^\W_]\S*_.*|[A-Za-z]+-?\d+\S*|\d+-?[A-Za-z]\S*|.*\b0\d+")
_SLIDE_NUMBER = re.compile(r"^(?:Slide|Folie|Diapositiv[ae]) \d+ ?: ")
_HEADING_LINES = 4


def usable(
    bookmarks: list[Bookmark], pages: list[list[PrintedLine]], name: str
) -> tuple[list[Bookmark], list[str]]:
    """Those that are headings, each with a page, and a warning about any that has none."""
    marks = [mark._replace(title=_SLIDE_NUMBER.sub("", mark.title)) for mark in bookmarks]
    marks = _located(
        [mark for mark in marks if mark.title and not _ANCHOR.fullmatch(mark.title)], pages
    )
    # The numbers of pages keep in step with them, which years and chapters do not.
    steps = Counter(_step(mark) for mark in marks)
    pages_numbered = {step for step in steps if step is not None and 2 * steps[step] > len(pages)}
    suspects = (
        m
        for m in marks
        if _step(m) is not None or _FILE_STEM.fullmatch(m.title) or _FILE_NAME.fullmatch(m.title)
    )
    unprinted = [mark for mark in suspects if not _is_printed(mark, pages)]
    stems = {mark for mark in unprinted if _FILE_STEM.fullmatch(mark.title)}
    top = min((mark.level for mark in marks), default=0)
    are_files = 2 * sum(m.level == top for m in stems) > sum(m.level == top for m in marks)
    untitled = {
        mark
        for mark in unprinted
        if _FILE_NAME.fullmatch(mark.title)
        or _step(mark) in pages_numbered
        or (are_files and mark in stems and mark.level == top)
    }
    titled = [mark for mark in marks if mark not in untitled]
    placed = [mark for mark in titled if mark.page]
    if len(placed) < 2 or 2 * len(titled) < len(marks):
        return [], []
    lost = [f"“{mark.title}”" for mark in titled if not mark.page]
    listed = ", ".join(lost[:3]) + (" and more" if len(lost) > 3 else "")
    warning = (
        f"{name} has bookmarks that lead nowhere and match no line: {listed}. They were left out."
    )
    return placed, [warning] if lost else []


def _step(mark: Bookmark) -> int | None:
    is_number = mark.title.isdecimal() and len(mark.title) < 5
    return int(mark.title) - mark.page if is_number and mark.page else None


def _is_printed(mark: Bookmark, pages: list[list[PrintedLine]]) -> bool:
    """As the name of a function or a file is, where a section is about it."""
    lines = pages[mark.page - 1] if mark.page else []
    first, count = _find(mark, lines, 0)
    if count and mark.title.isdecimal():
        return lines[first].prominence > min(line.prominence for line in lines)
    return bool(count) or any(line.text.startswith(mark.title) for line in lines)


def _located(marks: list[Bookmark], pages: list[list[PrintedLine]]) -> list[Bookmark]:
    """One that leads nowhere stands where its title is printed, or else with its first child."""
    marks = [m if m.page and m.page <= len(pages) else m._replace(page=None) for m in marks]
    if all(mark.page for mark in marks):
        return marks
    printed: dict[str, list[PrintedLine]] = defaultdict(list)
    for lines in pages:
        for line, below in zip(lines, [*lines[1:], None], strict=False):
            for text in (line.text, *([f"{line.text} {below.text}"] if below else [])):
                printed[heading_key(text).replace(" ", "")].append(line)
    ends = [len(pages)]
    for mark in marks[:0:-1]:
        ends.append(mark.page or ends[-1])
    start, taken = 1, set[PrintedLine]()
    for index, (mark, end) in enumerate(zip(marks, reversed(ends), strict=True)):
        lines = [] if mark.page else printed[heading_key(mark.title).replace(" ", "")]
        if lines := [line for line in lines if start <= line.page <= end and line not in taken]:
            taken.add(line := max(lines, key=lambda line: line.prominence))
            marks[index] = mark = mark._replace(page=line.page, y=line.y)
        start = mark.page or start
    for index in reversed(range(len(marks) - 1)):
        mark, after = marks[index : index + 2]
        if mark.page is None and after.level > mark.level:
            marks[index] = mark._replace(page=after.page, y=after.y)
    return marks


def with_bookmarks(
    lines: list[PrintedLine], marks: list[Bookmark], page: int
) -> Iterator[Block | list[PrintedLine]]:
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


def _find(mark: Bookmark, lines: list[PrintedLine], start: int) -> tuple[int, int]:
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


# A slide's title is a heading, though no prose follows it.

_MOST_WORDS = 120  # on the usual slide
_SMALLEST_TYPE = 16  # points, on an upright page
_LEVEL = 1000  # below any bookmark's
_CONTINUED = re.compile(r"\W+(?:cont(?:inued|['’]?d)?|\d+ ?(?:/|of) ?\d+)\W*$", re.IGNORECASE)


def are_slides(pdf: Pdf, body: float) -> bool:
    words = [sum(len(line.text.split()) for line in lines) for lines in pdf.pages if lines]
    is_projected = pdf.is_landscape or body >= _SMALLEST_TYPE
    return is_projected and len(words) > 2 and median(words) <= _MOST_WORDS


def titled_slides(
    pages: list[list[PrintedLine]],
) -> tuple[str, list[Bookmark], list[list[PrintedLine]]]:
    """The talk's title, a bookmark for each slide with a new title, and the slides' other lines."""
    heads = [_title_lines(lines) for lines in pages]
    titles = [_CONTINUED.sub("", " ".join(line.text for line in head)) for head in heads]
    bodies = [
        [line for line in lines if line not in head]
        for lines, head in zip(pages, heads, strict=True)
    ]
    marks: list[Bookmark] = []
    for index, title in enumerate(titles):
        if title and not (marks and heading_key(title) == heading_key(marks[-1].title)):
            marks.append(Bookmark(title, _LEVEL, index + 1, None))
    for index in range(len(pages) - 1):
        # A slide that is built up step by step is a page for each step.
        if titles[index] == titles[index + 1]:
            shown = {line.text for line in bodies[index + 1]}
            bodies[index] = [line for line in bodies[index] if line.text not in shown]
    usual = median(head[0].y for head in heads if head) if marks else 0
    # The slides that open the talk and its parts have their titles further down.
    dividers = {
        page
        for page, head in enumerate(heads, 1)
        if head and usual - head[0].y > 3 * head[0].prominence
    }
    is_cover = (
        bool(marks)
        and marks[0].page == 1
        and (
            1 in dividers
            or heads[0][0].prominence
            > max((head[0].prominence for head in heads[1:] if head), default=0)
        )
    )
    marks = [mark._replace(level=_LEVEL + (mark.page not in dividers)) for mark in marks]
    return titles[0] if is_cover else "", marks[is_cover:], bodies


def _has_letter(line: PrintedLine) -> bool:
    return any(map(str.isalpha, line.text))


def _title_lines(lines: list[PrintedLine]) -> list[PrintedLine]:
    """The first lines from the top that are in the page's largest type, if little is above them."""
    downwards = sorted(filter(_has_letter, lines), key=lambda line: -line.y)
    if not downwards:
        return []
    first = max(downwards[:3], key=lambda line: line.prominence)
    head = [first]
    for line in downwards[downwards.index(first) + 1 :]:
        if line.prominence != first.prominence or head[-1].y - line.y > 1.6 * first.prominence:
            break
        head.append(line)
    rest = [line.prominence for line in downwards if line not in head]
    return head if len(head) <= 3 and (not rest or first.prominence > median(rest)) else []
