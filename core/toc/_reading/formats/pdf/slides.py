"""A slide's title is a heading, though no prose follows it."""

import re
from statistics import median

from core.toc._reading.formats.pdf.lines import Bookmark, Line, Pdf
from core.toc._reading.headings.numbering import title_key

_MOST_WORDS = 120  # on the usual slide
_SMALLEST_TYPE = 16  # points, on an upright page
_LEVEL = 1000  # below any bookmark's
_CONTINUED = re.compile(r"\W+(?:cont(?:inued|['’]?d)?|\d+ ?(?:/|of) ?\d+)\W*$", re.IGNORECASE)


def are_slides(pdf: Pdf, body: float) -> bool:
    words = [sum(len(line.text.split()) for line in lines) for lines in pdf.pages if lines]
    is_projected = pdf.is_landscape or body >= _SMALLEST_TYPE
    return is_projected and len(words) > 2 and median(words) <= _MOST_WORDS


def titled_slides(pages: list[list[Line]]) -> tuple[str, list[Bookmark], list[list[Line]]]:
    """The talk's title, a bookmark for each slide with a new title, and the slides' other lines."""
    heads = [_title_lines(lines) for lines in pages]
    titles = [_CONTINUED.sub("", " ".join(line.text for line in head)) for head in heads]
    bodies = [
        [line for line in lines if line not in head]
        for lines, head in zip(pages, heads, strict=True)
    ]
    marks: list[Bookmark] = []
    for index, title in enumerate(titles):
        if title and not (marks and title_key(title) == title_key(marks[-1].title)):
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


def _has_letter(line: Line) -> bool:
    return any(map(str.isalpha, line.text))


def _title_lines(lines: list[Line]) -> list[Line]:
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
