"""Running heads, running feet and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from core.toc._reading.pdf_lines import Line

_NUMBER = re.compile(r"\d+|\b[ivxlc]+\b")
_PAGE_NUMBER = re.compile(r"\W*(?:page |p\. ?)?#(?: ?(?:of|/) ?#)?\W*")
_MOST_ROWS = 3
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
        for count, line in enumerate(ordered[:_MOST_ROWS], 1):
            rest = ordered[count : count + 1]
            if not rest or abs(line.y - rest[0].y) > _SET_APART * line.prominence:
                outer.update(ordered[:count])
    return outer


def _pattern(line: Line) -> str:
    return _NUMBER.sub("#", line.text.lower())


def _running(band: list[Line], page_count: int, body: float) -> Iterator[Line]:
    def key(line: Line) -> tuple[str, tuple[int, ...]]:
        # "Chapter 3" in large type is a heading, however often its pattern comes back.
        if line.prominence > body + 1:
            return line.text, ()
        # Of its numbers, only the page's may change.
        numbers = [int(number) for number in re.findall(r"\d{1,6}", line.text)]
        return _pattern(line), tuple(n for n in numbers if n - line.page not in offsets)

    steps = Counter(
        int(n) - line.page for line in band for n in set(re.findall(r"\d{1,6}", line.text))
    )
    least = 2 if page_count < 6 else 3
    offsets = {offset for offset, count in steps.items() if count >= least}
    counts = Counter(map(key, band))
    repeated = [
        line
        for line in band
        if counts[key(line)] >= least or _PAGE_NUMBER.fullmatch(_pattern(line))
    ]
    # A short chapter's head does not repeat, but it stands where the others do.
    is_margin = 2 * len(repeated) > len(band) and 3 * len(band) > page_count
    sizes = {line.prominence for line in repeated}
    yield from (line for line in band if line.prominence in sizes) if is_margin else ()
    if not is_margin:
        yield from (
            line
            for line in repeated
            if _PAGE_NUMBER.fullmatch(_pattern(line)) and line.prominence <= body + 1
        )
