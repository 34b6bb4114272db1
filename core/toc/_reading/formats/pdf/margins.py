"""Running heads, running feet and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from core.toc._reading.formats.pdf.lines import Line

_NUMBER = re.compile(r"\d+|\b[ivxlc]+\b")
_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?0(?: ?(?:of|/) ?0)?\W*")
_MOST_ROWS = 3
_OPENING = 20  # characters
_SET_APART = 1.6  # times the size of the type: more than the space between lines


def without_margins(pages: list[list[Line]], body: float) -> list[list[Line]]:
    """Drop lines at a page's edge that come back, page after page, at the same height."""
    bands: dict[int, list[Line]] = defaultdict(list)
    for lines in pages:
        for line in _outer_lines(lines):
            bands[round(line.y / 4)].append(line)
    running = {line for band in bands.values() for line in _running(band, len(pages), body)}
    return [[line for line in lines if line not in running] for lines in pages]


def _outer_lines(lines: list[Line]) -> set[Line]:
    """The few lines at the top and at the foot that a gap parts from the rest."""
    outer: set[Line] = set()
    downwards = sorted(lines, key=lambda line: -line.y)
    for ordered in (downwards, downwards[::-1]):
        for count, line in enumerate(ordered[: min(_MOST_ROWS, len(lines) // 2 or 1)], 1):
            rest = ordered[count : count + 1]
            if not rest or abs(line.y - rest[0].y) > _SET_APART * line.prominence:
                outer.update(ordered[:count])
    return outer


def _pattern(line: Line) -> str:
    return _NUMBER.sub("0", line.text.lower())


def _running(band: list[Line], page_count: int, body: float) -> list[Line]:
    least = 2 if page_count < 6 else 3
    # Of a line's numbers only the page's may change, and it keeps in step with the pages.
    steps = Counter((i, n - line.page) for line in band for i, n in _numbers(line))

    def key(line: Line) -> tuple[str, tuple[int, ...]]:
        # "Chapter 3" in large type is a heading, however often its pattern comes back.
        if line.prominence > body + 1:
            return line.text, ()
        fixed = (n for i, n in _numbers(line) if steps[i, n - line.page] < least)
        return _pattern(line), tuple(fixed)

    counts = Counter(map(key, band))
    # A head may name the chapter and then the section, which changes on every page.
    openings = Counter(line.text[:_OPENING] for line in band if line.prominence <= body)
    numbers = [
        line
        for line in band
        if line.prominence <= body + 3 and _PAGE_NUMBER.fullmatch(_pattern(line))
    ]
    repeated = {
        line for line in band if max(counts[key(line)], openings[line.text[:_OPENING]]) >= least
    }.union(numbers)
    if 2 * len(repeated) <= len(band) or 3 * len(band) <= page_count:
        return [line for line in numbers if line.prominence <= body + 1]
    # A short chapter's head does not repeat, but it stands where the others do.
    sizes = {line.prominence for line in repeated}
    return [line for line in band if line.prominence in sizes]


def _numbers(line: Line) -> Iterator[tuple[int, int]]:
    return enumerate(map(int, re.findall(r"\d{1,6}", line.text)))
